// The multipliers of an LU step, for kernels that divide many elements by one pivot.

#include "common/quotient.cl"
#include "common/squares.cl"
#include "factor/common.cl"

typedef struct {
  real factor;
  number scaled, prepared;
} pivot_divisor;

// Both sides are scaled, so that the pivot's inverse is in range. Zeros are left as they are.
INLINE pivot_divisor divisor_for(const number pivot) {
  const real size = magnitude(pivot), factor = isinf(size) ? 0 : factor_for(size);
  const number scaled = size == 0 || isinf(size) ? from_real(1) : factor * pivot;
  const pivot_divisor by = {factor, scaled, prepare_divisor(scaled)};
  return by;
}

INLINE number multiplier(const number x, const pivot_divisor by) {
  return quick_quotient(by.factor * x, by.scaled, by.prepared);
}
