// Xger: updates of rank one and two. See kernels/ger/xger.cl.

#include "ops/ger/ger.h"

enum { WGS1, WGS2, WPT };
enum { SHORT_LINE = 32 };

static const clb_parameter parameters[] = {
    [WGS1] = {"WGS1", 1, 8192, CLB_VALUES(4, 8, 16, 32, 64, 128, 256, 512)},
    [WGS2] = {"WGS2", 1, 8192, CLB_VALUES(1, 2, 4, 8, 16, 32, 64, 128, 256)},
    [WPT] = {"WPT", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  // An H200 updates these a tenth faster in the smaller groups.
  const bool takes_fewer = ger->a.dtype == CLB_FLOAT32 || ger->a.dtype == CLB_COMPLEX128;
  const int size = clb_group_size(device, takes_fewer ? 128 : 256);
  const bool is_short = clb_lines_of(&ger->a, &ger->structure).view.cols <= SHORT_LINE;
  const int along = (int)clb_min(size, is_short ? 4 : 64);
  const int per_item = (int)clb_max(2, clb_vector_width(ger->a.dtype));
  return (clb_parameters){{[WGS1] = along, [WGS2] = size / along, [WPT] = per_item}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (values[WGS1] * values[WGS2] <= device->max_group_size) return NULL;
  return "WGS1 x WGS2 exceeds the device's work-group size";
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  const clb_lines lines = clb_lines_of(&ger->a, &ger->structure);
  int width = 16 / (int)clb_dtype_size(ger->a.dtype);
  while (values[WPT] % width != 0) width /= 2;

  clb_kernel kernel;
  clb_kernel_init(&kernel, "ger/xger.cl", "ger", ger->a.dtype, ger->a.dtype);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), values);
  clb_define(&kernel, "WIDTH", width);
  clb_pass_ger(&kernel, ger, &lines);
  clb_pass_int(&kernel, lines.curve == 0 && clb_view_rows_are_aligned(&lines.view, width));
  const int64_t groups = clb_ceil_div(lines.view.cols, (int64_t)values[WGS1] * values[WPT]) *
                         clb_ceil_div(lines.view.rows, (int64_t)values[WGS2] * values[WPT]);
  return clb_launch(call, &kernel, groups, values[WGS1] * values[WGS2]);
}

const clb_family clb_xger = {
    .name = "Xger",
    .operation = &clb_ger_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .follows_shape = true,
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
