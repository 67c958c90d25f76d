// A chain of divisions would set the pace of a whole solve, but the inverses lie outside the chain.

#include "divide.cl"

INLINE bool is_finite(const number x) {
#if COMPLEX
  return isfinite(x.x) && isfinite(x.y);
#else
  return isfinite(x);
#endif
}

INLINE number inverse_of(const number d) {
#if COMPLEX
  return divide(from_real(1), d);
#else
  return 1 / d;
#endif
}

// x / d: a product, corrected by its remainder. Where it fails it is Inf or NaN, and divide()
// serves.
INLINE number quick_quotient(const number x, const number d, const number inverse) {
  const number guess = multiply_add(x, inverse, 0);
  return multiply_add(multiply_add(-guess, d, x), inverse, guess);
}
