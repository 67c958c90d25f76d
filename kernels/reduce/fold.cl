// The `partial` total of a fold, for reductions and scans.

#include "map/functions.cl"

#if !CARRIES_EXPONENT

typedef number partial;
#define as_partial(x) (x)
#define value_of(total) (total)

INLINE partial combine(const partial a, const partial b) {
  return COMBINE;
}

#else

// Some of a product's factors may overflow or underflow together although all of them do not. So a
// total is fraction * RADIX^exponent, and a fraction lies between 1 / BOUND and BOUND.
typedef struct {
  number fraction;
  int exponent;
} partial;

#if IS_DOUBLE(INPUT)
#define BOUND 0x1p400
#else
#define BOUND 0x1p50f
#endif
#define RADIX (BOUND * BOUND)

INLINE real radix_to(const int sign) {
  return sign > 0 ? RADIX : sign < 0 ? 1 / RADIX : 1;
}

INLINE partial normalised(const number x, const int exponent) {
  const real size = add_parts(fabs(x));
  const int excess = (size > BOUND) - (size < 1 / BOUND);
  return (partial){x * radix_to(-excess), exponent + excess};
}

#define as_partial(x) normalised(x, 0)

// An exponent of two is out of range already.
INLINE number value_of(const partial total) {
  return total.fraction * radix_to(total.exponent) * radix_to(total.exponent / 2);
}

INLINE partial combine(const partial a, const partial b) {
  return normalised(times(a.fraction, b.fraction), a.exponent + b.exponent);
}

#endif

INLINE partial nothing(void) {
  return as_partial(IDENTITY);
}
