// From here on, these functions of the expressions are on a CPU's vectors. A real that is made from
// a complex number goes in both of its parts.

#include "common/cpu_vectors.cl"
#include "map/functions.cl"

typedef union {
  vector all;
  number at[LANES];
} lanes;

#if !IS_INTEGER(INPUT)
// As quotient(). A compiler vectorises only some of that by itself.
INLINE vector divide_vectors(const vector x, const vector y) {
#if COMPLEX
  lanes each = {x}, by = {y};
  UNROLL
  for (int i = 0; i < LANES; i++) each.at[i] = quotient(each.at[i], by.at[i]);
  return each.all;
#else
  const vector rough = x / y, better = rough + fma(-rough, y, x) / y;
  return IS_DOUBLE(INPUT) ? rough : copysign(isfinite(better) ? better : rough, rough);
#endif
}
#endif

// PoCL 3.1 is wrong in the lanes near zero if another needs the long argument reduction.
#undef CIRCULAR
#define IS_NEAR (fabs(x) < 4096)
#define CIRCULAR(f) (all(IS_NEAR) ? f(x) : IS_NEAR ? f(IS_NEAR ? x : 0) : f(x))

#define quotient divide_vectors
#undef times
#define times multiply_vectors
#define scale scale_vector

#if COMPLEX
INLINE vector real_parts(vector x) {
  x.odd = x.even;
  return x;
}

INLINE vector multiply_vectors(const vector a, const vector b) {
  const vector re = real_parts(a), im = real_parts(swap_parts(a));
  return im == 0 ? re * b : re * b + im * times_i(b);
}

#undef real_part
#undef add_parts
#define real_part real_parts
#define add_parts(x) ((x) + swap_parts(x))
#else
#define multiply_vectors(a, b) ((a) * (b))
#define multiply_add MULTIPLY_ADD
#endif
