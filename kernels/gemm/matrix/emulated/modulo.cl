// Residues without a division: a long integer's bytes are weighed and summed, and that short sum is
// reduced in floats.

#include "common/prelude.cl"

INLINE uint add_byte_products(uint sum, const uint x, const uint y) {
#if STAND_IN || !NVIDIA_SM
  const uint4 products = convert_uint4(as_uchar4(x)) * convert_uint4(as_uchar4(y));
  return sum + products.x + products.y + products.z + products.w;
#else
  __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));
  return sum;
#endif
}

// For x under 2^20. The inverse is a little too large, by less than any quotient could show.
INLINE uint modulo(const uint x, const uint modulus) {
  const float inverse = (1 + 0x1p-21f) / modulus;
#if STAND_IN || !NVIDIA_SM
  return x - mul24((uint)(x * inverse), modulus);
#else
  // Read as floats, small integers are subnormal. That spares the integer units, which are busy.
  float quotient, rest;
  __asm__("mul.rz.f32 %0, %1, %2;" : "=f"(quotient) : "f"(as_float(x)), "f"(inverse));
  __asm__("fma.rn.f32 %0, %1, %2, %3;"
          : "=f"(rest)
          : "f"(quotient), "f"(-(float)modulus), "f"(as_float(x)));
  return as_uint(rest);
#endif
}

// The low bytes of four words.
INLINE uint join_bytes(const uint *x) {
  return as_uint((uchar4)((uchar)x[0], (uchar)x[1], (uchar)x[2], (uchar)x[3]));
}
