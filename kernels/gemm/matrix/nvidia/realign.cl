// Reading 16 bytes from any even address, which cp.async cannot.

#include "common/prelude.cl"

// The aligned blocks that hold the bytes, and where in them the bytes start.
typedef struct {
  uint4 low, high;
  uint shift;
} straddle;

// Touches only blocks that hold some of the first `inside` bytes, or else `harmless`.
INLINE straddle read_straddle(global const void *from, const int inside,
                              global const void *harmless) {
  const size_t address = (size_t)(inside > 0 ? from : harmless);
  const uint shift = address % 16;
  global const uint4 *blocks = (global const uint4 *)(address - shift);
  const straddle read = {blocks[0], blocks[shift + inside > 16], shift};
  return read;
}

// All but the first `inside` bytes become zero.
INLINE uint4 realigned(const straddle x, const int inside) {
  uint words[8] = {x.low.x, x.low.y, x.low.z, x.low.w, x.high.x, x.high.y, x.high.z, x.high.w};
  // Masks, because the compiler turns a choice between two words into an index, and so into memory.
  const uint by_two = -(x.shift >> 3 & 1), by_one = -(x.shift >> 2 & 1);
  UNROLL
  for (int i = 0; i < 6; i++) words[i] = bitselect(words[i], words[i + 2], by_two);
  UNROLL
  for (int i = 0; i < 5; i++) words[i] = bitselect(words[i], words[i + 1], by_one);
  UNROLL
  for (int i = 0; i < 4; i++) {
    const uint word = upsample(words[i + 1], words[i]) >> (x.shift & 2) * 8;
    words[i] = inside >= 4 * i + 4 ? word : inside > 4 * i ? word & 0xffff : 0;
  }
  return (uint4)(words[0], words[1], words[2], words[3]);
}
