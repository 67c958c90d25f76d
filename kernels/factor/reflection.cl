// Householder's reflection of one column, with LAPACK's signs.

#include "factor/common.cl"

// 1 - tau v v^H, where v is 1 and then `gain` times the column. Its adjoint leaves only beta.
typedef struct {
  number tau, gain;
  real beta;
} reflection;

INLINE reflection reflection_for(const number alpha, const real squares_below) {
  const real re = real_part(alpha);
  const bool is_needed = squares_below != 0 || imaginary_part(alpha) != 0;
  const real length = sqrt(real_part(times(conjugate(alpha), alpha)) + squares_below);
  const real beta = is_needed ? -copysign(length, re) : re;
  const number step = alpha - from_real(beta);
  const reflection found = {is_needed ? divide(-step, from_real(beta)) : 0,
                            is_needed ? divide(from_real(1), step) : 0, beta};
  return found;
}
