// Xaxpy: element-wise work on vectors. See kernels/map/xaxpy.cl.

#include "ops/map/map.h"

enum { WGS, WPT, VW };

static const clb_parameter parameters[] = {
    [WGS] = {"WGS", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024, 2048)},
    [WPT] = {"WPT", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [VW] = {"VW", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_map_problem *map = clb_as_map(problem);
  return (clb_parameters){
      {[WGS] = clb_group_size(device, 256), [WPT] = 2, [VW] = clb_vector_width(map->x.dtype)}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (!clb_is_power_of_two(values[VW])) return "VW must be a power of two";
  if (values[WGS] > device->max_group_size) return "WGS exceeds the device's work-group size";
  return NULL;
}

static bool is_aligned(const clb_map_problem *map, int width) {
  return clb_view_cols_are_aligned(&map->x, width) && clb_view_cols_are_aligned(&map->z, width) &&
         (map->formula != CLB_MAP_MULTIPLY || clb_view_cols_are_aligned(&map->y, width));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_map_problem *map = clb_as_map(problem);
  // WPT is tuned on axpy. With one vector to read, twice as many keep as much in flight.
  const bool reads_one = map->formula == CLB_MAP_SCALE || map->formula == CLB_MAP_COPY;
  const int vectors = values[WPT] * (reads_one ? 2 : 1);
  clb_kernel kernel;
  clb_map_kernel_init(&kernel, "map/xaxpy.cl", map);
  clb_define(&kernel, "WGS", values[WGS]);
  clb_define(&kernel, "WPT", vectors);
  clb_define(&kernel, "VW", values[VW]);
  clb_pass_int(&kernel, is_aligned(map, values[VW]));
  const int64_t per_group = (int64_t)values[WGS] * vectors * values[VW];
  return clb_launch(call, &kernel, clb_ceil_div(map->z.rows, per_group), values[WGS]);
}

const clb_family clb_xaxpy = {
    .name = "Xaxpy",
    .operation = &clb_map_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1, .n = 1 << 22, .k = 1, .batch = 1},
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
