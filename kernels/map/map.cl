// The element-wise formulas of csrc/ops/map/map.h, for Xaxpy and AxpyCpu. Its a, b and c are x, w
// and y here.

#include "common/prelude.cl"

#define ADD 0
#define SCALE 1
#define COPY 2
#define MULTIPLY 3
#define SWAP 4
#define ROTATE 5

#define READS_X (FORMULA != SCALE)
#define READS_W (FORMULA == MULTIPLY)
#define READS_Y(f) (FORMULA != COPY && (FORMULA != MULTIPLY || !equals((f).y_to_y, 0)))
#define WRITES_X (FORMULA == SWAP || FORMULA == ROTATE)
// Moving 16-bit data needs no conversion, which would change the bits of a NaN.
#define KEEPS_BITS ((FORMULA == COPY || FORMULA == SWAP) && IS_16_BIT(INPUT))

#define COMMON_ARGUMENTS                                                                 \
  const long n, const number alpha, global input *x, const layout x_at, global input *y, \
      const layout y_at, const int conjugates
#if FORMULA == MULTIPLY || FORMULA == ROTATE
#define MAP_ARGUMENTS \
  COMMON_ARGUMENTS, const number beta, global input *w, const layout w_at, const int has_w
#define UNUSED_ARGUMENTS
#else
// Each argument costs the host time, so the simple formulas go without these.
#ifdef READS_ALPHA
#define MAP_ARGUMENTS COMMON_ARGUMENTS, const global number *factor, const layout factor_at
#else
#define MAP_ARGUMENTS COMMON_ARGUMENTS
#endif
#define UNUSED_ARGUMENTS     \
  const number beta = alpha; \
  global input *w = x;       \
  const layout w_at = x_at;  \
  const int has_w = false
#endif

#ifdef READS_ALPHA
#define ALPHA conjugate_if(conjugates & 2, factor[factor_at.offset])
#else
#define ALPHA alpha
#endif

typedef struct {
  number x_to_x, y_to_x, x_to_y, y_to_y;
  bool conjugate_x, conjugate_w, conjugate_y;
  bool is_identity;
} formula;

// rotm's flag says which entries are implied, and those are not read.
INLINE void read_rotation(formula *f, const global real *param, const long stride) {
  const real flag = param[0];
  f->is_identity = flag == -2;
  f->x_to_x = from_real(flag == 0 ? 1 : param[stride]);
  f->x_to_y = from_real(flag > 0 ? -1 : param[2 * stride]);
  f->y_to_x = from_real(flag > 0 ? 1 : param[3 * stride]);
  f->y_to_y = from_real(flag == 0 ? 1 : param[4 * stride]);
}

INLINE formula make_formula(const number alpha, const number beta, const int conjugates,
                            const global input *w, const layout w_at, const bool has_w) {
  formula f = {alpha, beta, alpha, beta, conjugates & 1, conjugates & 2, conjugates & 4, false};
#if FORMULA == ADD && defined(READS_ALPHA)
  f.is_identity = equals(alpha, 0);
#elif FORMULA == SCALE
  f.y_to_y = alpha;
#elif FORMULA == ROTATE
  f.x_to_y = -conjugate_if(true, beta);
  f.y_to_y = alpha;
  if (has_w) read_rotation(&f, (const global real *)w + w_at.offset, w_at.row_stride);
#endif
  return f;
}

// These serve numbers and a CPU's vectors alike, given the functions on their type.
#if FORMULA == ADD
#define NEW_Y(f, scale, times, x, w, y) (scale((f).x_to_y, x) + (y))
#elif FORMULA == SCALE
#define NEW_Y(f, scale, times, x, w, y) scale((f).y_to_y, y)
#elif FORMULA == MULTIPLY
#define NEW_Y(f, scale, times, x, w, y)                               \
  (READS_Y(f) ? scale((f).x_to_y, times(x, w)) + scale((f).y_to_y, y) \
              : scale((f).x_to_y, times(x, w)))
#elif FORMULA == ROTATE
#define NEW_Y(f, scale, times, x, w, y) (scale((f).x_to_y, x) + scale((f).y_to_y, y))
#else
#define NEW_Y(f, scale, times, x, w, y) (x)
#endif

#if FORMULA == ROTATE
#define NEW_X(f, scale, x, y) (scale((f).x_to_x, x) + scale((f).y_to_x, y))
#else
#define NEW_X(f, scale, x, y) (y)
#endif

// Updates one element of x and of y.
INLINE void apply(const formula f, input *x, const input w, input *y) {
#if KEEPS_BITS
  const input old_x = *x;
  *x = *y;
  *y = old_x;
#else
  const number old_x = conjugate_if(f.conjugate_x, widen(*x));
  const number old_w = conjugate_if(f.conjugate_w, widen(w));
  const number old_y = conjugate_if(f.conjugate_y, widen(*y));
  *x = narrow(conjugate_if(f.conjugate_x, NEW_X(f, scale, old_x, old_y)));
  *y = narrow(conjugate_if(f.conjugate_y, NEW_Y(f, scale, scale, old_x, old_w, old_y)));
#endif
}

INLINE void map_element(const formula f, global input *x, const global input *w, global input *y) {
  input new_x = READS_X ? *x : 0, new_y = READS_Y(f) ? *y : 0;
  apply(f, &new_x, READS_W ? *w : 0, &new_y);
  if (WRITES_X) *x = new_x;
  *y = new_y;
}
