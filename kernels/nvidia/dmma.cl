// The float64 product from the ring. No barrier binds the warps, so one multiplies while another
// waits for its fragments.

#define WARPS_M (WARPS / 2)
#define WARPS_N 2

#include "nvidia/warp_tile.cl"

INLINE void multiply_task(double sums[DOWN][2 * PAIRS], const int depth, ring *at) {
  UNROLL
  for (int i = 0; i < DOWN * 2 * PAIRS; i++) sums[i / (2 * PAIRS)][i % (2 * PAIRS)] = 0;
  UNROLL_BY(1)
  for (int left = depth; left > 0; left -= STEP_K, advance(at)) {
    local const uchar *stage = await_stage(*at);
    UNROLL
    for (int i = 0; i < FRAGMENTS; i++) {
      fragments loaded;
      load_fragments(&loaded, stage, i);
      multiply_fragments(sums, &loaded);
    }
    sync_warp();
    release_stage(*at);
  }
}
