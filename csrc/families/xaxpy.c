// Xaxpy: element-wise work on vectors.

#include "families/registry.h"

enum { WGS, WPT, VW };

static const clb_parameter parameters[] = {
    [WGS] = {"WGS", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024, 2048)},
    [WPT] = {"WPT", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [VW] = {"VW", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return CLB_FAIR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  return (clb_parameters){
      {[WGS] = clb_group_size(device, 256), [WPT] = 2, [VW] = clb_vector_width(problem->a.dtype)}};
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (!clb_is_power_of_two(values[VW])) return "VW must be a power of two";
  if (values[WGS] > device->max_group_size) return "WGS exceeds the device's work-group size";
  return NULL;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  clb_kernel kernel;
  clb_kernel_init(&kernel, "axpy.cl", "axpy", problem->a.dtype, problem->c.dtype);
  clb_define_parameters(&kernel, &clb_xaxpy, values);
  clb_pass_problem(&kernel, problem);
  clb_pass_int(&kernel, problem->a.conjugate);
  clb_pass_int(&kernel, clb_view_cols_are_aligned(&problem->a, values[VW]) &&
                            clb_view_cols_are_aligned(&problem->c, values[VW]));
  const int64_t per_group = (int64_t)values[WGS] * values[WPT] * values[VW];
  return clb_launch(&call->stream, &kernel, clb_ceil_div(problem->c.rows, per_group), values[WGS]);
}

const clb_family clb_xaxpy = {
    .name = "Xaxpy",
    .operation = CLB_AXPY,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {1, 1 << 22, 1, 1},
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
