// c = alpha a b was computed with zeros beside the triangle a, which turn an Inf or a NaN of b into
// NaN in rows that do not depend on it. This computes the NaNs of c again, without the zeros.
//
// A work-item takes CHUNK rows of one column. If a zero spoiled any of them, it also spoiled the
// one with the fewest terms, so that one is all that most calls read.

#include "prelude.cl"

#if COMPLEX
#define HOLDS_NAN(x) any(isnan(x))
#define IS_ALL_NAN(x) all(isnan(x))
#else
#define HOLDS_NAN isnan
#define IS_ALL_NAN isnan
#endif

KERNEL(GROUP_SIZE)
mend(const int m, const int n, const number alpha, const global input *a, const layout a_at,
     const int conjugate_a, const int is_lower, const int unit_diagonal, const global input *b,
     const layout b_at, const int conjugate_b, global output *c, const layout c_at) {
  const uint across = CEIL_DIV(n, GROUP_SIZE), group = get_group_id(0);
  const int col = group % across * GROUP_SIZE + get_local_id(0);
  const int first = group / across * CHUNK, last = MIN(first + CHUNK, m) - 1;
  if (col >= n || !HOLDS_NAN(widen(c[position(c_at, 0, is_lower ? first : last, col)]))) return;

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
    *result = narrow(scale(alpha, sum));
  }
}
