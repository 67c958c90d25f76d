// The traits of CLB_INVERT, and the arguments that its kernels share.

#include "families/invert.h"
#include "families/operation.h"

static clb_shape shape_of(const clb_problem *problem) {
  return (clb_shape){problem->c.rows, problem->c.cols, 1, 1, false, false};
}

// A larger triangle is tuned by one of its blocks.
static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  const int64_t m = clb_min(shape.m, CLB_INVERT_BLOCK);
  problem->a = clb_view_dense(dtype, 1, m, m);
  problem->b = problem->c = clb_view_dense(clb_dtype_widened(dtype), 1, m, shape.n);
  problem->structure = (clb_structure){CLB_TRIANGULAR, .lower = true};
}

static double work_of(const clb_problem *problem) {
  const double per_term = clb_dtype_is_complex(problem->a.dtype) ? 4 : 1;
  return per_term * (double)clb_view_size(&problem->c) * (double)problem->c.rows;
}

const clb_operation_traits clb_invert_traits = {
    .name = "trsm",
    .sizes = "mn",
    .class_edges = {384, 3072},
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .counts_flops = true,
    .shape = shape_of,
    .make = make,
    .work = work_of,
};

clb_view clb_reverse_rows(clb_view view) {
  view.offset += (view.rows - 1) * view.row_stride;
  view.row_stride = -view.row_stride;
  return view;
}

// With both of its axes reversed, an upper triangle is a lower one.
static clb_view lower_triangle(const clb_problem *problem) {
  if (problem->structure.lower) return problem->a;
  return clb_view_transpose(clb_reverse_rows(clb_view_transpose(clb_reverse_rows(problem->a))));
}

void clb_begin_block_kernel(clb_kernel *kernel, const char *file, const char *entry,
                            const clb_problem *problem) {
  const clb_view a = lower_triangle(problem);
  const clb_view *c = &problem->c;
  clb_kernel_init(kernel, file, entry, c->dtype, c->dtype);
  clb_define(kernel, "STORED", a.dtype);
  clb_pass_int(kernel, c->rows);
  clb_pass_int(kernel, c->cols);
  clb_pass_scalar(kernel, c->dtype, problem->alpha);
  clb_pass_view(kernel, &a);
  clb_pass_int(kernel, a.conjugate);
  clb_pass_int(kernel, problem->structure.unit_diagonal);
  clb_pass_view(kernel, &problem->b);
  clb_pass_view(kernel, c);
}
