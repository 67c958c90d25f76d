// From the workspace of PanelStrips to the results. A work-item takes SPAN elements.

#include "common/vectors.cl"
#include "factor/common.cl"

// Those of one row. Each column of l is read where its rows were before the later swaps.
INLINE void unpack_lu(const stored from, const int cols, const int row, const int first,
                      const global int *pivots, const int first_row, const stored factors) {
  int source = row;
  UNROLL_BY(8)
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

// Those of one column, whose last ones may be padding. t gets only its diagonal, d. The workspace
// is left with v d.
INLINE void unpack_qr(const stored from, const int rows, const int cols, const int first,
                      const int j, const stored factors, const stored v, const stored t) {
  global number *column = &STORED_AT(from, 0, j);
  const number tau = column[rows];
  number x[SPAN], scaled[SPAN];
  UNROLL
  for (int i = 0; i < SPAN; i += VW) gather(x + i, column + first + i, 1, VW, true, VW);
  UNROLL
  for (int i = 0; i < SPAN; i++) {
    const int row = first + i;
    const number reflector = row > j ? x[i] : from_real(row == j);
    scaled[i] = times(reflector, tau);
    if (row < rows)
      STORED_AT(factors, row, j) = row > j ? 0 : x[i], STORED_AT(v, row, j) = reflector;
    if (row < cols) STORED_AT(t, row, j) = row == j ? tau : 0;
  }
  UNROLL
  for (int i = 0; i < SPAN; i += VW) {
    scatter(column + first + i, 1, scaled + i, rows - first - i, true, VW);
  }
}

KERNEL(GROUP_SIZE)
unpack(const int rows, const int cols, const int batch, global number *a, const layout a_at,
       global number *factors, const layout factors_at, global number *v, const layout v_at,
       global number *t, const layout t_at, global int *pivots, const layout pivots_at,
       const int first_row, const int is_lu) {
  // Neighbouring work-items lie across the spans.
  const int across = is_lu ? rows : cols, spans = CEIL_DIV(is_lu ? cols : rows, SPAN);
  const long line = get_global_id(0) / across, index = line / spans;
  const int own = get_global_id(0) - line * across, first = (line - index * spans) * SPAN;
  if (index >= batch) return;
  const stored from = member(a, a_at, index), to = member(factors, factors_at, index);
  if (is_lu) {
    unpack_lu(from, cols, own, first, pivots + position(pivots_at, index, 0, 0), first_row, to);
  } else {
    unpack_qr(from, rows, cols, first, own, to, member(v, v_at, index), member(t, t_at, index));
  }
}
