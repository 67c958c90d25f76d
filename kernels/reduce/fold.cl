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
// total is fraction * RADIX^exponent.
typedef struct {
  number fraction;
  int exponent;
} partial;

#define as_partial(x) ((partial){x, 0})

#if IS_DOUBLE(INPUT)
#define ROOT 0x1p400
#else
#define ROOT 0x1p50f
#endif
#define RADIX (ROOT * ROOT)

// Whether a product of this size has certainly lost nothing.
#define IS_IN_RANGE(size) ((size) >= 1 / RADIX && (size) <= RADIX)

INLINE real radix_to(const int sign) {
  return sign > 0 ? RADIX : sign < 0 ? 1 / RADIX : 1;
}

// With a fraction between 1 / ROOT and ROOT, unless it is zero or not finite.
INLINE partial normalised(const partial a) {
  const real size = add_parts(fabs(a.fraction));
  const int excess = (size > ROOT) - (size < 1 / ROOT);
  return (partial){a.fraction * radix_to(-excess), a.exponent + excess};
}

INLINE partial plain_product(const partial a, const partial b) {
  return (partial){times(a.fraction, b.fraction), a.exponent + b.exponent};
}

INLINE partial careful_product(const partial a, const partial b) {
  return plain_product(normalised(a), normalised(b));
}

INLINE partial combine(const partial a, const partial b) {
  const partial product = plain_product(a, b);
  return IS_IN_RANGE(add_parts(fabs(product.fraction))) ? product : careful_product(a, b);
}

INLINE number value_of(partial total) {
  if (total.exponent == 0) return total.fraction;
  total = normalised(total);  // now an exponent of two is out of range already
  return total.fraction * radix_to(total.exponent) * radix_to(total.exponent / 2);
}

#endif

INLINE partial nothing(void) {
  return as_partial(IDENTITY);
}
