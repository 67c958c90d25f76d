// Images in bulk copies, where a window has one place for each pixel, and a step stays within one
// tap. All images then form one matrix with a row for each pixel, and a tap's tile is the task's
// own rows, shifted. Rows that should lie in the padding come from a neighbouring line or image.
// The fetchers' spare warps clear those between the stage's landing and its use.

#include "gemm/matrix/nvidia/ring.cl"

#define OWN_LINES ((IMAGES_ARE_B ? TILE_N : TILE_M) / 32)

INLINE void clear_line(local uchar *tile, const int line) {
  UNROLL
  for (int byte = 0; byte < LINE_SIZE; byte += 16) {
    *(local uint4 *)(tile + swizzled(line, byte, LINE_SIZE)) = 0;
  }
}

// A warp takes longer over a stage than its product does, so each has stages of its own.
INLINE void clear_padding(const task mine, ring *at, const convolution conv) {
  const window w = conv.window;
  const uint first = (IMAGES_ARE_B ? mine.col : mine.row) + lane_id();
  uint pixels[OWN_LINES];  // as two halves, to spare registers
  UNROLL
  for (int i = 0; i < OWN_LINES; i++) {
    const int2 pixel = unravel((first + 32 * i) % area(w.places), w.places);
    pixels[i] = pixel.y << 16 | pixel.x;
    PTX("" : "+r"(pixels[i]));  // or the compiler keeps both halves
  }
  window_term term = find_term(&conv, mine.first_k);
  UNROLL_BY(1)
  for (int left = mine.depth; left > 0; left -= STEP_K, advance(at)) {
    const int2 reach = reach_of(w, term.tap);
    advance_term(&conv, &term, 0, STEP_K);
    if (at->stage % SPARE_WARPS != spare_warp_id()) continue;
    local uchar *tile = at->stages + at->stage * STAGE_SIZE + (IMAGES_ARE_B ? A_SIZE : 0);
    uint outside = 0;
    UNROLL
    for (int i = 0; i < OWN_LINES; i++) {
      outside |= !is_inside((int2)(pixels[i] & 0xffff, pixels[i] >> 16) + reach, w.image) << i;
    }
    await_barrier(landed_barrier(*at), at->phase);
    UNROLL_BY(1)
    for (; outside; outside &= outside - 1) {
      clear_line(tile, lane_id() + 32 * popcount(~outside & (outside - 1)));
    }
    publish_local_writes();
    arrive(full_barrier(*at));
  }
}
