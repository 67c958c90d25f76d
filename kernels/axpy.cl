// y += alpha x. A work-item takes WPT vectors of VW elements, a work-group's width apart.

#include "vectors.cl"

INLINE output add_scaled(const number alpha, const bool conjugate, const number x, const number y) {
  return narrow(scale(alpha, conjugate_if(conjugate, x)) + y);
}

KERNEL(WGS)
axpy(const long n, const number alpha, global const input *x, const layout x_at, global output *y,
     const layout y_at, const int conjugate_x, const int is_aligned) {
  const long start = (long)get_group_id(0) * (WGS * WPT * VW);
  const int item = get_local_id(0);
  x += position(x_at, 0, start, 0);
  y += position(y_at, 0, start, 0);

  if (!is_aligned || n - start < WGS * WPT * VW) {
    const int count = min(n - start, (long)WGS * WPT * VW);
    UNROLL_BY(4)
    for (int i = item; i < count; i += WGS) {
      global output *sum = y + i * y_at.row_stride;
      *sum = add_scaled(alpha, conjugate_x, widen(x[i * x_at.row_stride]), widen(*sum));
    }
    return;
  }

  // Every load comes before the first store, which could otherwise alias it.
  number xs[WPT][VW], ys[WPT][VW];
  UNROLL
  for (int w = 0; w < WPT; w++) {
    load_numbers(xs[w], x + (w * WGS + item) * VW, VW);
    load_numbers(ys[w], y + (w * WGS + item) * VW, VW);
  }
  UNROLL
  for (int w = 0; w < WPT; w++) {
    output sums[VW];
    UNROLL
    for (int v = 0; v < VW; v++) sums[v] = add_scaled(alpha, conjugate_x, xs[w][v], ys[w][v]);
    store_outputs(y + (w * WGS + item) * VW, sums, VW);
  }
}
