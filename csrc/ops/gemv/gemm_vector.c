// GemmVector: hands a product with one row or one column to gemv, which wastes no part of a tile.

#include "dispatch/dispatch.h"
#include "ops/gemv/gemv.h"

enum { LEAST_SIZE = 1 << 20 };  // of the matrix; a smaller one has no time for gemv's second launch

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_view *c = &gemm->c;
  if (c->batch > 1 || clb_min(c->rows, c->cols) > 1 || !clb_dtype_is_blas(gemm->a.dtype)) {
    return CLB_DECLINES;
  }
  if (clb_has_mirrored_input(gemm)) return CLB_DECLINES;  // which leaves it to GemmTiled
  if (device->type == CLB_CPU || clb_view_size(c) * gemm->a.cols < LEAST_SIZE) return CLB_POOR_FIT;
  return clb_dtype_is_16_bit(gemm->a.dtype) ? CLB_GOOD_FIT : CLB_BEST_FIT;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  (void)v;
  clb_gemv_problem gemv = {.product = gemm->c.cols == 1 ? *gemm : clb_gemm_transpose(gemm)};
  gemv.product.base = (clb_problem){.operation = &clb_gemv_operation};
  return clb_dispatch_step(call, &gemv.product.base);
}

const clb_family clb_gemm_vector = {
    .name = "GemmVector",
    .operation = &clb_gemm_operation,
    .tuning_shape = {.m = 1, .n = 2048, .k = 2048, .batch = 1},
    .fit = fit,
    .defaults = clb_no_parameters,
    .violation = clb_no_violation,
    .run = run,
};
