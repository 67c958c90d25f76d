// Memory bounds this work whatever its shape, so there is no family to choose and nothing to tune.
#include "ops/map/arithmetic.h"

#include "ops/copy/copy.h"
#include "problem/checks.h"
#include "runtime/device/rates.h"

// A group's work-items, and the elements that each takes in all and at a time.
typedef struct {
  int group_size, span, block;
} division;

static division divide_work(const clb_call *call, clb_dtype dtype) {
  if (call->queue->device->type != CLB_CPU) return (division){clb_call_group_size(call, 256), 8, 8};
  // Long blocks of the other dtypes would only take long to compile.
  return (division){1, 1 << 14, dtype == CLB_FLOAT32 || dtype == CLB_FLOAT64 ? 16 : 2};
}

static clb_status launch(clb_call *call, clb_operator sign, const clb_view views[3],
                         clb_scalar constant) {
  const clb_view *c = &views[2];
  const division work = divide_work(call, c->dtype);
  const int64_t lanes =
      clb_min(clb_ceil_power_of_two(clb_ceil_div(c->cols, work.span)), work.group_size);
  const int64_t teams = c->batch * c->rows * clb_ceil_div(c->cols, work.span * lanes);
  int flags = 0;
  for (int i = 0; i < 3; i++) {
    flags |= (views[i].conjugate | clb_view_is_empty(&views[i]) << 1) << 2 * i;
  }
  clb_kernel kernel;
  clb_kernel_init(&kernel, "map/arithmetic.cl", "arithmetic", c->dtype, c->dtype);
  clb_define(&kernel, "WGS", work.group_size);
  clb_define(&kernel, "SPAN", work.span);
  clb_define(&kernel, "BLOCK", work.block);
  clb_pass_int(&kernel, sign);
  clb_pass_int(&kernel, flags);
  clb_pass_int(&kernel, lanes);
  clb_pass_long(&kernel, c->batch);
  clb_pass_long(&kernel, c->rows);
  clb_pass_long(&kernel, c->cols);
  clb_pass_scalar(&kernel, c->dtype, constant);
  for (int i = 0; i < 3; i++) clb_pass_view(&kernel, &views[i]);
  const clb_status status =
      clb_launch(call, &kernel, clb_ceil_div(teams, work.group_size / lanes), work.group_size);
  return status == CLB_GROUP_TOO_LARGE ? launch(call, sign, views, constant) : status;
}

static clb_status run(clb_call *call, clb_operator sign, clb_view views[3], clb_scalar constant) {
  for (int i = 0; i < 2; i++) CLB_TRY(clb_protect_unless_same(call, &views[i], &views[2]));
  CLB_TRY(launch(call, sign, views, constant));
  const double bytes = 3 * clb_view_bytes(&views[2]);
  CLB_TRY(clb_call_add_seconds(
      call, clb_estimate_seconds(call->queue->device, views[2].dtype, 0, bytes)));
  return clb_flush(call);
}

clb_status clb_arithmetic(clb_call *call, clb_operator sign, const clb_view *a, const clb_view *b,
                          clb_scalar constant, clb_view c) {
  // The kernel scales the parts of a complex number alone where the factor on the right is real.
  if (sign == CLB_TIMES && !a && b) return clb_arithmetic(call, sign, b, NULL, constant, c);
  CLB_TRY(clb_check_arithmetic(call->queue->device, "arithmetic", c.dtype));
  CLB_TRY(clb_check_writable("arithmetic", "the output", &c));
  if (clb_view_is_empty(&c)) return CLB_OK;
  const clb_view none = {0};
  clb_view views[] = {a ? *a : none, b ? *b : none, c};
  const int kept = call->temporary_count;
  const clb_status status = run(call, sign, views, constant);
  clb_release_temporaries(call, kept);
  call->served = (clb_choice){0};
  return status;
}
