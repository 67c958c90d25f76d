#include "families/problem.h"

const char *clb_operation_name(clb_operation operation) {
  static const char *const names[CLB_OPERATION_COUNT] = {"axpy", "copy", "gemv", "gemm"};
  return names[operation];
}

const char *clb_math_name(clb_math math) {
  static const char *const names[CLB_MATH_COUNT] = {"ieee", "accurate", "fast"};
  return names[math];
}

clb_shape clb_problem_shape(const clb_problem *problem) {
  const clb_view *a = &problem->a;
  const clb_view *c = &problem->c;
  const bool trans_a = clb_view_is_column_major(a);
  switch (problem->operation) {
    case CLB_AXPY:
      return (clb_shape){1, c->rows, 1, 1, false, false};
    case CLB_COPY:
      return (clb_shape){c->rows, c->cols, 1, c->batch, trans_a, false};
    case CLB_GEMV:
      return (clb_shape){a->rows, a->cols, 1, 1, trans_a, false};
    default:
      return (clb_shape){c->rows,  c->cols, a->cols,
                         c->batch, trans_a, clb_view_is_column_major(&problem->b)};
  }
}

static clb_view matrix(clb_dtype dtype, int64_t batch, int64_t m, int64_t n, bool trans) {
  return trans ? clb_view_transpose(clb_view_dense(dtype, batch, n, m))
               : clb_view_dense(dtype, batch, m, n);
}

clb_problem clb_problem_make(clb_operation operation, clb_dtype dtype, clb_math math,
                             clb_shape shape) {
  clb_problem problem = {.operation = operation, .alpha = {1, 0}, .math = math};
  switch (operation) {
    case CLB_AXPY:
      problem.a = problem.c = clb_view_dense(dtype, 1, shape.n, 1);
      break;
    case CLB_COPY:
      problem.a = matrix(dtype, shape.batch, shape.m, shape.n, shape.trans_a);
      problem.c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
      break;
    case CLB_GEMV:
      problem.a = matrix(dtype, 1, shape.m, shape.n, shape.trans_a);
      problem.b = clb_view_dense(dtype, 1, shape.n, 1);
      problem.c = clb_view_dense(dtype, 1, shape.m, 1);
      break;
    default:
      problem.a = matrix(dtype, shape.batch, shape.m, shape.k, shape.trans_a);
      problem.b = matrix(dtype, shape.batch, shape.k, shape.n, shape.trans_b);
      problem.c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
  }
  return problem;
}
