// Working across a vector's lanes, for the kernels that take dot products with a matrix's lines.

#include "common/cpu_vectors.cl"

INLINE number add_lanes(const vector x) {
#if VECTOR_WIDTH == 16
  const real4 four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif VECTOR_WIDTH == 8
  const real4 four = x.lo + x.hi;
#elif VECTOR_WIDTH == 4
  const real4 four = x;
#else
  const real4 four = (real4)(x, 0, 0);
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
