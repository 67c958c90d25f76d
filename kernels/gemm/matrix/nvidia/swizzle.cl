// How NVIDIA's products lay out local memory.

#include "gemm/matrix/nvidia/warp.cl"
#include "gemm/matrix/product.cl"

#define LINE_SIZE BANKS_SIZE

// Where a byte of a line of `size` bytes lies. The size is a power of two.
INLINE uint swizzled(const uint line, const uint byte, const uint size) {
  const uint turn = size < LINE_SIZE ? line * size / LINE_SIZE % (size / 16) : line % 8;
  return line * size + (byte ^ turn * 16);
}
