#include "ops/reduce/reduce.h"

#include "dispatch/dispatch.h"
#include "problem/checks.h"

// As in kernels/reduce/reduce.cl.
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
int64_t clb_partial_bytes(const clb_reduce_problem *reduce) {
  return clb_dtype_real(reduce->x.dtype) == CLB_FLOAT64 ? 24 : 16;
}

void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_reduce_problem *reduce,
                            clb_buffer partials, int64_t count) {
  const clb_view *x = &reduce->x;
  const clb_view *y = reduce->reduction == CLB_DOT ? &reduce->y : x;
  clb_kernel_init(kernel, file, "reduce", x->dtype, x->dtype);
  clb_define(kernel, "KIND", programs[reduce->reduction].kind);
  clb_pass_long(kernel, x->rows);
  clb_pass_view(kernel, x);
  clb_pass_view(kernel, y);
  clb_pass_int(kernel, programs[reduce->reduction].options | (x->conjugate ? CONJUGATE_X : 0) |
                           (y->conjugate ? CONJUGATE_Y : 0) |
                           (reduce->has_narrow_index ? NARROW_INDEX : 0));
  clb_pass_buffer(kernel, reduce->result.buffer);
  clb_pass_long(kernel, reduce->result.offset);
  clb_pass_buffer(kernel, partials);
  clb_pass_int(kernel, count);
}

clb_status clb_take_partials(clb_call *call, const clb_reduce_problem *reduce, int64_t groups,
                             clb_buffer *partials) {
  *partials = (clb_buffer){0};
  if (groups == 1) return CLB_OK;
  return clb_take_temporary(call, groups * clb_partial_bytes(reduce), partials);
}

static clb_dtype result_dtype(clb_reduction reduction, clb_dtype dtype) {
  if (reduction == CLB_DOT || reduction == CLB_SUM) return dtype;
  return reduction == CLB_ASUM || reduction == CLB_NRM2 ? clb_dtype_real(dtype) : CLB_INT64;
}

static clb_status check(const clb_device *device, const clb_problem *problem) {
  static const char *const routines[] = {"dot",  "sum",  "asum",  "nrm2",
                                         "imax", "imin", "iamax", "iamin"};
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const char *routine = routines[reduce->reduction];
  const clb_view *x = &reduce->x;
  CLB_TRY(clb_check_arithmetic(device, routine, x->dtype));
  CLB_TRY(clb_check_vector(routine, "x", x, x->rows, x->dtype));
  if (reduce->reduction == CLB_DOT) {
    CLB_TRY(clb_check_vector(routine, "y", &reduce->y, x->rows, x->dtype));
  }
  return clb_check_vector(routine, "the result", &reduce->result, 1,
                          result_dtype(reduce->reduction, x->dtype));
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  (void)clb_unconjugate_output(problem);
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  words[0] = clb_as_reduce(problem)->reduction;
}

static clb_shape shape_of(const clb_problem *problem) {
  return (clb_shape){.m = 1, .n = clb_max(1, clb_as_reduce(problem)->x.rows), .k = 1, .batch = 1};
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_reduce_problem *reduce = (clb_reduce_problem *)problem;
  reduce->x = reduce->y = clb_view_dense(dtype, 1, shape.n, 1);
  reduce->result = clb_view_dense(dtype, 1, 1, 1);
}

const clb_operation clb_reduce_operation = {
    .name = "dot",
    .size = sizeof(clb_reduce_problem),
    .inputs = {offsetof(clb_reduce_problem, x), offsetof(clb_reduce_problem, y)},
    .output = offsetof(clb_reduce_problem, result),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "n",
    .class_edges = {3 << 13, 3 << 18, 3 << 23},
    .bytes = clb_operand_bytes,
    .make = make,
    .example = clb_reduce_example,
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
};

clb_reduce_problem clb_reduce_problem_of(clb_reduction reduction, clb_view x, clb_view y,
                                         clb_view result) {
  const clb_view none = {0};
  return (clb_reduce_problem){{.operation = &clb_reduce_operation},
                              x,
                              reduction == CLB_DOT ? y : none,
                              result,
                              .reduction = reduction};
}

clb_status clb_reduce(clb_call *call, clb_reduction reduction, clb_view x, clb_view y,
                      clb_view result) {
  clb_reduce_problem reduce = clb_reduce_problem_of(reduction, x, y, result);
  return clb_solve(call, &reduce.base);
}
