// A row of csrc/ops/reduce/reductions.h, for Xdot and DotCpu. Each piece of a line gives a
// `partial`; those are combined, and the last one becomes a result.

#include "map/functions.cl"
#include "map/loops.cl"

#define FOLD 0
#define INNER 1
#define NORM 2
#define SEARCH 3

#define MAX_PIECE 8

#ifdef NARROW_INDEX
typedef uint result;
#else
typedef output result;
#endif

// Each result has `parts` partial results.
#define REDUCE_ARGUMENTS                                                              \
  LINE_ARGUMENTS, LOOPS_ARGUMENT(reduced) LOOPS_ARGUMENT(kept) const global input *x, \
      const global input *y, global result *z, global partial *partials, const int parts

typedef struct {
  long n;
  const global input *x, *y;
  global result *z;
  long x_stride, y_stride;
  int conjugates;
} line;

#define LINE_AT(at) moved((line){n, x, y, z, steps.x, steps.y, conjugates}, at)

// As a mean does beside its terms. A program with loops still reads such a line in vectors.
#define REPEATS_Y(of) (ARITY == 2 && !FLAT && (of).y_stride == 0)

INLINE line moved(line of, const distances by) {
  of.x += by.x, of.y += by.y, of.z += by.z;
  return of;
}

INLINE number evaluate(const line of, const number a, number x, number y) {
  x = conjugate_if(IS_CONJUGATED(of, X), x);
  y = conjugate_if(IS_CONJUGATED(of, Y), y);
  return STEP;
}

INLINE number combine_numbers(const number a, const number b) {
  return COMBINE;
}

#if METHOD == FOLD || METHOD == INNER

#include "reduce/fold.cl"

INLINE partial take(const line of, const partial total, const number x, const number y) {
#if CARRIES_EXPONENT
  return combine(total, as_partial(evaluate(of, IDENTITY, x, y)));
#else
  return evaluate(of, total, x, y);
#endif
}

// Of `size` elements from `first` on, of which only so many are `inside` the line.
INLINE partial reduce_piece(const line of, const number *x, const number *y, const int size,
                            const int inside, const long first) {
  partial total = nothing();
  UNROLL
  for (int i = 0; i < size; i++) total = i < inside ? take(of, total, x[i], y[i]) : total;
  return total;
}

INLINE void finish(const line of, const partial total, const long count) {
  const number a = value_of(total);
  *of.z = narrow(conjugate_if(IS_CONJUGATED(of, Z), RESULT));
}

#elif METHOD == NORM

// Blue's three sums of squares, but a whole piece goes to one of them.
#include "common/squares.cl"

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

INLINE partial from_squares(const real squares, const real factor) {
  const partial sums = {factor > 1 ? squares : 0, factor == 1 ? squares : 0,
                        factor < 1 ? squares : 0};
  return sums;
}

INLINE real add_squares(const number *x, const int size, const real factor) {
  number sum = 0;
  UNROLL
  for (int i = 0; i < size; i++) sum = MULTIPLY_ADD(factor * x[i], factor * x[i], sum);
  return add_parts(sum);
}

INLINE partial reduce_piece(const line of, const number *x, const number *y, const int size,
                            const int inside, const long first) {
  number terms[MAX_PIECE];
  UNROLL
  for (int i = 0; i < size; i++) terms[i] = i < inside ? evaluate(of, 0, x[i], y[i]) : 0;
  const real squares = add_squares(terms, size, 1), factor = factor_for(squares);
  return factor == 1 ? from_squares(squares, 1)
                     : from_squares(add_squares(terms, size, factor), factor);
}

INLINE real root(const real x) {
  return CORRECTED_SQRT(x);
}

INLINE void finish(const line of, const partial sums, const long count) {
  const real down = 1 / FACTOR;
  const real norm = sums.large != 0    ? root(sums.large + sums.medium * down * down) * FACTOR
                    : sums.medium != 0 ? root(sums.medium + sums.small * down * down)
                                       : root(sums.small) * down;
  *of.z = narrow(from_real(norm));
}

#else

// The rank of the greatest key, and where its piece starts. Integers compare with no branches.
typedef long2 partial;

INLINE partial nothing(void) {
  return (partial)(LONG_MIN, 0);
}

#if IS_DOUBLE(INPUT)
#define BITS long
#else
#define BITS int
#endif

// Ranks are in the order of the keys, with the two zeros equal and a NaN above all.
INLINE long rank_of(const real key) {
#if IS_INTEGER(INPUT)
  return INPUT == UINT64 ? key ^ LONG_MIN : key;
#else
  const long size = JOIN(as_, BITS)(fabs(key));
  return isnan(key) ? LONG_MAX : key < 0 ? -size : size;
#endif
}

INLINE partial combine(const partial a, const partial b) {
  const bool b_wins = (b.x > a.x) | ((b.x == a.x) & (b.y < a.y));
  return (partial)(b_wins ? b.x : a.x, b_wins ? b.y : a.y);
}

INLINE partial reduce_piece(const line of, const number *x, const number *y, const int size,
                            const int inside, const long first) {
  real top = LOWEST;
  UNROLL
  for (int i = 0; i < size; i++) {
    const real key = i < inside ? real_part(evaluate(of, 0, x[i], y[i])) : LOWEST;
    top = MAXIMUM(top, key);
  }
  return (partial)(rank_of(top), first);
}

INLINE long rank_at(const line of, const long i) {
  const number y = ARITY == 2 ? widen(of.y[i * of.y_stride]) : 0;
  return rank_of(real_part(evaluate(of, 0, widen(of.x[i * of.x_stride]), y)));
}

INLINE void finish(const line of, const partial best, const long count) {
  long i = best.y;
  while (i < of.n - 1 && rank_at(of, i) != best.x) i++;
  *of.z = i;
}

#endif

// The piece of `size` elements from `first` on, which may have gaps or cross the end.
INLINE partial reduce_loose_piece(const line of, const long first, const int size) {
  const int inside = min(of.n - first, (long)size);
  number x[MAX_PIECE], y[MAX_PIECE];
  UNROLL
  for (int i = 0; i < size; i++) {
    x[i] = i < inside ? widen(of.x[(first + i) * of.x_stride]) : 0;
    y[i] = i < inside && ARITY == 2 ? widen(of.y[(first + i) * of.y_stride]) : 0;
  }
  return reduce_piece(of, x, y, size, inside, first);
}
