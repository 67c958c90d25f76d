// The float64 product from the ring. No barrier binds the warps, so one multiplies while another
// waits for its fragments.

#include "nvidia/ring.cl"
// This one needs the ring's tile_offset().
#include "nvidia/mma_double.cl"

// The warps lie in two columns.
#define DOWN 2
#define ACROSS (TILE_N / 32)
#define PAIRS (4 * ACROSS)

// The first row and real column of the warp's part of the tile.
INLINE int2 warp_corner(void) {
  return (int2)(warp_id() / 2 * 16 * DOWN, warp_id() % 2 * 16 * ACROSS);
}

// The real k that a lane takes in each quarter of a step. In this order no read of a swizzled tile
// meets a bank twice, in any layout.
INLINE uint lane_k(const uint quarter) {
  const uint lane = lane_id() % 4;
  return (lane ^ quarter / 2) % 2 * 8 + 2 * lane + (quarter ^ lane / 2) % 2;
}

INLINE void multiply_quarter(double sums[DOWN][2 * PAIRS], local const uchar *stage, const uint p,
                             const int2 conjugate) {
  // A multiple of 16 rows moves a fragment by whole lines, and leaves its swizzle alone.
  local const uchar *a = stage + warp_corner().x * LINE_SIZE;
  local const uchar *b = stage + A_SIZE + warp_corner().y / REALS * LINE_SIZE;
  fragment rows[DOWN];
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    rows[i] = load_fragment_at(A_FORM, a + 16 * i * LINE_SIZE, p, conjugate);
  }
  UNROLL
  for (int j = 0; j < ACROSS; j++) {
    const fragment cols = load_fragment_at(B_FORM, b + 16 * j / REALS * LINE_SIZE, p, conjugate);
    UNROLL
    for (int i = 0; i < 2 * DOWN; i++) {
      multiply_block(&sums[i / 2][8 * j + i % 2 * 4], &rows[i / 2], &cols, i % 2);
    }
  }
}

INLINE void multiply_task(double sums[DOWN][2 * PAIRS], const int depth, ring *at,
                          const int2 conjugate) {
  UNROLL
  for (int i = 0; i < DOWN * 2 * PAIRS; i++) sums[i / (2 * PAIRS)][i % (2 * PAIRS)] = 0;
  UNROLL_BY(1)
  for (int left = depth; left > 0; left -= STEP_K, advance(at)) {
    local const uchar *stage = await_stage(*at);
    UNROLL
    for (int i = 0; i < TILE_K / FRAGMENT_K; i++) multiply_quarter(sums, stage, lane_k(i), conjugate);
    sync_warp();
    release_stage(*at);
  }
}
