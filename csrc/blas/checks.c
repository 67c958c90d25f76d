#include "blas/checks.h"

#include <inttypes.h>

typedef struct {
  const char *a, *b, *c;
} operand_names;

static const operand_names names_of[CLB_OPERATION_COUNT] = {
    [CLB_AXPY] = {"x", NULL, "y"},
    [CLB_COPY] = {"the source", NULL, "the destination"},
    [CLB_GEMV] = {"a", "x", "y"},
    [CLB_GEMM] = {"a", "b", "c"},
};

// Fails with the latest error, after the routine's name.
static clb_status refuse(const char *routine, clb_status status) {
  if (routine) clb_set_error("%s: %s", routine, clb_last_error());
  return status;
}

clb_status clb_check_arithmetic(const clb_device *device, const char *routine, clb_dtype dtype) {
  if (dtype != CLB_INT64) return clb_device_require(device, dtype);
  clb_set_error("the operands are int64, but must be floating-point or complex");
  return refuse(routine, CLB_BAD_TYPE);
}

clb_status clb_check_scalars(const char *routine, const clb_problem *problem) {
  const clb_dtype dtype = problem->a.dtype;
  const bool are_real = problem->alpha.im == 0 && problem->beta.im == 0;
  if (are_real || clb_dtype_is_complex(dtype)) return CLB_OK;
  clb_set_error("%s is complex, but the operands are %s", problem->alpha.im != 0 ? "alpha" : "beta",
                clb_dtype_name(dtype));
  return refuse(routine, CLB_BAD_TYPE);
}

clb_status clb_check_like(const char *routine, const char *name, const clb_view *view,
                          clb_view like) {
  if (view->dtype != like.dtype) {
    clb_set_error("%s is %s, but must be %s", name, clb_dtype_name(view->dtype),
                  clb_dtype_name(like.dtype));
    return refuse(routine, CLB_BAD_TYPE);
  }
  if (view->batch == like.batch && view->rows == like.rows && view->cols == like.cols) {
    return CLB_OK;
  }
  clb_set_error("%s is %" PRId64 " of %" PRId64 " x %" PRId64 ", but must be %" PRId64
                " of %" PRId64 " x %" PRId64,
                name, view->batch, view->rows, view->cols, like.batch, like.rows, like.cols);
  return refuse(routine, CLB_BAD_VALUE);
}

clb_status clb_check_vector(const char *routine, const char *name, const clb_view *vector,
                            int64_t length, clb_dtype dtype) {
  return clb_check_like(routine, name, vector, clb_view_dense(dtype, 1, length, 1));
}

clb_status clb_check_writable(const char *routine, const char *name, const clb_view *output) {
  if (!clb_view_overlaps_itself(output)) return CLB_OK;
  clb_set_error("the elements of %s overlap each other, so it cannot be written", name);
  return refuse(routine, CLB_BAD_VALUE);
}

// A copy converts to any dtype, and a gemm may leave its sums as they are.
static clb_dtype output_dtype(const clb_problem *problem) {
  const clb_dtype given = problem->c.dtype;
  const bool keeps_sums =
      problem->operation == CLB_GEMM && given == clb_dtype_widened(problem->a.dtype);
  return keeps_sums || problem->operation == CLB_COPY ? given : problem->a.dtype;
}

clb_status clb_check_problem(const clb_device *device, const clb_problem *problem) {
  const char *routine = clb_operation_name(problem->operation);
  const operand_names names = names_of[problem->operation];
  const clb_view *a = &problem->a;
  if (problem->operation == CLB_COPY) {
    CLB_TRY(clb_device_require(device, a->dtype));
  } else {
    CLB_TRY(clb_check_arithmetic(device, routine, a->dtype));
    CLB_TRY(clb_check_scalars(routine, problem));
  }
  CLB_TRY(clb_device_require(device, problem->c.dtype));

  const int64_t cols = names.b ? problem->b.cols : a->cols;
  if (names.b) {
    CLB_TRY(clb_check_like(routine, names.b, &problem->b,
                           clb_view_dense(a->dtype, a->batch, a->cols, cols)));
  }
  const clb_view output = clb_view_dense(output_dtype(problem), a->batch, a->rows, cols);
  CLB_TRY(clb_check_like(routine, names.c, &problem->c, output));
  return clb_check_writable(routine, names.c, &problem->c);
}
