// What the CPU's two solves share.

#include "common/quotient.cl"
#include "lines/cpu_lines.cl"
#include "lines/lines.cl"

#define SOLVE_ARGUMENTS                                                      \
  LINES_ARGUMENTS, COLUMN_ARGUMENTS(b), global output *x, const layout x_at, \
      global number *workspace, const int pitch, const int is_backward

#if COMPLEX
OUTLINE number divide_carefully(const number x, const number d) {
  return divide(x, d);
}
#endif

// A CPU's own division of reals is exactly rounded, and as quick as any way around it.
INLINE number quotient(const number x, const number d) {
#if COMPLEX
  const number quick = quick_quotient(x, d, prepare_divisor(d));
  return is_finite(quick) ? quick : divide_carefully(x, d);
#else
  return x / d;
#endif
}

INLINE void write_unknowns(global output *x, const layout x_at, const int first, const int end,
                           const global number *found) {
  const result unknowns = {x + x_at.offset, x_at.row_stride, {from_real(1), 0}};
  write_results(&unknowns, first, end, found);
}
