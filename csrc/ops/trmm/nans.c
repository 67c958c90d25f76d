#include "ops/trmm/nans.h"

clb_status clb_recompute_nans(clb_call *call, const clb_gemm_problem *product) {
  enum { CHUNK = 64 };
  const clb_view *c = &product->c;
  const int group_size = clb_call_group_size(call, 256);
  clb_kernel kernel;
  clb_kernel_init(&kernel, "trmm/nans.cl", "recompute_nans", c->dtype, c->dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "CHUNK", CHUNK);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  clb_pass_scalar(&kernel, c->dtype, product->alpha);
  clb_pass_view(&kernel, &product->a);
  clb_pass_int(&kernel, product->a.conjugate);
  clb_pass_int(&kernel, product->a.triangle > 0);
  clb_pass_int(&kernel, product->has_unit_diagonal);
  clb_pass_view(&kernel, &product->b);
  clb_pass_int(&kernel, product->b.conjugate);
  clb_pass_view(&kernel, c);
  const int64_t groups = clb_ceil_div(c->rows, CHUNK) * clb_ceil_div(c->cols, group_size);
  const clb_status status = clb_launch(call, &kernel, groups, group_size);
  return status == CLB_GROUP_TOO_LARGE ? clb_recompute_nans(call, product) : status;
}
