// The reductions of csrc/ops/reduce/reduce.h, for Xdot and DotCpu. Each piece of a vector gives a
// `partial`; those are combined, and the last one becomes the result.

#include "common/prelude.cl"

#define DOT 0
#define SUM 1
#define NORM 2
#define SEARCH 3

// What differs between routines that share a program.
#define CONJUGATE_X 1
#define CONJUGATE_Y 2
#define ABSOLUTE 4
#define LEAST 8
#define NARROW_INDEX 16

typedef struct {
  long n;
  const global input *x, *y;
  long x_stride, y_stride;
  int options;
} operands;

#define REDUCE_ARGUMENTS                                                         \
  const long n, const global input *x, const layout x_at, const global input *y, \
      const layout y_at, const int options, global input *result, const long result_at
#define OPERANDS \
  { n, x + x_at.offset, y + y_at.offset, x_at.row_stride, y_at.row_stride, options }

#if COMPLEX
#define REAL_PART(z) (z).x
#define ADD_PARTS(z) ((z).x + (z).y)
#else
#define REAL_PART(z) (z)
#define ADD_PARTS(z) (z)
#endif

INLINE void store_real(global input *result, const long at, const real value) {
  ((global OUTPUT_PART *)result)[at] = narrow_part(value);
}

#if KIND == DOT || KIND == SUM

typedef number partial;

INLINE partial nothing(void) {
  return 0;
}

INLINE partial combine(const partial a, const partial b) {
  return a + b;
}

INLINE partial reduce_piece(const number *x, const number *y, const int size, const int inside,
                            const long first, const int options) {
  partial sum = 0;
  UNROLL
  for (int i = 0; i < size; i++) {
    const number term = conjugate_if(options & CONJUGATE_X, x[i]);
#if KIND == DOT
    sum = multiply_add(term, conjugate_if(options & CONJUGATE_Y, y[i]), sum);
#else
    sum += options & ABSOLUTE ? fabs(term) : term;
#endif
  }
  return sum;
}

INLINE void finish(const partial sum, const operands of, global input *result, const long at) {
  if (of.options & ABSOLUTE) {
    store_real(result, at, ADD_PARTS(sum));
  } else {
    result[at] = narrow(sum);
  }
}

#elif KIND == NORM

// Blue's three sums of squares, but a whole piece goes to one of them. A piece whose plain sum is
// beyond EDGE or 1 / EDGE is summed again, scaled by FACTOR.
#if IS_DOUBLE(INPUT)
#define EDGE 0x1p600
#define FACTOR 0x1p600
#else
#define EDGE 0x1p80f
#define FACTOR 0x1p85f
#endif

typedef struct {
  real small, medium, large;
} partial;

INLINE partial nothing(void) {
  const partial zeros = {0, 0, 0};
  return zeros;
}

INLINE partial combine(const partial a, const partial b) {
  const partial sums = {a.small + b.small, a.medium + b.medium, a.large + b.large};
  return sums;
}

INLINE real factor_for(const real squares) {
  return squares > EDGE ? 1 / FACTOR : squares < 1 / EDGE ? FACTOR : 1;
}

INLINE partial from_squares(const real squares, const real factor) {
  const partial sums = {factor > 1 ? squares : 0, factor == 1 ? squares : 0,
                        factor < 1 ? squares : 0};
  return sums;
}

INLINE real add_squares(const number *x, const int size, const real factor) {
  number sum = 0;
  UNROLL
  for (int i = 0; i < size; i++) sum = MULTIPLY_ADD(factor * x[i], factor * x[i], sum);
  return ADD_PARTS(sum);
}

INLINE partial reduce_piece(const number *x, const number *y, const int size, const int inside,
                            const long first, const int options) {
  const real squares = add_squares(x, size, 1), factor = factor_for(squares);
  return factor == 1 ? from_squares(squares, 1)
                     : from_squares(add_squares(x, size, factor), factor);
}

// A device's square root may be a few units off, which would show in nrm2([3, 4]).
INLINE real root(const real x) {
  const real rough = sqrt(x);
  return x > 0 && isfinite(x) ? rough + fma(-rough, rough, x) / (2 * rough) : rough;
}

INLINE void finish(const partial sums, const operands of, global input *result, const long at) {
  const real down = 1 / FACTOR;
  const real norm = sums.large != 0    ? root(sums.large + sums.medium * down * down) * FACTOR
                    : sums.medium != 0 ? root(sums.medium + sums.small * down * down)
                                       : root(sums.small) * down;
  store_real(result, at, norm);
}

#else

// The rank of the greatest key, and where its piece starts. Integers compare with no branches.
typedef long2 partial;

INLINE partial nothing(void) {
  return (partial)(LONG_MIN, 0);
}

INLINE real key_of(const number x, const int options) {
  const real value = options & ABSOLUTE ? ADD_PARTS(fabs(x)) : REAL_PART(x);
  return value * (options & LEAST ? -1 : 1);
}

// Ranks are in the order of the keys, with the two zeros equal and a NaN above all.
INLINE long rank_of(const real key) {
#if IS_DOUBLE(INPUT)
  const long size = as_long(fabs(key));
#else
  const int size = as_int(fabs(key));
#endif
  return isnan(key) ? LONG_MAX : key < 0 ? -size : size;
}

INLINE partial combine(const partial a, const partial b) {
  const bool b_wins = (b.x > a.x) | ((b.x == a.x) & (b.y < a.y));
  return (partial)(b_wins ? b.x : a.x, b_wins ? b.y : a.y);
}

INLINE partial reduce_piece(const number *x, const number *y, const int size, const int inside,
                            const long first, const int options) {
  real top = -INFINITY;
  bool has_nan = false;
  UNROLL
  for (int i = 0; i < size; i++) {
    const real key = i < inside ? key_of(x[i], options) : -INFINITY;
    top = fmax(top, key);
    has_nan |= isnan(key);
  }
  return (partial)(rank_of(has_nan ? NAN : top), first);
}

INLINE void finish(const partial best, const operands of, global input *result, const long at) {
  long i = best.y;
  while (i < of.n - 1 && rank_of(key_of(widen(of.x[i * of.x_stride]), of.options)) != best.x) i++;
  if (of.options & NARROW_INDEX) {
    ((global uint *)result)[at] = i;
  } else {
    ((global long *)result)[at] = i;
  }
}

#endif

// The piece of `size` elements from `first` on, which may have gaps or cross the end.
#define MAX_PIECE 8
INLINE partial reduce_loose_piece(const operands of, const long first, const int size) {
  const int inside = min(of.n - first, (long)size);
  number x[MAX_PIECE], y[MAX_PIECE];
  UNROLL
  for (int i = 0; i < size; i++) {
    x[i] = i < inside ? widen(of.x[(first + i) * of.x_stride]) : 0;
    y[i] = i < inside && KIND == DOT ? widen(of.y[(first + i) * of.y_stride]) : 0;
  }
  return reduce_piece(x, y, size, inside, first, of.options);
}
