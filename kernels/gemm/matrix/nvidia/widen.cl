// Pairs of 16 bits from bytes. Every conversion is exact.

#include "gemm/matrix/packed.cl"

// Takes bytes of x, or with an index of 4 the lowest of y, as the selector's digits say.
INLINE uint permuted(const uint x, const uint y, const uint selector) {
  uint bytes;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(x), "r"(y), "r"(selector));
  return bytes;
}

// In a fraction, a byte counts on top of a power of two, which a subtraction takes off. bfloat16
// has room for seven bits, so the sign goes into what is subtracted.
INLINE uint widen_integers(const uint word, const int2 bytes) {
  const uint selector = 0x4040 | bytes.y << 8 | bytes.x;
  uint both;
#if STORES_FLOAT16
  __asm__("sub.f16x2 %0, %1, %2;"
          : "=r"(both)
          : "r"(permuted(word ^ 0x80808080, 0x64, selector)), "r"(0x64806480));
#else
  __asm__("fma.rn.bf16x2 %0, %1, %2, %3;"
          : "=r"(both)
          : "r"(permuted(word & 0x80808080, 0x43, selector)), "r"(0xbf80bf80),
            "r"(permuted(word & 0x7f7f7f7f, 0x43, selector)));
#endif
  return both;
}

INLINE uint e4m3_to_float16(const ushort pair) {
  uint both;
#if NVIDIA_SM >= 89
  __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(both) : "h"(pair));
#else
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;"
          : "=r"(both)
          : "f"(from_e4m3(pair >> 8)), "f"(from_e4m3(pair)));
#endif
  return both;
}

// These two bytes of the word.
INLINE uint widen_pair(const int dtype, const uint word, const int2 bytes) {
  if (dtype == INT8) return widen_integers(word, bytes);
  const uint both =
      dtype == FLOAT8_E5M2
          ? permuted(word, 0, 0x0404 | bytes.y << 12 | bytes.x << 4)
          : e4m3_to_float16(bytes.y == 1 ? word : permuted(word, 0, bytes.y << 4 | bytes.x));
  if (STORES_FLOAT16) return both;
  return as_uint(from_float16(both)) >> 16 | (as_uint(from_float16(both >> 16)) & 0xffff0000);
}
