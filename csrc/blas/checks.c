#include "blas/checks.h"

typedef struct {
  const char *a, *b, *c;
} operand_names;

static const operand_names names_of[CLB_OPERATION_COUNT] = {
    [CLB_AXPY] = {"x", NULL, "y"},
    [CLB_COPY] = {"the source", NULL, "the destination"},
    [CLB_GEMV] = {"a", "x", "y"},
    [CLB_GEMM] = {"a", "b", "c"},
};

clb_status clb_check_scalars(const char *routine, const clb_problem *problem) {
  const clb_dtype dtype = problem->a.dtype;
  if (clb_dtype_is_complex(dtype) || (problem->alpha.im == 0 && problem->beta.im == 0))
    return CLB_OK;
  return clb_fail(CLB_BAD_TYPE, "%s: %s is complex, but the operands are %s", routine,
                  problem->alpha.im != 0 ? "alpha" : "beta", clb_dtype_name(dtype));
}

clb_status clb_check_writable(const char *routine, const char *name, const clb_view *output) {
  if (!clb_view_overlaps_itself(output)) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE,
                  "%s: the elements of %s overlap each other, so it cannot be written", routine,
                  name);
}

static clb_status check_dtypes(const clb_problem *problem, operand_names names) {
  const char *routine = clb_operation_name(problem->operation);
  const clb_dtype dtype = problem->a.dtype;
  if (dtype == CLB_INT64) return clb_fail(CLB_BAD_TYPE, "%s does not take int64", routine);
  CLB_TRY(clb_check_scalars(routine, problem));
  const bool is_mixed =
      problem->operation == CLB_GEMM && problem->c.dtype == clb_dtype_widened(dtype);
  const bool b_differs = names.b && problem->b.dtype != dtype;
  if (!b_differs && (problem->c.dtype == dtype || is_mixed)) return CLB_OK;
  return clb_fail(CLB_BAD_TYPE, "%s: %s is %s, but %s is %s", routine, names.a,
                  clb_dtype_name(dtype), b_differs ? names.b : names.c,
                  clb_dtype_name(b_differs ? problem->b.dtype : problem->c.dtype));
}

static clb_status check_shape(const clb_problem *problem, const char *name, const clb_view *view,
                              int64_t rows, int64_t cols) {
  const int64_t batch = problem->a.batch;
  if (view->rows == rows && view->cols == cols && view->batch == batch) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "%s: %s is %lld of %lld x %lld, but must be %lld of %lld x %lld",
                  clb_operation_name(problem->operation), name, (long long)view->batch,
                  (long long)view->rows, (long long)view->cols, (long long)batch, (long long)rows,
                  (long long)cols);
}

clb_status clb_check_problem(const clb_device *device, const clb_problem *problem) {
  const operand_names names = names_of[problem->operation];
  const clb_view *a = &problem->a;
  CLB_TRY(clb_device_require(device, a->dtype));
  CLB_TRY(clb_device_require(device, problem->c.dtype));
  if (problem->operation != CLB_COPY) CLB_TRY(check_dtypes(problem, names));

  if (names.b) CLB_TRY(check_shape(problem, names.b, &problem->b, a->cols, problem->b.cols));
  CLB_TRY(check_shape(problem, names.c, &problem->c, a->rows, names.b ? problem->b.cols : a->cols));
  return clb_check_writable(clb_operation_name(problem->operation), names.c, &problem->c);
}
