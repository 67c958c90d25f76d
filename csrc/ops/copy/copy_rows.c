// Copy and Pad: copies that keep the direction of the rows. Copy moves plain data in vectors; Pad
// also pads, scales, converts and follows any strides. They are two shapes of one kernel.

#include "ops/copy/copy.h"

typedef struct {
  int items_x, items_y, steps_x, steps_y, width;
} tiling;

static clb_status launch(clb_call *call, const clb_copy_problem *copy, tiling tile) {
  const clb_view *to = &copy->to;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "copy/copy_rows.cl", "copy", copy->from.dtype, to->dtype);
  clb_define(&kernel, "ITEMS_X", tile.items_x);
  clb_define(&kernel, "ITEMS_Y", tile.items_y);
  clb_define(&kernel, "STEPS_X", tile.steps_x);
  clb_define(&kernel, "STEPS_Y", tile.steps_y);
  clb_define(&kernel, "WIDTH", tile.width);
  clb_pass_copy(&kernel, copy);
  clb_pass_int(&kernel, copy->from.conjugate);
  clb_pass_int(&kernel, clb_view_rows_are_aligned(&copy->from, tile.width) &&
                            clb_view_rows_are_aligned(to, tile.width));
  const int64_t down = clb_ceil_div(to->rows, (int64_t)tile.items_y * tile.steps_y);
  const int64_t across = clb_ceil_div(to->cols, (int64_t)tile.items_x * tile.steps_x * tile.width);
  return clb_launch(call, &kernel, down * across * to->batch, tile.items_x * tile.items_y);
}

// Both families' tables start with these.
enum { DIMX, DIMY };

static clb_parameters default_group(const clb_device *device) {
  const int across = clb_group_size(device, 32);
  return (clb_parameters){{[DIMX] = across, [DIMY] = clb_group_size(device, 256) / across}};
}

static bool group_fits(const clb_device *device, const int *values) {
  return values[DIMX] * values[DIMY] <= device->max_group_size;
}

enum { COPY_VW = 2, COPY_WPT };

static const clb_parameter copy_parameters[] = {
    [DIMX] = {"COPY_DIMX", 1, 1024, CLB_VALUES(8, 16, 32, 64)},
    [DIMY] = {"COPY_DIMY", 1, 1024, CLB_VALUES(4, 8, 16, 32)},
    [COPY_VW] = {"COPY_VW", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [COPY_WPT] = {"COPY_WPT", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_fit copy_fit(const clb_device *device, const clb_problem *problem) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  (void)device;
  const bool serves = clb_copy_is_plain(copy) && !clb_view_is_column_major(&copy->from);
  return serves ? CLB_GOOD_FIT : CLB_DECLINES;
}

static clb_parameters copy_defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters chosen = default_group(device);
  chosen.values[COPY_VW] = 16 / (int)clb_dtype_size(clb_dtype_of(problem));
  chosen.values[COPY_WPT] = 2;
  return chosen;
}

static const char *copy_violation(const clb_device *device, const clb_problem *problem,
                                  const int *values) {
  (void)problem;
  if (!clb_is_power_of_two(values[COPY_VW])) return "COPY_VW must be a power of two";
  if (group_fits(device, values)) return NULL;
  return "COPY_DIMX x COPY_DIMY exceeds the device's work-group size";
}

static clb_status copy_run(clb_call *call, const clb_problem *problem, const int *values) {
  return launch(call, clb_as_copy(problem),
                (tiling){values[DIMX], values[DIMY], 1, values[COPY_WPT], values[COPY_VW]});
}

const clb_family clb_copy_family = {
    .name = "Copy",
    .operation = &clb_copy_operation,
    .parameters = copy_parameters,
    .parameter_count = CLB_COUNT(copy_parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = copy_fit,
    .defaults = copy_defaults,
    .violation = copy_violation,
    .run = copy_run,
};

enum { PAD_WPTX = 2, PAD_WPTY };

static const clb_parameter pad_parameters[] = {
    [DIMX] = {"PAD_DIMX", 1, 1024, CLB_VALUES(8, 16, 32, 64)},
    [DIMY] = {"PAD_DIMY", 1, 1024, CLB_VALUES(4, 8, 16, 32)},
    [PAD_WPTX] = {"PAD_WPTX", 1, 16, CLB_VALUES(1, 2, 4)},
    [PAD_WPTY] = {"PAD_WPTY", 1, 16, CLB_VALUES(1, 2, 4)},
};

static clb_fit pad_fit(const clb_device *device, const clb_problem *problem) {
  (void)device;
  return clb_view_is_column_major(&clb_as_copy(problem)->from) ? CLB_DECLINES : CLB_FAIR_FIT;
}

static clb_parameters pad_defaults(const clb_device *device, const clb_problem *problem) {
  (void)problem;
  clb_parameters chosen = default_group(device);
  chosen.values[PAD_WPTX] = chosen.values[PAD_WPTY] = 2;
  return chosen;
}

static const char *pad_violation(const clb_device *device, const clb_problem *problem,
                                 const int *values) {
  (void)problem;
  if (group_fits(device, values)) return NULL;
  return "PAD_DIMX x PAD_DIMY exceeds the device's work-group size";
}

static clb_status pad_run(clb_call *call, const clb_problem *problem, const int *values) {
  return launch(call, clb_as_copy(problem),
                (tiling){values[DIMX], values[DIMY], values[PAD_WPTX], values[PAD_WPTY], 1});
}

const clb_family clb_pad_family = {
    .name = "Pad",
    .operation = &clb_copy_operation,
    .parameters = pad_parameters,
    .parameter_count = CLB_COUNT(pad_parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = pad_fit,
    .defaults = pad_defaults,
    .violation = pad_violation,
    .run = pad_run,
};
