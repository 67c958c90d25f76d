// Jacobi's rotation of two neighbouring columns, which also swaps them.

#include "factor/common.cl"

typedef struct {
  real cosine;
  number sine;
} rotation;

// For columns that have no neighbour in a step. It undoes the swap, and negates the second.
#define STAYING ((rotation){0, from_real(1)})

// A pair's rotation, and its diagonal afterwards, which is known more exactly than by rotating.
typedef struct {
  rotation by;
  real first, second;
  bool rotates;  // false if the coupling is already lost beside the diagonal
} plan;

INLINE plan plan_for(const real a, const real d, const number coupling) {
  const real size = modulus(coupling), slope = (d - a) / (2 * size);
  const bool rotates = size > LIMIT(EPSILON) * sqrt(fabs(a)) * sqrt(fabs(d)) + LIMIT(MIN);
  const real tangent = rotates ? copysign(1 / (fabs(slope) + sqrt(1 + slope * slope)), slope) : 0;
  const real cosine = rotates ? rsqrt(1 + tangent * tangent) : 1;
  const number phase =
      COMPLEX ? coupling / size : from_real(copysign((real)1, real_part(coupling)));
  const rotation by = {cosine, rotates ? tangent * cosine * phase : 0};
  return (plan){by, d + tangent * size, a - tangent * size, rotates};
}

INLINE void rotate_and_swap(number *first, number *second, const rotation by) {
  const number x = *first, y = *second;
  *first = multiply_add(conjugate(by.sine), x, by.cosine * y);
  *second = multiply_add(-by.sine, y, by.cosine * x);
}

// The four elements where the rows of one pair meet the columns of another.
typedef struct {
  number x[2][2];
} pair_block;

INLINE pair_block rotated(pair_block b, rotation down, const rotation across) {
  down.sine = conjugate(down.sine);
  UNROLL
  for (int k = 0; k < 2; k++) rotate_and_swap(&b.x[k][0], &b.x[k][1], across);
  UNROLL
  for (int k = 0; k < 2; k++) rotate_and_swap(&b.x[0][k], &b.x[1][k], down);
  return b;
}
