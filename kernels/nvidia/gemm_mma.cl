// c = alpha a b + beta c on the warp-wide matrix units of sm_80 and later.
//
// WARPS_M x WARPS_N warps share a tile. Asynchronous copies run up to STAGES - 1 steps ahead of the
// products, and each warp loads its fragments one ahead, across the step's barrier too.

#define CLUSTER 1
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
#define REALS (PARTS / N_SCALE)          // in a stored element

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

INLINE void fetch_stage(local uchar *stage, cursor *a, cursor *b, const int k_left) {
  if (k_left > 0) {
    fetch(A_FORM, stage, a, k_left);
    fetch(B_FORM, stage + A_SIZE, b, k_left);
  }
  commit_copies();
}

INLINE void multiply_task(real sums[DOWN][2 * PAIRS], local uchar *stages, cursor a, cursor b,
                          const int depth, const int2 conjugate) {
  UNROLL_BY(1)
  for (int i = 0; i < STAGES - 1; i++) {
    fetch_stage(stages + i * STAGE_SIZE, &a, &b, depth - i * STEP_K);
  }
  await_stage();
  fragments now, next;
  load_fragments(&now, stages, 0, conjugate);
  int reading = 0, writing = (STAGES - 1) * STAGE_SIZE;
  UNROLL_BY(1)
  for (int left = depth; left > 0; left -= STEP_K) {
    fetch_stage(stages + writing, &a, &b, left - (STAGES - 1) * STEP_K);
    UNROLL
    for (int i = 1; i <= FRAGMENTS; i++) {
      if (i == FRAGMENTS) {
        await_stage();
        writing = reading;
        reading = reading == (STAGES - 1) * STAGE_SIZE ? 0 : reading + STAGE_SIZE;
      }
      load_fragments(&next, stages + reading, i % FRAGMENTS, conjugate);
      multiply_fragments(sums, &now);
      now = next;
    }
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
  multiply_task(sums, stages, open_cursor(A_FORM, stored_a, stored_a_at, mine, mine.row, m),
                open_cursor(B_FORM, stored_b, stored_b_at, mine, N_SCALE * mine.col, N_SCALE * n),
                mine.depth, conjugate);
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    const int2 corner = (int2)(mine.row + 16 * i, mine.col) + warp_corner() / (int2)(1, PARTS);
    const strip to = find_strip(c, c_at, c_alignment, mine.c_batch, corner, (int2)(m, n), PAIRS);
    scale_strip(sums[i], PAIRS, &to, alpha, beta);
    store_strip(sums[i], PAIRS, &to);
  }
}
