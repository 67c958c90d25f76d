// From the workspace of PanelStrips to the results. A work-item takes SPAN columns of one row.

#include "factor/common.cl"

// Each column of l is read where its rows were before the later swaps.
INLINE void unpack_lu(const stored from, const int cols, const int row, const int first,
                      const global int *pivots, const int first_row, const stored factors) {
  int source = row;
  for (int j = cols - 1; j >= first + SPAN; j--) {
    source = swapped(source, j, pivots[j] - first_row);
  }
  number x[SPAN];
  UNROLL
  for (int c = SPAN - 1; c >= 0; c--) {
    const int j = min(first + c, cols - 1);
    x[c] = STORED_AT(from, source, j);
    if (j == first + c) source = swapped(source, j, pivots[j] - first_row);
  }
  UNROLL
  for (int c = 0; c < SPAN; c++) {
    if (first + c < cols) STORED_AT(factors, row, first + c) = x[c];
  }
}

// t gets only its diagonal, d. The workspace is left with v d.
INLINE void unpack_qr(const stored from, const int rows, const int cols, const int row,
                      const int first, const stored factors, const stored v, const stored t) {
  number x[SPAN], taus[SPAN];
  UNROLL
  for (int c = 0; c < SPAN; c++) {
    const int j = min(first + c, cols - 1);
    x[c] = STORED_AT(from, row, j), taus[c] = STORED_AT(from, rows, j);
  }
  UNROLL
  for (int c = 0; c < SPAN; c++) {
    const int j = first + c;
    if (j >= cols) break;
    const number reflector = row > j ? x[c] : from_real(row == j);
    STORED_AT(factors, row, j) = row > j ? 0 : x[c];
    STORED_AT(v, row, j) = reflector;
    STORED_AT(from, row, j) = times(reflector, taus[c]);
    if (row < cols) STORED_AT(t, row, j) = row == j ? taus[c] : 0;
  }
}

KERNEL(GROUP_SIZE)
unpack(const int rows, const int cols, const int batch, global number *a, const layout a_at,
       global number *factors, const layout factors_at, global number *v, const layout v_at,
       global number *t, const layout t_at, global int *pivots, const layout pivots_at,
       const int first_row, const int is_lu) {
  const long line = get_global_id(0) / rows, index = line / CEIL_DIV(cols, SPAN);
  const int row = get_global_id(0) - line * rows;
  const int first = (line - index * CEIL_DIV(cols, SPAN)) * SPAN;
  if (index >= batch) return;
  const stored from = member(a, a_at, index), to = member(factors, factors_at, index);
  if (is_lu) {
    unpack_lu(from, cols, row, first, pivots + position(pivots_at, index, 0, 0), first_row, to);
  } else {
    unpack_qr(from, rows, cols, row, first, to, member(v, v_at, index), member(t, t_at, index));
  }
}
