// Xaxpy: a work-item takes WPT vectors of VW elements, a work-group's width apart.

#include "map/map.cl"
#include "common/vectors.cl"

KERNEL(WGS)
map(MAP_ARGUMENTS, const int is_aligned) {
  UNUSED_ARGUMENTS;
  const formula f = make_formula(ALPHA, beta, conjugates, w, w_at, has_w);
  if (f.is_identity) return;
  const long start = (long)get_group_id(0) * (WGS * WPT * VW);
  const int item = get_local_id(0);
  x += position(x_at, 0, start, 0);
  w += position(w_at, 0, start, 0);
  y += position(y_at, 0, start, 0);

  if (!is_aligned || n - start < WGS * WPT * VW) {
    const int count = min(n - start, (long)WGS * WPT * VW);
    UNROLL_BY(4)
    for (int i = item; i < count; i += WGS) {
      map_element(f, x + i * x_at.row_stride, w + i * w_at.row_stride, y + i * y_at.row_stride);
    }
    return;
  }

  // Every load comes before the first store, which could otherwise alias it.
  input xs[WPT][VW] = {0}, ws[WPT][VW] = {0}, ys[WPT][VW] = {0};
  UNROLL
  for (int i = 0; i < WPT; i++) {
    const int at = (i * WGS + item) * VW;
    if (READS_X) load_inputs(xs[i], x + at, VW);
    if (READS_W) load_inputs(ws[i], w + at, VW);
    if (READS_Y(f)) load_inputs(ys[i], y + at, VW);
  }
  UNROLL
  for (int i = 0; i < WPT; i++) {
    const int at = (i * WGS + item) * VW;
    UNROLL
    for (int v = 0; v < VW; v++) apply(f, &xs[i][v], ws[i][v], &ys[i][v]);
    if (WRITES_X) store_outputs(x + at, xs[i], VW);
    store_outputs(y + at, ys[i], VW);
  }
}
