#include "families/reduce.h"

#include "families/operation.h"

// As in kernels/reductions.cl.
enum { DOT, SUM, NORM, SEARCH };
enum { CONJUGATE_X = 1, CONJUGATE_Y = 2, ABSOLUTE = 4, LEAST = 8, NARROW_INDEX = 16 };

static const struct {
  int kind, options;
} programs[] = {
    [CLB_DOT] = {DOT, 0},
    [CLB_SUM] = {SUM, 0},
    [CLB_ASUM] = {SUM, ABSOLUTE},
    [CLB_NRM2] = {NORM, 0},
    [CLB_IMAX] = {SEARCH, 0},
    [CLB_IMIN] = {SEARCH, LEAST},
    [CLB_IAMAX] = {SEARCH, ABSOLUTE},
    [CLB_IAMIN] = {SEARCH, ABSOLUTE | LEAST},
};

// Three reals for a norm; two int64 for a search.
int64_t clb_partial_bytes(const clb_problem *problem) {
  return clb_dtype_real(problem->a.dtype) == CLB_FLOAT64 ? 24 : 16;
}

void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_problem *problem,
                            clb_buffer partials, int64_t count) {
  const clb_view *x = &problem->a;
  const clb_view *y = problem->variant == CLB_DOT ? &problem->b : x;
  clb_kernel_init(kernel, file, "reduce", x->dtype, x->dtype);
  clb_define(kernel, "KIND", programs[problem->variant].kind);
  clb_pass_long(kernel, x->rows);
  clb_pass_view(kernel, x);
  clb_pass_view(kernel, y);
  clb_pass_int(kernel, programs[problem->variant].options | (x->conjugate ? CONJUGATE_X : 0) |
                           (y->conjugate ? CONJUGATE_Y : 0) |
                           (problem->facts[CLB_FACT_NARROW_INDEX] ? NARROW_INDEX : 0));
  clb_pass_buffer(kernel, problem->c.buffer);
  clb_pass_long(kernel, problem->c.offset);
  clb_pass_buffer(kernel, partials);
  clb_pass_int(kernel, count);
}

clb_status clb_take_partials(clb_call *call, const clb_problem *problem, int64_t groups,
                             clb_buffer *partials) {
  *partials = (clb_buffer){0};
  if (groups == 1) return CLB_OK;
  return clb_take_temporary(&call->stream, groups * clb_partial_bytes(problem), partials);
}

static clb_shape shape_of(const clb_problem *problem) {
  return (clb_shape){1, clb_max(1, problem->a.rows), 1, 1, false, false};
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = problem->b = clb_view_dense(dtype, 1, shape.n, 1);
  problem->c = clb_view_dense(dtype, 1, 1, 1);
}

const clb_operation_traits clb_reduce_traits = {
    .name = "dot",
    .sizes = "n",
    .class_edges = {3 << 13, 3 << 18, 3 << 23},
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
    .shape = shape_of,
    .make = make,
    .work = clb_operand_bytes,
};
