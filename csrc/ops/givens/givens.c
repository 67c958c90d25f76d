#include "ops/givens/givens.h"

#include "problem/checks.h"
#include "runtime/call/launch.h"

enum { SCALAR_COUNT = 4 };

static clb_status launch(clb_call *call, const char *routine, const clb_view *scalars,
                         const clb_view *param) {
  clb_kernel kernel;
  clb_kernel_init(&kernel, "givens/givens.cl", routine, scalars[0].dtype, scalars[0].dtype);
  for (int i = 0; i < SCALAR_COUNT; i++) {
    clb_pass_buffer(&kernel, scalars[i].buffer);
    clb_pass_long(&kernel, scalars[i].offset);
  }
  if (param) clb_pass_view(&kernel, param);
  call->served = (clb_choice){0};
  CLB_TRY(clb_launch(call, &kernel, 1, 1));
  return clb_flush(call);
}

clb_status clb_rotg(clb_call *call, clb_view a, clb_view b, clb_view c, clb_view s) {
  CLB_TRY(clb_check_arithmetic(call->queue->device, "rotg", a.dtype));
  CLB_TRY(clb_check_vector("rotg", "a", &a, 1, a.dtype));
  CLB_TRY(clb_check_vector("rotg", "b", &b, 1, a.dtype));
  CLB_TRY(clb_check_vector("rotg", "c", &c, 1, clb_dtype_real(a.dtype)));
  CLB_TRY(clb_check_vector("rotg", "s", &s, 1, a.dtype));
  return launch(call, "rotg", (clb_view[]){a, b, c, s}, NULL);
}

clb_status clb_rotmg(clb_call *call, clb_view d1, clb_view d2, clb_view x1, clb_view y1,
                     clb_view param) {
  static const char *const names[] = {"d1", "d2", "x1", "y1"};
  const clb_view scalars[] = {d1, d2, x1, y1};
  const clb_dtype dtype = clb_dtype_real(d1.dtype);
  CLB_TRY(clb_check_arithmetic(call->queue->device, "rotmg", dtype));
  for (int i = 0; i < SCALAR_COUNT; i++) {
    CLB_TRY(clb_check_vector("rotmg", names[i], &scalars[i], 1, dtype));
  }
  CLB_TRY(clb_check_vector("rotmg", "param", &param, 5, dtype));
  return launch(call, "rotmg", scalars, &param);
}
