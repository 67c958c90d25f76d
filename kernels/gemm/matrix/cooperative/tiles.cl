// Tiles of a and b on their way through registers to local memory. There a tile has one line for
// each row of a or real column of b, with a step's TILE_K reals.
//
// Operands come in aligned chunks along k, and are packed if they cannot. float64 and complex128
// come element by element, with any strides.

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

#define COUNT_PLACES(side, together) ((side) / (together)*DEPTH / CHUNK)
#define COUNT_TURNS(side, together) ((together)*CEIL_DIV(COUNT_PLACES(side, together), GROUP_SIZE))
#define PLACES_OF(form) COUNT_PLACES((form).side, LINES_TOGETHER(form))
#define TURNS_OF(form) COUNT_TURNS((form).side, LINES_TOGETHER(form))
#define MOST_TURNS MAX(COUNT_TURNS(TILE_M, LANE_ROWS), COUNT_TURNS(TILE_N, 1))

// Where a byte of a line lies in a tile. With this swizzle eight lanes meet no bank twice, be they
// on eight lines or on two. With READ_A, what each instruction takes is a dense block instead.
INLINE uint tile_offset(const tile_form form, const uint plane, const uint line, const uint byte) {
  const uint lines = form.is_b ? TILE_N : TILE_M, start = plane * lines * LINE_SIZE;
#ifdef READ_A
  const uint width = 4 * B_WORDS;
  return start + (byte / width * lines + line) * width + byte % width;
#else
  const uint reversed = (line & 1) << 2 | (line & 2) | (line & 4) >> 2;
  const uint swizzle = reversed ^ (LINES_TOGETHER(form) == 2 ? (line & 8) >> 2 : 0);
  return start + line * LINE_SIZE + (byte ^ 16 * swizzle % LINE_SIZE);
#endif
}

INLINE uint item_id(void) {
  return (uint)get_local_id(0) % GROUP_SIZE;
}

// The stored row and the k of a work-item's chunk. Chunks are counted along the contiguous axis.
INLINE uint2 chunk_place(const tile_form form, const uint turn, const uint item) {
  const uint index = (turn / LINES_TOGETHER(form) * GROUP_SIZE + item) % PLACES_OF(form);
  if (!form.along_k) return (uint2)(index % form.side, index / form.side * CHUNK);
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

// Rows past the operand's last repeat it. Their sums are never stored.
INLINE void open_cursor(const tile_form form, cursor *opened, global const uchar *matrix, layout at,
                        const task mine, const int corner, const int side) {
  if (CHUNK > 1) at.col_stride = 1;
  opened->k_stride = at.col_stride;
  opened->corner = (global const stored *)matrix +
                   position(at, mine.batch, corner, K_SCALE * (long)mine.first_k);
  UNROLL
  for (int turn = 0; turn < TURNS_OF(form); turn++) {
    const uint2 own = chunk_place(form, turn, item_id());
    const int row = min((int)own.x, side - corner - 1);
    opened->offsets[turn] = (row * at.row_stride + own.y * at.col_stride) * STORED_SIZE;
  }
}

// Makes it safe to read a whole first step where there is only a short one.
INLINE void rewind_cursor(cursor *at) {
  UNROLL
  for (int turn = 0; turn < MOST_TURNS; turn++) at->offsets[turn] = 0;
}

// Reads a step that has so much of k, and zeros for the rest. A split is padded to whole steps.
INLINE void fetch(const tile_form form, chunks *to, const cursor *from, const int step,
                  const int depth) {
  global const stored *corner = from->corner + (long)step * PLANES * DEPTH * from->k_stride;
  UNROLL
  for (int turn = 0; turn < TURNS_OF(form); turn++) {
    global const uchar *place = (global const uchar *)corner + from->offsets[turn];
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

// What is staged of one plane's chunks, in a turn and one of its LINES_EACH.
INLINE chunk staged(const tile_form form, const chunk *turns, const int turn, const int line) {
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

INLINE uint chunk_offset(const tile_form form, const int plane, const uint2 place, const int line) {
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
