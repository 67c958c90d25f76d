// A warp's products. The host defines the instruction from its row in instructions.c. A fragment is
// what a lane holds of the instruction's a, b or c.
//
// The warps take turns along both sides of the tile, one instruction's side at a time.

#include "gemm/matrix/cooperative/tiles.cl"
#if STAND_IN
#include "gemm/matrix/cooperative/stand_in.cl"
#else
#include "gemm/matrix/cooperative/vendors.cl"
#define EXCHANGE_WORDS 0  // only the stand-in's lanes need local memory to see each other
#endif

#define HOP_M (WARPS_M * INSTRUCTION_M)  // from one of a warp's instructions to the next
#define HOP_N (WARPS_N * INSTRUCTION_N)
#define DOWN (TILE_M / HOP_M)
#define ACROSS (TILE_N / HOP_N)

// A lane reads its shares of a run of instructions at once, which take READ_SIZE bytes.
#define SHARE_SIZE (4 * B_WORDS)
#define RUN_LENGTH (READ_SIZE / SHARE_SIZE)
#define READS (LINE_SIZE / SHARES / READ_SIZE)

#define VECTOR_1(type) type
#define VECTOR_2(type) JOIN(type, 2)
#define VECTOR_4(type) JOIN(type, 4)
#define VECTOR_8(type) JOIN(type, 8)
#define VECTOR(type, count) JOIN(VECTOR_, count)(type)

// The instruction takes vectors, and the rest of the kernel their parts.
#define VECTOR_UNION(type, count) \
  union {                         \
    VECTOR(type, count) all;      \
    type each[count];             \
  }

typedef VECTOR(uint, A_WORDS) a_fragment;
typedef VECTOR(uint, B_WORDS) b_fragment;
typedef VECTOR(REAL, SUMS) c_fragment;

// Of one of the READS of a stage.
typedef struct {
  a_fragment a[DOWN][PLANES][RUN_LENGTH];
  b_fragment b[ACROSS][PLANES][RUN_LENGTH];
} fragments;

typedef struct {
  c_fragment of[DOWN][ACROSS];
} warp_sums;

INLINE uint lane_id(void) {
  return item_id() % LANES;
}

// The row and the real column of the tile at which the warp's first instruction starts.
INLINE uint2 warp_corner(void) {
  const uint warp = item_id() / LANES;
  return (uint2)(warp / WARPS_N * INSTRUCTION_M, warp % WARPS_N * INSTRUCTION_N);
}

INLINE void clear_sums(warp_sums *sums) {
  UNROLL
  for (int i = 0; i < DOWN * ACROSS; i++) sums->of[i / ACROSS][i % ACROSS] = 0;
}

// Reads a lane's share of the line that lies `further` on than its first, or of two that are
// interleaved. `own` is that first line, and the share.
INLINE void read_words(uint *words, const tile_form form, local const uchar *tile, const int plane,
                       const uint2 own, const int further, const int read) {
  const uint lines = LINES_TOGETHER(form), size = lines * READ_SIZE;
  const uint offset = TRANSPOSES(form.along_k)
                          ? tile_offset(form, 0, tile_line(form, own.x), own.y * READ_SIZE)
                          : tile_offset(form, 0, own.x + own.y % lines * 8, own.y / lines * size);
  UNROLL
  for (int byte = 0; byte < size; byte += 16) {
    const uint by = tile_offset(form, plane, further, read * SHARES * READ_SIZE + byte);
    LOAD_PARTS(local, uint, words + byte / 4, tile_place(tile, offset, by), MIN(size, 16) / 4);
  }
}

#ifdef READ_A

INLINE void load_a(a_fragment *run, local const uchar *tile, const int plane, const int i,
                   const int read) {
  local const uchar *block = tile + tile_offset(A_FORM, 0, warp_corner().x, 0) +
                             tile_offset(A_FORM, plane, i * HOP_M, read * READ_SIZE);
  run[0] = READ_A;
}

INLINE void load_b(b_fragment *run, local const uchar *tile, const int plane, const int j,
                   const int read) {
  const uint lane = lane_id();
  tile += tile_offset(B_FORM, 0, warp_corner().y + ((uint2)(B_PLACE)).x, 0);
  run[0] =
      *(local const b_fragment *)(tile + tile_offset(B_FORM, plane, j * HOP_N, read * READ_SIZE));
}

#else

// AMD's compiler merges fewer loads if they go straight to the fragments.
INLINE void load_a(a_fragment *run, local const uchar *tile, const int plane, const int i,
                   const int read) {
  const uint lane = lane_id();
  const uint2 own = (uint2)(A_PLACE) + (uint2)(warp_corner().x, 0);
  uint words[RUN_LENGTH * A_WORDS];
  read_words(words, A_FORM, tile, plane, own, i * HOP_M, read);
  UNROLL
  for (int t = 0; t < RUN_LENGTH; t++) {
    VECTOR_UNION(uint, A_WORDS) a;
    UNROLL
    for (int w = 0; w < A_WORDS; w++) a.each[w] = words[t * A_WORDS + w];
    run[t] = a.all;
  }
}

INLINE void load_b(b_fragment *run, local const uchar *tile, const int plane, const int j,
                   const int read) {
  const uint lane = lane_id();
  const uint2 own = (uint2)(B_PLACE) + (uint2)(warp_corner().y, 0);
  read_words((uint *)run, B_FORM, tile, plane, own, j * HOP_N, read);
}

#endif

INLINE c_fragment multiply(const a_fragment a, const b_fragment b, const c_fragment c,
                           local uint *exchange) {
  return MULTIPLY;
}

// Units may truncate as they add, so a split leaves only short sums in them.
INLINE void add_run(c_fragment *sums, const fragments *of, const int row, const int col,
                    local uint *exchange) {
  c_fragment c = SPLIT ? (c_fragment)0 : *sums;
  UNROLL
  for (int i = 0; i < PRODUCTS * RUN_LENGTH; i++) {
    const int product = i / RUN_LENGTH, t = i % RUN_LENGTH;
    c = multiply(of->a[row][A_PLANE(product)][t], of->b[col][B_PLANE(product)][t], c, exchange);
  }
  *sums = SPLIT ? *sums + c : c;
}

INLINE void multiply_row(warp_sums *sums, const fragments *of, const int i, local uint *exchange) {
  UNROLL
  for (int step = 0; step < ACROSS; step++) {
    // NVIDIA's cores can reuse an operand of the last product, so there the rows go back and forth.
    const int j = NVIDIA_SM > 0 && i % 2 ? ACROSS - 1 - step : step;
    add_run(&sums->of[i][j], of, i, j, exchange);
  }
}

// Loads one of the READS of a stage, and multiplies `ready`: either those same fragments, a row of
// which then needs few registers, or the last read's.
INLINE void load_and_multiply(warp_sums *sums, fragments *loaded, const fragments *ready,
                              local const uchar *stage, const int read, local uint *exchange) {
  UNROLL
  for (int j = 0; j < ACROSS * PLANES; j++) {
    load_b(loaded->b[j / PLANES][j % PLANES], stage + A_SIZE, j % PLANES, j / PLANES, read);
  }
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    UNROLL
    for (int plane = 0; plane < PLANES; plane++) load_a(loaded->a[i][plane], stage, plane, i, read);
    multiply_row(sums, ready, i, exchange);
  }
}
