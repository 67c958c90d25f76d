// Division that neither overflows needlessly nor misses an exact quotient.

#include "prelude.cl"

// x / d is scale(factor, x) / denominator. This is Smith's method: it never squares a part of d.
typedef struct {
  number factor;
  real denominator;
} divisor;

INLINE divisor divisor_of(const number d) {
#if COMPLEX
  const bool is_steep = fabs(d.y) > fabs(d.x);
  const real major = is_steep ? d.y : d.x, minor = is_steep ? d.x : d.y;
  const real ratio = minor == 0 ? 0 : minor / major;
  const divisor result = {is_steep ? (number)(ratio, -1) : (number)(1, -ratio),
                          fma(minor, ratio, major)};
#else
  const divisor result = {1, d};
#endif
  return result;
}

INLINE real divide_part(const real x, const real d) {
  const real quotient = x / d;
#if IS_DOUBLE(INPUT)
  return quotient;
#else
  // OpenCL lets a float's quotient be 2.5 ulp out, and its remainder tells by how much.
  const real better = quotient + fma(-quotient, d, x) / d;
  return isfinite(better) ? better : quotient;
#endif
}

INLINE number divide(const number x, const number d) {
#if COMPLEX
  const divisor by = divisor_of(d);
  const number turned = scale(by.factor, x);
  return (number)(divide_part(turned.x, by.denominator), divide_part(turned.y, by.denominator));
#else
  return divide_part(x, d);
#endif
}
