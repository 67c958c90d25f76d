// AxpyCpu: y += alpha x, on vectors with no gaps. A work-item takes one long run of them.

#include "cpu/vectors.cl"

OUTLINE void add_run(global output *y, const number alpha, const global input *x,
                     const bool conjugate, const long count) {
  long i = 0;
  for (; i + LANES <= count; i += LANES) {
    const vector term = scale_vector(alpha, conjugate_vector_if(conjugate, load_vector(x + i)));
    store_output(y + i, term + load_output(y + i));
  }
  UNROLL_BY(1) for (; i < count; i++) {
    y[i] = narrow(scale(alpha, conjugate_if(conjugate, widen(x[i]))) + widen(y[i]));
  }
}

KERNEL(1)
axpy(const long n, const number alpha, const global input *x, const layout x_at, global output *y,
     const layout y_at, const int conjugate_x) {
  const span run = cut(n, LANES, get_num_groups(0), get_group_id(0));
  add_run(y + y_at.offset + run.first, alpha, x + x_at.offset + run.first, conjugate_x, run.count);
}
