// c = alpha a b was computed with zeros beside the triangle a, which turn an Inf or a NaN of b into
// NaN in rows that do not depend on it. This computes the NaNs of c again, without the zeros.
//
// A work-item takes CHUNK rows of one column. The row with the most terms depends on all of b's
// column, so if it is finite there is nothing to do.

#include "common/prelude.cl"

#if COMPLEX
#define HOLDS_NAN(x) any(isnan(x))
#define IS_ALL_NAN(x) all(isnan(x))
#define IS_FINITE(x) all(isfinite(x))
#else
#define HOLDS_NAN isnan
#define IS_ALL_NAN isnan
#define IS_FINITE isfinite
#endif

KERNEL(GROUP_SIZE)
recompute_nans(const int m, const int n, const number alpha, const global input *a,
               const layout a_at, const int conjugate_a, const int is_lower,
               const int unit_diagonal, const global input *b, const layout b_at,
               const int conjugate_b, global output *c, const layout c_at) {
  const uint across = CEIL_DIV(n, GROUP_SIZE), group = get_group_id(0);
  const int col = group % across * GROUP_SIZE + get_local_id(0);
  const int first = group / across * CHUNK, last = MIN(first + CHUNK, m) - 1;
  const int fullest = is_lower ? m - 1 : 0;
  if (col >= n || IS_FINITE(widen(c[position(c_at, 0, fullest, col)]))) return;

  for (int row = first; row <= last; row++) {
    global output *result = c + position(c_at, 0, row, col);
    if (!HOLDS_NAN(widen(*result))) continue;
    number sum = 0;
    for (int k = row; k >= 0 && k < m && !IS_ALL_NAN(sum); k += is_lower ? -1 : 1) {
      const number term = conjugate_if(conjugate_b, widen(b[position(b_at, 0, k, col)]));
      if (k == row && unit_diagonal) {
        sum = term;
      } else {
        const number factor = conjugate_if(conjugate_a, widen(a[position(a_at, 0, row, k)]));
        sum = multiply_add(factor, term, sum);
      }
    }
    // The other work-items may not have looked at the fullest row yet.
    const output recomputed = narrow(scale(alpha, sum));
    if (row != fullest || !IS_FINITE(widen(recomputed))) *result = recomputed;
  }
}
