// Conversions between float and IEEE half precision, which the H routines take. It needs no
// library.
#ifndef CLBLAST_HALF_H_
#define CLBLAST_HALF_H_

#include <stdint.h>
#include <string.h>

typedef unsigned short half;  // the same as cl_half

// Rounds to the nearest half, and between two to the even one.
static inline half FloatToHalf(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const uint32_t sign = bits >> 16 & 0x8000;
  const uint32_t size = bits & 0x7fffffff;
  const uint32_t exponent = size >> 23;
  if (size > 0x7f800000) return (half)(sign | 0x7e00);  // NaN
  if (exponent > 127 + 15) return (half)(sign | 0x7c00);
  if (exponent < 127 - 25) return (half)sign;

  // A subnormal result drops more of the significand. Rounding up may carry into the exponent.
  const uint32_t least_normal = 127 - 14;
  const uint32_t dropped = 13 + (exponent < least_normal ? least_normal - exponent : 0);
  const uint32_t significand = (size & 0x7fffff) | 0x800000;
  const uint32_t bias = (1U << (dropped - 1)) - 1 + (significand >> dropped & 1);
  const uint32_t scale = exponent > least_normal ? (exponent - least_normal) << 10 : 0;
  return (half)(sign | (scale + ((significand + bias) >> dropped)));
}

// Exact.
static inline float HalfToFloat(half value) {
  const uint32_t exponent = value >> 10 & 0x1fU;
  const uint32_t fraction = value & 0x3ffU;
  const uint32_t bits = (exponent == 0x1f ? 0xff : exponent + 127 - 15) << 23 | fraction << 13;
  float size = (float)fraction / 16777216;  // right if it is subnormal
  if (exponent > 0) memcpy(&size, &bits, sizeof size);
  return value & 0x8000 ? -size : size;
}

#endif
