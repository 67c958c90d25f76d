// A real's key is the word that holds its exponent, without the sign. Keys rise with magnitudes.

#include "common/prelude.cl"

#if IS_DOUBLE(INPUT)
#define FRACTION_BITS 20
#define BIAS 1023
#else
#define FRACTION_BITS 23
#define BIAS 127
#endif
#define INFINITE_KEY ((2 * BIAS + 1) << FRACTION_BITS)

INLINE int key_of(const real x) {
#if IS_DOUBLE(INPUT)
  return (int)(as_long(x) >> 32 & INT_MAX) | ((int)as_long(x) != 0);
#else
  return as_int(x) & INT_MAX;
#endif
}

INLINE int exponent_of(const int key) {
  return (key >> FRACTION_BITS) - BIAS;
}
