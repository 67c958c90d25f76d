// Transpose and Padtranspose: copies that turn columns into rows. Transpose moves plain data in
// vectors; Padtranspose also pads, scales, converts and follows any strides. They are two shapes of
// one kernel.

#include "ops/copy/copy.h"

// Both families' tables are in this order; only Transpose has the last.
enum { ITEMS, STEPS, PAD, SHUFFLE };

static bool group_fits(const clb_device *device, const int *values) {
  return values[ITEMS] * values[ITEMS] <= device->max_group_size;
}

static bool tile_fits(const clb_device *device, const clb_copy_problem *copy, const int *values) {
  const int64_t side = (int64_t)values[ITEMS] * values[STEPS];
  const int64_t size = (int64_t)clb_dtype_size(copy->from.dtype);
  return side * (side + values[PAD]) * size <= device->local_bytes;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  clb_parameters chosen = {{[ITEMS] = 16, [STEPS] = 2, [PAD] = 1}};
  int *values = chosen.values;
  while (values[ITEMS] > 1 && !(group_fits(device, values) && tile_fits(device, copy, values))) {
    values[ITEMS] /= 2;
  }
  return chosen;
}

static clb_status launch(clb_call *call, const clb_copy_problem *copy, const int *values,
                         int width) {
  const clb_view *to = &copy->to;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "copy/transpose.cl", "transpose", copy->from.dtype, to->dtype);
  clb_define(&kernel, "ITEMS", values[ITEMS]);
  clb_define(&kernel, "STEPS", values[STEPS]);
  clb_define(&kernel, "PAD", values[PAD]);
  clb_define(&kernel, "SHUFFLE", values[SHUFFLE]);
  clb_define(&kernel, "WIDTH", width);
  clb_pass_copy(&kernel, copy);
  clb_pass_int(&kernel, copy->from.conjugate);
  clb_pass_int(&kernel, clb_view_cols_are_aligned(&copy->from, width) &&
                            clb_view_rows_are_aligned(to, width));
  const int64_t side = (int64_t)values[ITEMS] * values[STEPS];
  const int64_t tiles = clb_ceil_div(to->rows, side) * clb_ceil_div(to->cols, side) * to->batch;
  return clb_launch(call, &kernel, tiles, values[ITEMS] * values[ITEMS]);
}

static const clb_parameter transpose_parameters[] = {
    [ITEMS] = {"TRA_DIM", 1, 64, CLB_VALUES(4, 8, 16, 32, 64)},
    [STEPS] = {"TRA_WPT", 1, 16, CLB_VALUES(1, 2, 4, 8, 16)},
    [PAD] = {"TRA_PAD", 0, 1, CLB_VALUES(0, 1)},
    [SHUFFLE] = {"TRA_SHUFFLE", 0, 1, CLB_VALUES(0, 1)},
};

static clb_fit transpose_fit(const clb_device *device, const clb_problem *problem) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  (void)device;
  const bool serves = clb_copy_is_plain(copy) && clb_view_is_column_major(&copy->from);
  return serves ? CLB_GOOD_FIT : CLB_DECLINES;
}

static const char *transpose_violation(const clb_device *device, const clb_problem *problem,
                                       const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  if (!clb_is_power_of_two(values[STEPS])) return "TRA_WPT must be a power of two";
  if (!group_fits(device, values)) return "TRA_DIM squared exceeds the device's work-group size";
  if (tile_fits(device, copy, values)) return NULL;
  return "a tile of TRA_DIM x TRA_WPT a side exceeds the device's local memory";
}

static clb_status transpose_run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  const int width = (int)clb_min(values[STEPS], clb_vector_width(copy->from.dtype));
  return launch(call, copy, values, width);
}

const clb_family clb_transpose_family = {
    .name = "Transpose",
    .operation = &clb_copy_operation,
    .parameters = transpose_parameters,
    .parameter_count = CLB_COUNT(transpose_parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1, .trans_a = true},
    .fit = transpose_fit,
    .defaults = defaults,
    .violation = transpose_violation,
    .run = transpose_run,
};

static const clb_parameter padtranspose_parameters[] = {
    [ITEMS] = {"PADTRA_TILE", 1, 64, CLB_VALUES(8, 16, 32, 64)},
    [STEPS] = {"PADTRA_WPT", 1, 16, CLB_VALUES(1, 2, 4, 8, 16)},
    [PAD] = {"PADTRA_PAD", 0, 1, CLB_VALUES(0, 1)},
};

static clb_fit padtranspose_fit(const clb_device *device, const clb_problem *problem) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  (void)device;
  return clb_view_is_column_major(&copy->from) ? CLB_FAIR_FIT : CLB_DECLINES;
}

static const char *padtranspose_violation(const clb_device *device, const clb_problem *problem,
                                          const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  if (!group_fits(device, values)) {
    return "PADTRA_TILE squared exceeds the device's work-group size";
  }
  if (tile_fits(device, copy, values)) return NULL;
  return "a tile of PADTRA_TILE x PADTRA_WPT a side exceeds the device's local memory";
}

static clb_status padtranspose_run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  return launch(call, copy, values, 1);
}

const clb_family clb_padtranspose_family = {
    .name = "Padtranspose",
    .operation = &clb_copy_operation,
    .parameters = padtranspose_parameters,
    .parameter_count = CLB_COUNT(padtranspose_parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1, .trans_a = true},
    .fit = padtranspose_fit,
    .defaults = defaults,
    .violation = padtranspose_violation,
    .run = padtranspose_run,
};
