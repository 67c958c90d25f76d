// A chain of divisions would set the pace of a whole solve, but the inverses lie outside the chain.

#include "common/divide.cl"

INLINE bool is_finite(const number x) {
#if COMPLEX
  return isfinite(x.x) && isfinite(x.y);
#else
  return isfinite(x);
#endif
}

// NaN where a device flushes it to zero, so that the quotient fails rather than vanishes.
INLINE real real_inverse(const real d) {
  const real inverse = 1 / d;
  return inverse == 0 ? NAN : inverse;
}

// The divisions that depend on d alone: a real's inverse, or the two of a complex `divisor`.
INLINE number prepare_divisor(const number d) {
#if COMPLEX
  const real ratio = ratio_of(d);
  return (number)(ratio, real_inverse(divisor_with(d, ratio).denominator));
#else
  return real_inverse(d);
#endif
}

INLINE number corrected_product(const number x, const real d, const real inverse) {
  const number guess = x * inverse;
  return fma(fma(-guess, (number)d, x), (number)inverse, guess);
}

// x / d: a product, corrected by its remainder. Where it fails it is Inf or NaN, and divide()
// serves.
INLINE number quick_quotient(const number x, const number d, const number prepared) {
#if COMPLEX
  const divisor by = divisor_with(d, prepared.x);
  return corrected_product(scale(by.factor, x), by.denominator, prepared.y);
#else
  return corrected_product(x, d, prepared);
#endif
}
