// The traits of CLB_INVERT.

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
