// What copying and transposing share.

#include "common/vectors.cl"

INLINE output convert(const input x, const number alpha, const bool conjugate) {
#if INPUT == OUTPUT
  if (equals(alpha, 1) && !conjugate) return x;  // the very bits, and no 16-bit conversions
#endif
  return narrow(scale(alpha, conjugate_if(conjugate, widen(x))));
}
