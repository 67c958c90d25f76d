// With WIDENS_TILES, one operand has 8 bits. Each of its boxes lands in the first half of a block,
// and one of the fetchers' spare warps widens it there.

#include "gemm/matrix/nvidia/ring.cl"

#if WIDENS_TILES
#if COPIES_CHUNKS
#error "the spare warps would wait for chunks that they have yet to copy"
#endif
#include "gemm/matrix/nvidia/widen.cl"

#define NARROW_FORM (IS_8_BIT(INPUT) ? A_FORM : B_FORM)
#define OWN_CHUNKS (BLOCK_SIZE / 2 / 16 / 32)  // of 16 bytes, four to a line

INLINE uint4 widen_words(const uint2 words) {
  const int dtype = NARROW_FORM.dtype;
  return (uint4)(widen_pair(dtype, words.x, (int2)(0, 1)), widen_pair(dtype, words.x, (int2)(2, 3)),
                 widen_pair(dtype, words.y, (int2)(0, 1)),
                 widen_pair(dtype, words.y, (int2)(2, 3)));
}

INLINE void widen_block(local uchar *block) {
  uint4 chunks[OWN_CHUNKS];
  UNROLL
  for (int i = 0; i < OWN_CHUNKS; i++) chunks[i] = ((local const uint4 *)block)[32 * i + lane_id()];
  sync_warp();
  const uint own = swizzled(lane_id() / 4, lane_id() % 4 * 32, LINE_SIZE);
  UNROLL
  for (int i = 0; i < OWN_CHUNKS; i++) {
    *(local uint4 *)tile_place(block, own, 8 * i * LINE_SIZE) = widen_words(chunks[i].lo);
    *(local uint4 *)tile_place(block, own, 8 * i * LINE_SIZE + 16) = widen_words(chunks[i].hi);
  }
}

// A block of the ring always falls to the same warp, which so misses no phase of its barrier.
INLINE void widen_task(const task mine, ring *at) {
  UNROLL_BY(1)
  for (int left = mine.depth; left > 0; left -= STEP_K, advance(at)) {
    local uchar *tile = at->stages + at->stage * STAGE_SIZE + NARROW_FORM.is_b * A_SIZE;
    const uint first = (spare_warp_id() + at->stage * FINISHERS * (SPARE_WARPS - 1)) % SPARE_WARPS;
    UNROLL_BY(1)
    for (uint block = first; block < FINISHERS; block += SPARE_WARPS) {
      await_barrier(landed_barrier(*at), at->phase);
      widen_block(tile + block * BLOCK_SIZE);
      publish_local_writes();
      arrive(full_barrier(*at));
    }
  }
}
#else
#define widen_task(mine, at)
#endif
