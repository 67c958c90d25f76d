// Substitution by one work-item, in a lower triangle of side CORNER_SIDE. That lies in local memory
// by columns, which are CORNER_PITCH apart.

#include "common/quotient.cl"

typedef struct {
  local const number *factors;
  local const number *diagonal;
  int diagonal_step;
  local const number *prepared;  // the diagonal, through prepare_divisor()
} corner;

// False if it meets Inf or NaN, which spoils x up to its last unknown.
INLINE bool substitute_quickly(number x[CORNER_SIDE], const corner t) {
  UNROLL_ON_GPU
  for (int j = 0; j < CORNER_SIDE; j++) {
    x[j] = quick_quotient(x[j], t.diagonal[j * t.diagonal_step], t.prepared[j]);
    UNROLL_ON_GPU
    for (int i = 0; i < CORNER_SIDE; i++) {
      if (i > j) x[i] = multiply_add(-t.factors[j * CORNER_PITCH + i], x[j], x[i]);
    }
  }
  return is_finite(x[CORNER_SIDE - 1]);
}

// Finds `count` unknowns, `step` apart. Only `reach` diagonals below the main one take part.
INLINE void substitute_carefully(local number *x, const int step, const int count, const corner t,
                                 const int reach, const bool is_unit) {
  UNROLL_BY(1)
  for (int i = 0; i < count; i++) {
    number value = x[i * step];
    UNROLL_BY(1)
    for (int j = max(0, i - reach); j < i; j++) {
      value = multiply_add(-t.factors[j * CORNER_PITCH + i], x[j * step], value);
    }
    x[i * step] = is_unit ? value : divide(value, t.diagonal[i * t.diagonal_step]);
  }
}
