// A warp's part of a tile, for mma.sync: WARPS_M x WARPS_N warps share the tile, and WARPS_K of
// such blocks a step. A fragment is 16 rows of a or 16 real columns of b, over FRAGMENT_K reals of
// k.

#include "gemm/matrix/nvidia/async_tiles.cl"
#if STAND_IN
#include "gemm/matrix/nvidia/mma_stand_in.cl"
#elif IS_DOUBLE(INPUT)
#include "gemm/matrix/nvidia/mma_double.cl"
#else
#include "gemm/matrix/nvidia/mma_narrow.cl"
#endif

#define DOWN (TILE_M / WARPS_M / 16)
#define ACROSS (TILE_N / WARPS_N / 16)
#define PAIRS (4 * ACROSS)
#define FRAGMENTS (TILE_K / WARPS_K / FRAGMENT_K)  // in a warp's share of a step

typedef struct {
  mma_fragment a[PLANES][DOWN], b[PLANES][ACROSS];
} fragments;

// The first row and real column of the warp's part.
INLINE int2 warp_corner(void) {
  const int warp = WARPS_K > 1 ? warp_id() % (WARPS_M * WARPS_N) : warp_id();
  return (int2)(warp / WARPS_N * 16 * DOWN, warp % WARPS_N * 16 * ACROSS);
}

// Where the warp's share of a step starts. Shares are whole periods of the swizzle.
INLINE int warp_k(void) {
  return WARPS_K > 1 ? warp_id() / (WARPS_M * WARPS_N) * (DEPTH / WARPS_K) : 0;
}

INLINE void load_fragments(fragments *to, local const uchar *stage, const int index,
                           const cursor *of_a, const cursor *of_b) {
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    local const uchar *a = stage + tile_offset(A_FORM, plane, 0, warp_k());
    local const uchar *b = stage + A_SIZE + tile_offset(B_FORM, plane, 0, warp_k());
    UNROLL
    for (int i = 0; i < DOWN; i++) {
      to->a[plane][i] = load_fragment(skewed(A_FORM, of_a), a, warp_corner().x, 16 * i, index);
    }
    UNROLL
    for (int j = 0; j < ACROSS; j++) {
      to->b[plane][j] =
          load_fragment(skewed(B_FORM, of_b), b, warp_corner().y / REALS, 16 * j / REALS, index);
    }
  }
}

INLINE void multiply_fragments(real sums[DOWN][2 * PAIRS], const fragments *of) {
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    UNROLL
    for (int step = 0; step < ACROSS; step++) {
      // Going back and forth, each product shares registers with the one before.
      const int j = i % 2 ? ACROSS - 1 - step : step;
#if SPLIT
      // The units truncate as they add, so only short sums stay in them.
      float part[8] = {0};
      UNROLL
      for (int x = 0; x < PRODUCTS; x++) {
        add_product(part, &of->a[A_PLANE(x)][i], &of->b[B_PLANE(x)][j]);
      }
      UNROLL
      for (int e = 0; e < 8; e++) sums[i][8 * j + e] += part[e];
#else
      add_product(&sums[i][8 * j], &of->a[0][i], &of->b[0][j]);
#endif
    }
  }
}

// Leaves a strip's sums where strips.cl expects them.
INLINE void order_sums(real *sums) {
#if WIDENS && !STAND_IN
  UNROLL
  for (int j = 0; j < ACROSS; j++) {
    interleave_sums(A_FORM, sums + 8 * j);
    interleave_sums(B_FORM, sums + 8 * j);
  }
#endif
}
