// Xaxpy: element-wise work on vectors. See kernels/map.cl.

#include "families/map.h"
#include "families/registry.h"

enum { WGS, WPT, VW };

static const clb_parameter parameters[] = {
    [WGS] = {"WGS", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024, 2048)},
    [WPT] = {"WPT", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [VW] = {"VW", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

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

static bool is_aligned(const clb_problem *problem, int width) {
  return clb_view_cols_are_aligned(&problem->a, width) &&
         clb_view_cols_are_aligned(&problem->c, width) &&
         (problem->variant != CLB_MAP_MULTIPLY || clb_view_cols_are_aligned(&problem->b, width));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  // WPT is tuned on axpy. With one vector to read, twice as many keep as much in flight.
  const bool reads_one = problem->variant == CLB_MAP_SCALE || problem->variant == CLB_MAP_COPY;
  const int vectors = values[WPT] * (reads_one ? 2 : 1);
  clb_kernel kernel;
  clb_map_kernel_init(&kernel, "map.cl", problem);
  clb_define(&kernel, "WGS", values[WGS]);
  clb_define(&kernel, "WPT", vectors);
  clb_define(&kernel, "VW", values[VW]);
  clb_pass_int(&kernel, is_aligned(problem, values[VW]));
  const int64_t per_group = (int64_t)values[WGS] * vectors * values[VW];
  return clb_launch(&call->stream, &kernel, clb_ceil_div(problem->c.rows, per_group), values[WGS]);
}

const clb_family clb_xaxpy = {
    .name = "Xaxpy",
    .operation = CLB_AXPY,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1, .n = 1 << 22, .k = 1, .batch = 1},
    .fit = clb_fair_fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
