// Tiles of a and b on their way through registers to local memory. There a tile has one line for
// each row of a or real column of b, with a step's TILE_K reals.
//
// Operands come in aligned chunks, and are packed if they cannot. float64 and complex128 come
// element by element, with any strides.

#include "gemm/matrix/product.cl"

#if IS_DOUBLE(INPUT)
typedef input chunk;
#else
typedef uint4 chunk;
#endif

#define CHUNK ((int)sizeof(chunk) / STORED_SIZE)  // in stored elements
#define LINE_SIZE (DEPTH * STORED_SIZE)
#define A_SIZE (PLANES * TILE_M * LINE_SIZE)
#define STAGE_SIZE (A_SIZE + PLANES * TILE_N * LINE_SIZE)

// A lane of NVIDIA's instructions may hold two rows of a, 8 apart, whose words take turns in its
// registers. So a work-item fetches a chunk of both, and interleaves them as it stages them: the
// first row's line gets the first halves, and the other's the second.
#define LINES_TOGETHER(form) ((form).is_b ? 1 : LANE_ROWS)

// Where a lane reads a quad of k at a time, 16-bit chunks may lie across k. Then a work-item
// fetches those of four successive k, and transposes them into a quad for each line. Rows that are
// interleaved are neighbours there.
#define TRANSPOSES(along_k) (CHUNK > 1 && !(along_k))
#define QUAD 4
#define QUAD_SIZE (QUAD * STORED_SIZE)
#define CHUNKS_TOGETHER(along_k, lines) (TRANSPOSES(along_k) ? QUAD : (lines))
#define TOGETHER(form) CHUNKS_TOGETHER((form).along_k, LINES_TOGETHER(form))

#define COUNT_PLACES(side, together) ((side) / (together)*DEPTH / CHUNK)
#define COUNT_TURNS(side, together) ((together)*CEIL_DIV(COUNT_PLACES(side, together), GROUP_SIZE))
#define PLACES_OF(form) COUNT_PLACES((form).side, TOGETHER(form))
#define TURNS_OF(form) COUNT_TURNS((form).side, TOGETHER(form))
#define MOST_TURNS                                                \
  MAX(COUNT_TURNS(TILE_M, CHUNKS_TOGETHER(A_ALONG_K, LANE_ROWS)), \
      COUNT_TURNS(TILE_N, CHUNKS_TOGETHER(B_ALONG_K, 1)))

// Where a byte of a line lies in a tile. With these swizzles no lanes that read or stage together
// meet a bank twice. A transposed tile has the first quad of every line, then the second, and so
// on. With READ_A, what each instruction takes is a dense block instead.
INLINE uint tile_offset(const tile_form form, const uint plane, const uint line, const uint byte) {
  const uint lines = form.is_b ? TILE_N : TILE_M, start = plane * lines * LINE_SIZE;
#ifdef READ_A
  const uint width = 4 * B_WORDS;
  return start + (byte / width * lines + line) * width + byte % width;
#else
  if (TRANSPOSES(form.along_k)) {
    const uint depth = byte / QUAD_SIZE, pair = line % 8 / 2;
    const uint place = (depth * 4 + pair) * lines / 4 + line / 8 * 2 + line % 2;
    return place * QUAD_SIZE ^ 16 * (depth % 4 * 2 + pair % 2);
  }
  const uint reversed = (line & 1) << 2 | (line & 2) | (line & 4) >> 2;
  const uint swizzle = reversed ^ (LINES_TOGETHER(form) == 2 ? (line & 8) >> 2 : 0);
  return start + line * LINE_SIZE + (byte ^ 16 * swizzle % LINE_SIZE);
#endif
}

// The line of the tile that the instruction takes for one of its own.
INLINE uint tile_line(const tile_form form, const uint line) {
  const bool pairs_neighbours = TRANSPOSES(form.along_k) && LINES_TOGETHER(form) == 2;
  return pairs_neighbours ? line / 16 * 16 + line % 8 * 2 + line / 8 % 2 : line;
}

INLINE uint item_id(void) {
  return (uint)get_local_id(0) % GROUP_SIZE;
}

// The stored row and the k of a work-item's chunk. Chunks are counted along the contiguous axis.
INLINE uint2 chunk_place(const tile_form form, const uint turn, const uint item) {
  const uint index = (turn / TOGETHER(form) * GROUP_SIZE + item) % PLACES_OF(form);
  if (!form.along_k) {
    return (uint2)(index * CHUNK % form.side,
                   index * CHUNK / form.side * TOGETHER(form) + turn % TOGETHER(form));
  }
  const uint row = index / (DEPTH / CHUNK), k = index % (DEPTH / CHUNK) * CHUNK;
  return (uint2)(LINES_TOGETHER(form) == 2 ? row / 8 * 16 + turn % 2 * 8 + row % 8 : row, k);
}

// From a tile's corner. It mostly takes half the registers of a pointer.
#if ARE_NEAR
typedef uint byte_offset;
#else
typedef long byte_offset;
#endif

// A work-item's chunks of a task's first step.
typedef struct {
  global const stored *corner;
  byte_offset offsets[MOST_TURNS];
  long k_stride;
} cursor;

typedef struct {
  chunk of[PLANES][MOST_TURNS];
} chunks;

