// Xdot: reductions in two passes. See kernels/reduce/xdot.cl.

#include "ops/reduce/reduce.h"

enum { WGS1, WGS2 };

static const clb_parameter parameters[] = {
    [WGS1] = {"WGS1", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024)},
    [WGS2] = {"WGS2", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024)},
};

enum {
  PIECE_BYTES = 16,
  PIECES = 4,             // that a work-item loads at once
  ITEMS_PER_UNIT = 8192,  // several times what a unit holds, so that none idles long at the end
  MOST_TILES = 1024,      // for one work-group, as long sums lose digits
  FEW_TILES = 4,          // take one work-group less time than a second launch would
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int64_t room = device->local_bytes / clb_partial_bytes(reduce);
  const int size = clb_group_size(device, (int)clb_min(256, room));
  return (clb_parameters){{[WGS1] = size, [WGS2] = size}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  if (values[WGS1] > device->max_group_size) return "WGS1 exceeds the device's work-group size";
  if (values[WGS2] > device->max_group_size) return "WGS2 exceeds the device's work-group size";
  if (clb_max(values[WGS1], values[WGS2]) * clb_partial_bytes(reduce) > device->local_bytes) {
    return "the partial results of WGS1 or WGS2 work-items exceed the device's local memory";
  }
  return NULL;
}

static int piece_size(const clb_reduce_problem *reduce) {
  return PIECE_BYTES / (int)clb_dtype_size(reduce->x.dtype);
}

static clb_status launch(clb_call *call, const clb_reduce_problem *reduce, clb_buffer partials,
                         int64_t count, int64_t groups, int group_size) {
  const int width = piece_size(reduce);
  clb_kernel kernel;
  clb_reduce_kernel_init(&kernel, "reduce/xdot.cl", reduce, partials, count);
  clb_define(&kernel, "WGS", group_size);
  clb_define(&kernel, "PIECES", PIECES);
  clb_define(&kernel, "VW", width);
  clb_pass_int(&kernel,
               clb_view_cols_are_aligned(&reduce->x, width) &&
                   (reduce->reduction != CLB_DOT || clb_view_cols_are_aligned(&reduce->y, width)));
  return clb_launch(call, &kernel, groups, group_size);
}

// Every group gets the same number of tiles, or one fewer.
static int64_t count_groups(const clb_device *device, const clb_reduce_problem *reduce,
                            int group_size) {
  const int64_t tiles =
      clb_ceil_div(reduce->x.rows, (int64_t)group_size * PIECES * piece_size(reduce));
  if (tiles <= FEW_TILES) return 1;
  const int64_t wanted = (int64_t)device->compute_units * (ITEMS_PER_UNIT / group_size);
  return clb_ceil_div(tiles, clb_min(clb_ceil_div(tiles, wanted), MOST_TILES));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int64_t groups = count_groups(call->queue->device, reduce, values[WGS1]);
  clb_buffer partials;
  CLB_TRY(clb_take_partials(call, reduce, groups, &partials));
  CLB_TRY(launch(call, reduce, partials, 0, groups, values[WGS1]));
  return groups > 1 ? launch(call, reduce, partials, groups, 1, values[WGS2]) : CLB_OK;
}

const clb_family clb_xdot = {
    .name = "Xdot",
    .operation = &clb_reduce_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
    .is_staged = true,
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
