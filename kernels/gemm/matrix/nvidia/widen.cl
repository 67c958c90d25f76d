// Fragments of 16 bits from 8-bit tiles. Every conversion is exact.

// Takes bytes of x, or with an index of 4 zeros, as the selector's digits say.
INLINE uint permuted(const uint x, const uint selector) {
  uint bytes;
  __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(bytes) : "r"(x), "r"(selector));
  return bytes;
}

// In a fraction, a byte counts on top of a power of two, which a subtraction takes off. bfloat16
// has room for seven bits, so the sign goes into what is subtracted.
INLINE uint widen_integers(const uint pair) {
  const uint spread = permuted(pair, 0x4140);
  uint both;
#if STORES_FLOAT16
  __asm__("sub.f16x2 %0, %1, %2;" : "=r"(both) : "r"(spread ^ 0x64806480), "r"(0x64806480));
#else
  __asm__("fma.rn.bf16x2 %0, %1, %2, %3;"
          : "=r"(both)
          : "r"((spread & 0x00800080) | 0x43004300), "r"(0xbf80bf80),
            "r"((spread & 0x007f007f) | 0x43004300));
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

// The two low bytes of `pair`.
INLINE uint widen_pair(const int dtype, const uint pair) {
  if (dtype == INT8) return widen_integers(pair);
  const uint both = dtype == FLOAT8_E5M2 ? permuted(pair, 0x1404) : e4m3_to_float16(pair);
  if (STORES_FLOAT16) return both;
  return as_uint(from_float16(both)) >> 16 | (as_uint(from_float16(both >> 16)) & 0xffff0000);
}

// As load_fragment(). No instruction deals out bytes as the product wants them, so each lane reads
// its own.
INLINE mma_fragment widen_fragment(const tile_form form, local const uchar *tile, const int corner,
                                   const int row, const int index) {
  const int2 own = (int2)(corner + lane_id() / 4, lane_id() % 4 * 2);
  mma_fragment loaded;
  UNROLL
  for (int i = 0; i < 4; i++) {
    const int2 at = (int2)(row, index * FRAGMENT_K) +
                    8 * (form.is_b ? (int2)(i / 2, i % 2) : (int2)(i % 2, i / 2));
    const uint offset = tile_offset(form, 0, at.x, at.y);
    local const uchar *first = tile_place(tile, tile_offset(form, 0, own.x, own.y), offset);
    local const uchar *second = tile_place(tile, tile_offset(form, 0, own.x, own.y + 1), offset);
    loaded.quarters[i] =
        widen_pair(form.dtype, form.along_k ? *(local const ushort *)first : *first | *second << 8);
  }
  return loaded;
}
