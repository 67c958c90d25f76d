// c = alpha a b + beta c, from tiles in local memory. Serves Xgemm, XgemmDirect and GemmTiled.
//
// A step covers TILE_K of k, and its loop is unrolled UNROLL_K times. While it multiplies, the next
// step's tiles are on their way into registers. With two STAGES a step needs one barrier, not two.
// Without EDGES, the operands are padded to whole tiles. For a, and likewise for b:
//   A_STAGED   whether it passes through local memory
//   A_ALONG_K  whether k, rather than m, is its contiguous axis
//   A_ALIGNED  whether vectors can be read along that axis
//   A_LOADERS  work-items along that axis while a tile is fetched, each with vectors of A_WIDTH
//   A_PAD      spare elements in each row of local memory

#include "gemm/portable/mirrored.cl"

#define WORKERS GROUP_SIZE
#define OWN_SUMS (OWN_M * OWN_N * PARTS)
#define MERGE_TEAM 1

#include "gemm/merge_slices.cl"

// a and the transpose of b are alike: a matrix of `side` rows and k columns. These constants tell
// them apart, and vanish when the functions that take them are inlined.
typedef struct {
  int side, pitch;
  bool along_k, is_aligned;
  int loaders, width;
  bool is_mirrored;
} tile_form;

#define A_FORM                                                                   \
  ((tile_form){TILE_M, TILE_M + A_PAD, A_ALONG_K, A_ALIGNED, A_LOADERS, A_WIDTH, \
               MIRROR && !MIRRORS_B})
#define B_FORM \
  ((tile_form){TILE_N, TILE_N + B_PAD, B_ALONG_K, B_ALIGNED, B_LOADERS, B_WIDTH, MIRRORS_B})
#define A_TILE_SIZE (TILE_K * (TILE_M + A_PAD))
#define B_TILE_SIZE (TILE_K * (TILE_N + B_PAD))
// A work-item's share of a tile of x by y elements, where `loaders` work-items lie along x.
#define FETCHED(x, y, loaders) ((x) / loaders * CEIL_DIV(y, GROUP_SIZE / loaders))
#define A_FETCHED \
  (A_ALONG_K ? FETCHED(TILE_K, TILE_M, A_LOADERS) : FETCHED(TILE_M, TILE_K, A_LOADERS))
#define B_FETCHED \
  (B_ALONG_K ? FETCHED(TILE_K, TILE_N, B_LOADERS) : FETCHED(TILE_N, TILE_K, B_LOADERS))

// Below, x runs along an operand's contiguous axis and y across it.
INLINE int2 tile_extent(const tile_form form) {
  return form.along_k ? (int2)(TILE_K, form.side) : (int2)(form.side, TILE_K);
}

INLINE int2 first_fetch(const tile_form form) {
  const int item = get_local_id(0);
  return (int2)(item % form.loaders * form.width, item / form.loaders);
}

// How far a work-item's i-th element lies from its first.
INLINE int2 fetch_distance(const tile_form form, const int i) {
  const int vector = i / form.width, per_line = tile_extent(form).x / form.loaders / form.width;
  return (int2)(vector % per_line * form.loaders * form.width,
                vector / per_line * (GROUP_SIZE / form.loaders));
}

// The last turn over a tile's lines may leave some work-items nothing to fetch.
INLINE bool has_fetch(const tile_form form, const int i) {
  const int lines_left = tile_extent(form).y - fetch_distance(form, i).y;
  return GROUP_SIZE / form.loaders <= lines_left || first_fetch(form).y < lines_left;
}

// A work-item's way along k through an operand.
typedef struct {
  global const input *next;
  long x_stride, y_stride;
  int side_left;  // from the tile's corner to the operand's edge
  mirror mirrored;
} cursor;

INLINE cursor open_cursor(const tile_form form, global const input *matrix, const layout at,
                          const task mine, const int corner, const int side) {
  const long x_stride = form.is_aligned ? 1 : form.along_k ? at.col_stride : at.row_stride;
  const long y_stride = form.along_k ? at.row_stride : at.col_stride;
  const int2 first = first_fetch(form);
  const long2 strides = (long2)(x_stride, y_stride);
  const mirror mirrored = {matrix + position(at, mine.batch, 0, 0),
                           form.along_k ? strides.yx : strides,
                           (int2)(corner, mine.first_k - TILE_K),
                           (int2)(side, mine.first_k + mine.depth),
                           form.side,
                           form.along_k};
  matrix += position(at, mine.batch, corner, mine.first_k);
  const cursor opened = {matrix + first.x * x_stride + first.y * y_stride, x_stride, y_stride,
                         side - corner, mirrored};
  return opened;
}

INLINE void fetch_within(const tile_form form, input *to, const int count, const cursor *from,
                         const int2 left, const bool is_whole) {
  UNROLL_ON_GPU
  for (int i = 0; i < count; i += form.width) {
    if (!has_fetch(form, i)) break;
    const int2 at = fetch_distance(form, i);
    const int inside = is_whole ? form.width : at.y < left.y ? left.x - at.x : 0;
    gather(to + i, from->next + at.x * from->x_stride + at.y * from->y_stride, from->x_stride,
           inside, form.is_aligned && is_whole, form.width);
  }
}

