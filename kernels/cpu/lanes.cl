// Working across a vector's lanes, for the kernels that take dot products with a matrix's lines.

#include "cpu/vectors.cl"

INLINE number add_lanes(const vector x) {
#if VECTOR_WIDTH == 16
  const quad four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif VECTOR_WIDTH == 8
  const quad four = x.lo + x.hi;
#elif VECTOR_WIDTH == 4
  const quad four = x;
#else
  const quad four = (quad)(x, 0, 0);
#endif
#if COMPLEX
  return four.lo + four.hi;
#else
  return (four.x + four.z) + (four.y + four.w);
#endif
}

// Each number's real or imaginary part, in both of its places.
INLINE vector spread_part(vector x, const int part) {
#if COMPLEX
  if (part) {
    x.even = x.odd;
  } else {
    x.odd = x.even;
  }
#endif
  return x;
}
