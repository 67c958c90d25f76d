// Division that neither overflows needlessly nor misses an exact quotient.

#include "common/prelude.cl"

// x / d is scale(factor, x) / denominator. This is Smith's method: it never squares a part of d.
typedef struct {
  number factor;
  real denominator;
} divisor;

#if COMPLEX
INLINE bool is_steep(const number d) {
  return fabs(d.y) > fabs(d.x);
}

// Of the smaller part to the larger.
INLINE real ratio_of(const number d) {
  const number parts = is_steep(d) ? d : d.yx;
  return parts.x == 0 ? 0 : parts.x / parts.y;
}

// Each sum of two parts is halved, where it could overflow although the quotient would not.
INLINE divisor divisor_with(const number d, const real ratio) {
  const number parts = is_steep(d) ? d : d.yx;
  const real share = ratio != 0 && fabs(parts.y) > 0.5f ? 0.5f : 1;
  const divisor result = {share * (is_steep(d) ? (number)(ratio, -1) : (number)(1, -ratio)),
                          MULTIPLY_ADD(parts.x, share * ratio, share * parts.y)};
  return result;
}
#endif

INLINE divisor divisor_of(const number d) {
#if COMPLEX
  return divisor_with(d, ratio_of(d));
#else
  const divisor result = {1, d};
  return result;
#endif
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
