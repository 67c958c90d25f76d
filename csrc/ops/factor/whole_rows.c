#include "ops/factor/whole_rows.h"

#include "runtime/call/launch.h"
#include "runtime/system/integers.h"

enum { GROUP_SIZE = 64, LARGEST_TEAM = 128, CPU_SPAN = 1024, AT_ONCE = 8 };

static int start_kernel(clb_kernel *kernel, const clb_call *call, const char *entry, int wanted,
                        const clb_view *x) {
  const int group_size = clb_call_group_size(call, wanted);
  clb_kernel_init(kernel, "factor/whole_rows.cl", entry, x->dtype, x->dtype);
  clb_define(kernel, "GROUP_SIZE", group_size);
  clb_define(kernel, "AT_ONCE", call->queue->device->type == CLB_CPU ? 1 : AT_ONCE);
  clb_pass_long(kernel, x->rows);
  clb_pass_long(kernel, x->cols);
  clb_pass_long(kernel, x->batch);
  clb_pass_view(kernel, x);
  return group_size;
}

clb_status clb_swap_rows(clb_call *call, const clb_swaps *swaps, clb_view x) {
  const int skipped = swaps->skips_panel ? (int)swaps->count : 0;
  if (clb_view_is_empty(&x) || x.cols == skipped) return CLB_OK;
  const bool is_cpu = call->queue->device->type == CLB_CPU;
  const int span = is_cpu ? CPU_SPAN : 1;
  clb_kernel kernel;
  const int group_size = start_kernel(&kernel, call, "swap_rows", is_cpu ? 1 : GROUP_SIZE, &x);
  clb_pass_view(&kernel, &swaps->pivots);
  clb_pass_int_pair(&kernel, (int)swaps->first, (int)swaps->count);
  clb_pass_int_pair(&kernel, (int)swaps->first, skipped);
  clb_pass_int(&kernel, swaps->is_backward);
  clb_pass_int(&kernel, span);
  const int64_t groups = clb_ceil_div(x.batch * clb_ceil_div(x.cols, span), group_size);
  const clb_status status = clb_launch(call, &kernel, groups, group_size);
  if (status == CLB_GROUP_TOO_LARGE) return clb_swap_rows(call, swaps, x);
  return status == CLB_OK ? clb_flush(call) : status;
}

// A team's work-items mostly wait, so many columns are better off with products.
int64_t clb_substitution_side(const clb_call *call, const clb_view *x) {
  return call->queue->device->type == CLB_CPU ? 16 : x->cols <= 8 ? LARGEST_TEAM : 32;
}

clb_status clb_substitute(clb_call *call, clb_view a, bool has_unit_diagonal, clb_view x) {
  const clb_device *device = call->queue->device;
  const int64_t team_size = clb_ceil_power_of_two(x.rows);
  const bool has_teams = device->type != CLB_CPU &&
                         team_size <= clb_call_group_size(call, LARGEST_TEAM) &&
                         LARGEST_TEAM * (int64_t)clb_dtype_size(x.dtype) <= device->local_bytes;
  clb_kernel kernel;
  const int group_size = has_teams
                             ? start_kernel(&kernel, call, "substitute_in_teams", LARGEST_TEAM, &x)
                             : start_kernel(&kernel, call, "substitute", GROUP_SIZE, &x);
  clb_pass_view(&kernel, &a);
  clb_pass_int_pair(&kernel, a.conjugate, has_unit_diagonal);
  if (has_teams) clb_pass_int(&kernel, team_size);
  const int64_t items = x.batch * x.cols * (has_teams ? team_size : 1);
  const clb_status status = clb_launch(call, &kernel, clb_ceil_div(items, group_size), group_size);
  if (status == CLB_GROUP_TOO_LARGE) return clb_substitute(call, a, has_unit_diagonal, x);
  return status == CLB_OK ? clb_flush(call) : status;
}