// Reads the work-item's share of the next tile, with zeros past the operand's edges.
INLINE void fetch(const tile_form form, input *to, const int count, cursor *from,
                  const int k_left) {
  if (form.is_mirrored) {
    fetch_mirrored(to, &from->mirrored);
    return;
  }
  if (!EDGES || (from->side_left >= form.side && k_left >= TILE_K)) {
    fetch_within(form, to, count, from, 0, true);
  } else {
    const int2 left = (int2)(from->side_left, k_left);
    fetch_within(form, to, count, from, (form.along_k ? left.yx : left) - first_fetch(form), false);
  }
  from->next += TILE_K * (form.along_k ? from->x_stride : from->y_stride);
}

// In local memory, a tile has one row for each k.
INLINE void stage(const tile_form form, local number *tile, const input *fetched, const int count,
                  const cursor *from, const bool conjugate) {
  if (form.is_mirrored) {
    stage_mirrored(tile, form.pitch, fetched, &from->mirrored, conjugate);
    return;
  }
  UNROLL_ON_GPU
  for (int i = 0; i < count; i += form.width) {
    if (!has_fetch(form, i)) break;
    const int2 at = first_fetch(form) + fetch_distance(form, i);
    number vector[MAX_WIDTH];
    UNROLL
    for (int v = 0; v < form.width; v++) {
      vector[v] = conjugate_if(EDGES && conjugate, widen(fetched[i + v]));
      if (form.along_k) tile[(at.x + v) * form.pitch + at.y] = vector[v];
    }
    if (!form.along_k) store_local(tile + at.y * form.pitch + at.x, vector, form.width);
  }
}

KERNEL(GROUP_SIZE)
gemm(const int m, const int n, const int k, const int batches, EPILOGUE_ARGUMENTS,
     global const input *restrict a, const layout a_at, global const input *restrict b,
     const layout b_at, global output *restrict c, const layout c_at, const int conjugate_a,
     const int conjugate_b, const int c_is_aligned, const int slice_depth MERGE_ARGUMENTS) {
  task mine = find_task(get_group_id(0), m, n, k, batches, slice_depth);
#ifdef C_TRIANGLE
  if (!meets_triangle(mine.row, mine.col, TILE_M, TILE_N)) return;
#endif
#if A_STAGED
  local number a_tiles[STAGES * A_TILE_SIZE] __attribute__((aligned(32)));
  cursor a_cursor = open_cursor(A_FORM, a, a_at, mine, mine.row, m);
  input a_fetched[A_FETCHED];
  fetch(A_FORM, a_fetched, A_FETCHED, &a_cursor, mine.depth);
#else
  a += position(a_at, mine.batch, mine.row, mine.first_k);
#endif
#if B_STAGED
  local number b_tiles[STAGES * B_TILE_SIZE] __attribute__((aligned(32)));
  cursor b_cursor = open_cursor(B_FORM, b, transposed(b_at), mine, mine.col, n);
  input b_fetched[B_FETCHED];
  fetch(B_FORM, b_fetched, B_FETCHED, &b_cursor, mine.depth);
#else
  b += position(b_at, mine.batch, mine.first_k, mine.col);
#endif

  // The products run one k behind the reads, which hides the reads' latency, across barriers too.
  // So they start with zeros, and one is left over at the end.
  number sums[OWN_M][OWN_N], a_now[OWN_M] = {0}, b_now[OWN_N] = {0};
  clear_sums(sums);
  for (int k_left = mine.depth, turn = 0; k_left > 0; turn = (turn + 1) % STAGES) {
    k_left -= TILE_K;
#if A_STAGED
    local number *a_tile = a_tiles + turn * A_TILE_SIZE;
    stage(A_FORM, a_tile, a_fetched, A_FETCHED, &a_cursor, conjugate_a);
#endif
#if B_STAGED
    local number *b_tile = b_tiles + turn * B_TILE_SIZE;
    stage(B_FORM, b_tile, b_fetched, B_FETCHED, &b_cursor, conjugate_b);
#endif
    if (A_STAGED || B_STAGED) barrier(CLK_LOCAL_MEM_FENCE);
#if A_STAGED
    if (k_left > 0) fetch(A_FORM, a_fetched, A_FETCHED, &a_cursor, k_left);
#endif
#if B_STAGED
    if (k_left > 0) fetch(B_FORM, b_fetched, B_FETCHED, &b_cursor, k_left);
#endif

    UNROLL_BY(UNROLL_K)
    for (int p = 0; p < TILE_K; p++) {
      number a_next[OWN_M], b_next[OWN_N];
      UNROLL
      for (int i = 0; i < OWN_M; i += WIDTH_M) {
#if A_STAGED
        load_local(a_next + i, a_tile + p * A_FORM.pitch + own_row(i), WIDTH_M);
#else
        load_numbers(a_next + i, a + own_row(i), WIDTH_M);
#endif
      }
      UNROLL
      for (int j = 0; j < OWN_N; j += WIDTH_N) {
#if B_STAGED
        load_local(b_next + j, b_tile + p * B_FORM.pitch + own_col(j), WIDTH_N);
#else
        load_numbers(b_next + j, b + own_col(j), WIDTH_N);
#endif
      }
      if (!A_STAGED) a += a_at.col_stride;
      if (!B_STAGED) b += b_at.row_stride;

      add_outer_product(sums, a_now, b_now);
      UNROLL
      for (int i = 0; i < OWN_M; i++) a_now[i] = a_next[i];
      UNROLL
      for (int j = 0; j < OWN_N; j++) b_now[j] = b_next[j];
    }
    if ((A_STAGED || B_STAGED) && STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
  }
  add_outer_product(sums, a_now, b_now);
  if (!HAS_WHOLE_SUMS(sums, mine, get_group_id(0))) return;
  store_sums(sums, mine, m, n, GIVEN_EPILOGUE(mine.batch), c, c_at, c_is_aligned);
}
