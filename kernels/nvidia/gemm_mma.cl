// c = alpha a b + beta c on the warp-wide matrix units of sm_80 and later.
//
// WARPS_M x WARPS_N warps share a tile. Asynchronous copies run up to STAGES - 1 steps ahead of the
// products, and each warp loads its fragments one ahead, across the step's barrier too.

#define GROUP_SIZE (32 * WARPS_M * WARPS_N)
#define WORKERS GROUP_SIZE

#include "nvidia/mma_tiles.cl"
#include "nvidia/plain.cl"
#include "nvidia/strips.cl"
#if IS_DOUBLE(INPUT)
#include "nvidia/mma_double.cl"
#endif
#if STAND_IN
#include "nvidia/mma_stand_in.cl"
#elif !IS_DOUBLE(INPUT)
#include "nvidia/mma_narrow.cl"
#endif

// A warp's fragments of a and of b, and its pairs of sums in each strip.
#define DOWN (TILE_M / WARPS_M / 16)
#define ACROSS (TILE_N / WARPS_N / 16)
#define PAIRS (4 * ACROSS)
#define FRAGMENTS (TILE_K / FRAGMENT_K)  // in a step
#define LAST_STAGE ((STAGES - 1) * STAGE_SIZE)

typedef struct {
  fragment a[PLANES][DOWN], b[PLANES][ACROSS];
} fragments;

// The first row and real column of the warp's part of the tile.
INLINE int2 warp_corner(void) {
  return (int2)(warp_id() / WARPS_N * 16 * DOWN, warp_id() % WARPS_N * 16 * ACROSS);
}

INLINE void load_fragments(fragments *to, local const uchar *stage, const int index,
                           const int2 conjugate) {
  const int p = index * FRAGMENT_K / REALS;
  local const uchar *a = stage + tile_offset(A_FORM, 0, warp_corner().x, p);
  local const uchar *b = stage + A_SIZE + tile_offset(B_FORM, 0, warp_corner().y / REALS, p);
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    UNROLL
    for (int i = 0; i < DOWN; i++) {
      to->a[plane][i] = load_fragment(A_FORM, a + tile_offset(A_FORM, plane, 16 * i, 0), conjugate);
    }
    UNROLL
    for (int j = 0; j < ACROSS; j++) {
      to->b[plane][j] =
          load_fragment(B_FORM, b + tile_offset(B_FORM, plane, 16 * j / REALS, 0), conjugate);
    }
  }
}

INLINE void multiply_fragments(real sums[DOWN][2 * PAIRS], const fragments *of) {
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    UNROLL
    for (int step = 0; step < 2 * ACROSS; step++) {
      // Going back and forth, each product shares registers with the one before.
      const int j = i % 2 ? 2 * ACROSS - 1 - step : step;
#if SPLIT
      // The units truncate as they add, so only short sums stay in them.
      float part[4] = {0};
      UNROLL
      for (int x = 0; x < PRODUCTS; x++) {
        multiply_block(part, &of->a[A_PLANE(x)][i], &of->b[B_PLANE(x)][j / 2], j % 2);
      }
      UNROLL
      for (int e = 0; e < 4; e++) sums[i][4 * j + e] += part[e];
#else
      multiply_block(&sums[i][4 * j], &of->a[0][i], &of->b[0][j / 2], j % 2);
#endif
    }
  }
}

// All that passes from step to step, but for the sums.
typedef struct {
  local uchar *stages;
  int reading, writing;  // stages, as offsets
  cursor a, b;
  fragments loaded;
} pipeline;

INLINE void fetch_stage(pipeline *line, const int stage, const int k_left, const bool is_whole) {
  if (is_whole || k_left > 0) {
    fetch(A_FORM, line->stages + stage, &line->a, k_left, is_whole);
    fetch(B_FORM, line->stages + stage + A_SIZE, &line->b, k_left, is_whole);
  }
  commit_copies();
}

// Multiplies one stage and fetches another, before which `k_left` of k is left.
INLINE void take_step(real sums[DOWN][2 * PAIRS], pipeline *line, const int k_left,
                      const bool is_whole, const int2 conjugate) {
  fetch_stage(line, line->writing, k_left, is_whole);
  UNROLL
  for (int i = 1; i <= FRAGMENTS; i++) {
    if (i == FRAGMENTS) {
      await_stage();
      line->writing = line->reading;
      line->reading = line->reading == LAST_STAGE ? 0 : line->reading + STAGE_SIZE;
    }
    fragments next;
    load_fragments(&next, line->stages + line->reading, i % FRAGMENTS, conjugate);
    multiply_fragments(sums, &line->loaded);
    line->loaded = next;
  }
}

INLINE void multiply_task(real sums[DOWN][2 * PAIRS], pipeline *line, int k_left,
                          const int2 conjugate) {
  UNROLL_BY(1)
  for (int stage = 0; stage < LAST_STAGE; stage += STAGE_SIZE, k_left -= STEP_K) {
    fetch_stage(line, stage, k_left, false);
  }
  await_stage();
  load_fragments(&line->loaded, line->stages, 0, conjugate);
  // Away from the edges a step has no branch, so its copies can hide among its products.
  if (line->a.rows_left >= A_FORM.side && line->b.rows_left >= B_FORM.side) {
    UNROLL_BY(1)
    for (; k_left >= STEP_K; k_left -= STEP_K) take_step(sums, line, k_left, true, conjugate);
  }
  UNROLL_BY(1)
  for (; k_left > (1 - STAGES) * STEP_K; k_left -= STEP_K) {
    take_step(sums, line, k_left, false, conjugate);
  }
}

KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS) {
  local uchar stages[STAGES * STAGE_SIZE] __attribute__((aligned(16)));
  const task mine = find_task(get_group_id(0), m, n, k, batches, slice_depth);
#if SPLIT
  if (*scratch == serial) {
    multiply_plainly(mine, (local number *)stages, m, n, alpha, beta, a, a_at, b, b_at, c, c_at,
                     conjugate);
    return;
  }
#endif

  real sums[DOWN][2 * PAIRS] = {0};
  pipeline line = {
      stages, 0, LAST_STAGE, open_cursor(A_FORM, stored_a, stored_a_at, mine, mine.row, m),
      open_cursor(B_FORM, stored_b, stored_b_at, mine, N_SCALE * mine.col, N_SCALE * n)};
  multiply_task(sums, &line, mine.depth, conjugate);
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    const int2 corner = strip_corner(mine, warp_corner(), i);
    const strip to = find_strip(c, c_at, c_alignment, mine.c_batch, corner, (int2)(m, n), PAIRS);
    scale_strip(sums[i], PAIRS, &to, alpha, beta);
    store_strip(sums[i], PAIRS, &to);
  }
}
