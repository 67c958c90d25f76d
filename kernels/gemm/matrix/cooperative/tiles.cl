// Tiles of a and b on their way through registers to local memory. There a tile has one line for
// each row of a or real column of b, with a step's TILE_K reals.
//
// Operands come in aligned chunks, and are packed if they cannot. Only 16-bit chunks may lie across
// k, and are then transposed in registers. Doubles come element by element, with any strides.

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

#define TRANSPOSES(form) (CHUNK > 1 && !(form).along_k)

// A work-item takes a chunk in each turn. To transpose, it needs at least a word's worth of k.
#define COUNT_CHUNKS(side) ((side)*DEPTH / CHUNK)
#define COUNT_TURNS(form) MAX(CEIL_DIV(COUNT_CHUNKS((form).side), GROUP_SIZE), 1 + TRANSPOSES(form))
#define MOST_TURNS MAX(2, CEIL_DIV(COUNT_CHUNKS(MAX(TILE_M, TILE_N)), GROUP_SIZE))

// Where a byte of a line lies in a tile. With this swizzle eight lanes meet no bank twice, be they
// on eight lines, on two, or on every eighth as they transpose. With READ_A, what each instruction
// takes is a dense block instead.
INLINE uint tile_offset(const tile_form form, const uint plane, const uint line, const uint byte) {
  const uint lines = form.is_b ? TILE_N : TILE_M, start = plane * lines * LINE_SIZE;
#ifdef READ_A
  const uint width = 4 * B_WORDS;
  return start + (byte / width * lines + line) * width + byte % width;
#else
  const uint key = TRANSPOSES(form) ? line ^ line / CHUNK : line;
  const uint reversed = (key & 1) << 2 | (key & 2) | (key & 4) >> 2;
  return start + line * LINE_SIZE + (byte ^ 16 * reversed % LINE_SIZE);
#endif
}

// As shifted(), but on the pointer, or the compiler would keep every address in a register.
#define TILE_PLACE(tile, own, by) \
  ((tile) + ((own) ^ (by) % BANKS_SIZE) + (by) / BANKS_SIZE * BANKS_SIZE)

INLINE uint item_id(void) {
  return (uint)get_local_id(0) % GROUP_SIZE;
}

// The stored row and the k of a chunk. Work-items lie along the contiguous axis. One that
// transposes takes neighbouring k in its turns, and after each cache line its neighbours go on
// along k too.
INLINE uint2 chunk_place(const tile_form form, const uint item, const uint turn) {
  if (TRANSPOSES(form)) {
    const uint across = MIN(form.side / CHUNK, 8), down = DEPTH / COUNT_TURNS(form);
    return (uint2)((item / across / down * across + item % across) * CHUNK % form.side,
                   item / across % down * COUNT_TURNS(form) + turn);
  }
  const uint index = (turn * GROUP_SIZE + item) % COUNT_CHUNKS(form.side);
  return form.along_k ? (uint2)(index / (DEPTH / CHUNK), index % (DEPTH / CHUNK) * CHUNK)
                      : (uint2)(index % form.side, index / form.side * CHUNK);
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
  if (TRANSPOSES(form)) at.row_stride = 1;
  if (CHUNK > 1 && form.along_k) at.col_stride = 1;
  const int last_row = side - corner - (TRANSPOSES(form) ? CHUNK : 1);
  opened->k_stride = at.col_stride;
  opened->corner = (global const stored *)matrix +
                   position(at, mine.batch, corner, K_SCALE * (long)mine.first_k);
  UNROLL
  for (int turn = 0; turn < COUNT_TURNS(form); turn++) {
    const uint2 own = chunk_place(form, item_id(), turn);
    opened->offsets[turn] =
        (min((int)own.x, last_row) * at.row_stride + own.y * at.col_stride) * STORED_SIZE;
  }
}

// Reads a step that has so much of k, and zeros for the rest. A split is padded to whole steps.
INLINE void fetch(const tile_form form, chunks *to, const cursor *from, const int step,
                  const int depth) {
  global const stored *corner = from->corner + (long)step * PLANES * DEPTH * from->k_stride;
  UNROLL
  for (int turn = 0; turn < COUNT_TURNS(form); turn++) {
    global const uchar *place = (global const uchar *)corner + from->offsets[turn];
    const bool is_inside =
        SPLIT || depth == STEP_K || (int)chunk_place(form, item_id(), turn).y < depth;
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

INLINE chunk line_of(const tile_form form, const int line, const chunk x) {
#if INPUT == COMPLEX128
  const number y = conjugate_if(form.is_b ? CONJUGATE_B : CONJUGATE_A, x);
  return line ? y.yx : conjugate_if(form.is_b, y);
#else
  return x;
#endif
}

INLINE uint chunk_offset(const tile_form form, const int plane, const uint item, const uint turn,
                         const int line) {
  const uint2 at = chunk_place(form, item, turn);
  return tile_offset(form, plane, LINES_EACH(form) * at.x + line, at.y * STORED_SIZE);
}

#if STORED_SIZE == 2
// The elements that two chunks have for one line.
INLINE uint pair_of(const chunk first, const chunk second, const int line) {
  const uint2 words = line < 2   ? (uint2)(first.x, second.x)
                      : line < 4 ? (uint2)(first.y, second.y)
                      : line < 6 ? (uint2)(first.z, second.z)
                                 : (uint2)(first.w, second.w);
  return as_uint(line % 2 ? as_ushort4(words).odd : as_ushort4(words).even);
}

INLINE void stage_transposed(const tile_form form, local uchar *tile, const chunk *fetched) {
  const uint own = chunk_offset(form, 0, item_id(), 0, 0), count = MIN(COUNT_TURNS(form) / 2, 4);
  UNROLL
  for (int i = 0; i < CHUNK * CEIL_DIV(COUNT_TURNS(form), 8); i++) {
    const int line = i % CHUNK, turn = i / CHUNK * 8;
    uint words[4];
    UNROLL
    for (int w = 0; w < count; w++) {
      words[w] = pair_of(fetched[turn + 2 * w], fetched[turn + 2 * w + 1], line);
    }
    const uint by = chunk_offset(form, 0, 0, turn, line);
    STORE_PARTS(local, uint, TILE_PLACE(tile, own, by), words, count);
  }
}
#endif

INLINE void stage_chunks(const tile_form form, local uchar *tile, const chunks *fetched) {
  if (item_id() >= COUNT_CHUNKS(form.side) / COUNT_TURNS(form)) return;
#if STORED_SIZE == 2
  if (TRANSPOSES(form)) {
    stage_transposed(form, tile, fetched->of[0]);
    return;
  }
#endif
  const uint own = chunk_offset(form, 0, item_id(), 0, 0);
  UNROLL
  for (int i = 0; i < PLANES * COUNT_TURNS(form); i++) {
    const int plane = i % PLANES, turn = i / PLANES;
    UNROLL
    for (int line = 0; line < LINES_EACH(form); line++) {
      const uint by = chunk_offset(form, plane, 0, turn, line);
      *(local chunk *)TILE_PLACE(tile, own, by) = line_of(form, line, fetched->of[plane][turn]);
    }
  }
}