// Rows past the operand's edge repeat its last ones. Their sums are never stored.
INLINE void open_cursor(const tile_form form, cursor *opened, global const uchar *matrix, layout at,
                        const task mine, const int corner, const int side) {
  if (CHUNK > 1 && form.along_k) at.col_stride = 1;
  if (TRANSPOSES(form.along_k)) at.row_stride = 1;
  const int last_row = side - corner - (form.along_k ? 1 : CHUNK);
  opened->k_stride = at.col_stride;
  opened->corner = (global const stored *)matrix +
                   position(at, mine.batch, corner, K_SCALE * (long)mine.first_k);
  UNROLL
  for (int turn = 0; turn < TURNS_OF(form); turn++) {
    const uint2 own = chunk_place(form, turn, item_id());
    const int row = min((int)own.x, last_row);
    opened->offsets[turn] = (row * at.row_stride + own.y * at.col_stride) * STORED_SIZE;
  }
}

// Makes it safe to read a whole first step where there is only a short one.
INLINE void rewind_cursor(const tile_form form, cursor *at) {
  UNROLL
  for (int turn = 0; turn < MOST_TURNS; turn++) at->offsets[turn] = 0;
  if (TRANSPOSES(form.along_k)) at->k_stride = 0;
}

// Reads a step that has so much of k, and zeros for the rest. A split is padded to whole steps.
INLINE void fetch(const tile_form form, chunks *to, const cursor *from, const int step,
                  const int depth) {
  global const stored *corner = from->corner + (long)step * PLANES * DEPTH * from->k_stride;
  UNROLL
  for (int turn = 0; turn < TURNS_OF(form); turn++) {
    global const uchar *place = (global const uchar *)corner + from->offsets[turn];
    if (TRANSPOSES(form.along_k)) {  // its chunks differ only in k, so one offset serves them all
      place = (global const uchar *)(corner + chunk_place(form, turn, 0).y * from->k_stride) +
              from->offsets[0];
    }
    const bool is_inside =
        SPLIT || depth == STEP_K || (int)chunk_place(form, turn, item_id()).y < depth;
    UNROLL
    for (int plane = 0; plane < PLANES; plane++) {
      to->of[plane][turn] =
          is_inside ? *(global const chunk *)(place + plane * LINE_SIZE) : (chunk)0;
    }
  }
}

// A complex128 product becomes a real one, as a packed complex64 one does: a column of b turns into
// two lines, (re, -im) for the real part and (im, re) for the imaginary.
#define LINES_EACH(form) ((form).is_b ? REALS : 1)

#if STORED_SIZE == 2
// The low halves of two words, and their high halves.
INLINE uint2 zip_halves(const uint x, const uint y) {
  const ushort4 halves = as_ushort4((uint2)(x, y));
  return (uint2)(as_uint(halves.even), as_uint(halves.odd));
}

// The quads of the two lines that this word of four chunks holds.
INLINE uint4 pair_of_quads(const tile_form form, const chunk *four, const int word) {
  const uint *x = (const uint *)four + word;
  const uint4 by_k = (uint4)(zip_halves(x[0], x[4]), zip_halves(x[8], x[12]));
  return LINES_TOGETHER(form) == 2 ? by_k : by_k.xzyw;
}
#endif

// What is staged of one plane's chunks, in a turn and one of its LINES_EACH.
INLINE chunk staged(const tile_form form, const chunk *turns, const int turn, const int line) {
#if STORED_SIZE == 2
  if (!form.along_k) return pair_of_quads(form, turns + turn / QUAD * QUAD, turn % QUAD);
#endif
#if INPUT == COMPLEX128
  const number y = conjugate_if(form.is_b ? CONJUGATE_B : CONJUGATE_A, turns[turn]);
  return line ? y.yx : conjugate_if(form.is_b, y);
#elif LANE_ROWS == 2
  if (form.is_b) return turns[turn];
  const uint4 x = turns[turn & -2], y = turns[turn | 1];
  return turn % 2 ? (uint4)(x.z, y.z, x.w, y.w) : (uint4)(x.x, y.x, x.y, y.y);
#else
  return turns[turn];
#endif
}

INLINE uint chunk_offset(const tile_form form, const int plane, uint2 place, const int line) {
  if (TRANSPOSES(form.along_k)) place.x += place.y % QUAD * 2;  // the turn's pair of lines
  return tile_offset(form, plane, LINES_EACH(form) * place.x + line, place.y * STORED_SIZE);
}

// Where a tile has fewer chunks than there are work-items, several stage the same. PoCL would
// miscompile a branch around that.
INLINE void stage_chunks(const tile_form form, local uchar *tile, const chunks *fetched) {
  const uint own = chunk_offset(form, 0, chunk_place(form, 0, item_id()), 0);
  UNROLL
  for (int i = 0; i < PLANES * TURNS_OF(form); i++) {
    const int plane = i % PLANES, turn = i / PLANES;
    UNROLL
    for (int line = 0; line < LINES_EACH(form); line++) {
      const uint by = chunk_offset(form, plane, chunk_place(form, turn, 0), line);
      *(local chunk *)tile_place(tile, own, by) = staged(form, fetched->of[plane], turn, line);
    }
  }
}
