// Transpose and Padtranspose: copies that turn columns into rows. Transpose moves plain data;
// Padtranspose also pads, scales, converts and follows any strides. They are two sets of parameters
// for one kernel. The band update turns its tiles in the same way.

#include "ops/copy/copy.h"

// Both families' tables are in this order; only Transpose has the last.
enum { ITEMS, STEPS, PAD, SHUFFLE };

static bool group_fits(const clb_device *device, const int *values) {
  return values[ITEMS] * values[ITEMS] <= device->max_group_size;
}

static bool tile_fits(const clb_device *device, const clb_problem *problem, const int *values) {
  const int64_t side = (int64_t)values[ITEMS] * values[STEPS];
  const int64_t size = (int64_t)clb_dtype_size(clb_dtype_of(problem));
  return side * (side + values[PAD]) * size <= device->local_bytes;
}

static bool suit_vectors(clb_view from, clb_view to, int width) {
  return clb_view_cols_are_aligned(&from, width) && clb_view_rows_are_aligned(&to, width);
}

// Where strides allow no vectors, neighbouring work-items had better move neighbouring elements.
// The width must divide the steps, which need not be a power of two.
static int width_of(const clb_copy_problem *copy, int steps) {
  const int width = (int)clb_min(clb_lowest_bit(steps), clb_vector_width(copy->from.dtype));
  return suit_vectors(clb_at_start(copy->from), clb_at_start(copy->to), width) ? width : 1;
}

// Four steps pay where they make one vector or the elements are narrow, if the matrix fills a tile.
static int steps_of(const clb_copy_problem *copy) {
  const bool gains = width_of(copy, 4) == 4 || clb_dtype_size(copy->from.dtype) <= 2;
  return gains && clb_min(copy->to.rows, copy->to.cols) >= 64 ? 4 : 2;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters chosen = {{[ITEMS] = 16, [STEPS] = steps_of(clb_as_copy(problem)), [PAD] = 1}};
  int *values = chosen.values;
  while (values[ITEMS] > 1 && !(group_fits(device, values) && tile_fits(device, problem, values))) {
    values[ITEMS] /= 2;
  }
  return chosen;
}

// Launches a kernel that includes kernels/copy/tiles.cl, with a work-group for each tile of `to`.
static clb_status launch_tiles(clb_call *call, clb_kernel *kernel, const clb_view *to,
                               const int *values, int width) {
  clb_define(kernel, "ITEMS", values[ITEMS]);
  clb_define(kernel, "STEPS", values[STEPS]);
  clb_define(kernel, "PAD", values[PAD]);
  clb_define(kernel, "SHUFFLE", values[SHUFFLE]);
  clb_define(kernel, "WIDTH", width);
  const int64_t side = (int64_t)values[ITEMS] * values[STEPS];
  const int64_t tiles = clb_ceil_div(to->rows, side) * clb_ceil_div(to->cols, side) * to->batch;
  return clb_launch(call, kernel, tiles, values[ITEMS] * values[ITEMS]);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  const int width = width_of(copy, values[STEPS]);
  clb_kernel kernel;
  clb_kernel_init(&kernel, "copy/transpose.cl", "transpose", copy->from.dtype, copy->to.dtype);
  clb_pass_copy(&kernel, copy);
  clb_pass_int(&kernel, copy->from.conjugate);
  clb_pass_int(&kernel, suit_vectors(copy->from, copy->to, width));
  return launch_tiles(call, &kernel, &copy->to, values, width);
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
  if (!clb_is_power_of_two(values[STEPS])) return "TRA_WPT must be a power of two";
  if (!group_fits(device, values)) return "TRA_DIM squared exceeds the device's work-group size";
  if (tile_fits(device, problem, values)) return NULL;
  return "a tile of TRA_DIM x TRA_WPT a side exceeds the device's local memory";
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
    .run = run,
};

static const clb_parameter padtranspose_parameters[] = {
    [ITEMS] = {"PADTRA_TILE", 1, 64, CLB_VALUES(8, 16, 32, 64)},
    [STEPS] = {"PADTRA_WPT", 1, 16, CLB_VALUES(1, 2, 4, 8, 16)},
    [PAD] = {"PADTRA_PAD", 0, 1, CLB_VALUES(0, 1)},
};

static clb_fit padtranspose_fit(const clb_device *device, const clb_problem *problem) {
  (void)device;
  return clb_view_is_column_major(&clb_as_copy(problem)->from) ? CLB_FAIR_FIT : CLB_DECLINES;
}

static const char *padtranspose_violation(const clb_device *device, const clb_problem *problem,
                                          const int *values) {
  if (!group_fits(device, values)) {
    return "PADTRA_TILE squared exceeds the device's work-group size";
  }
  if (tile_fits(device, problem, values)) return NULL;
  return "a tile of PADTRA_TILE x PADTRA_WPT a side exceeds the device's local memory";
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
    .run = run,
};

// The tile is small enough for several work-groups to share a compute unit. A CPU's lone work-item
// leaves its loops to the compiler's vectoriser.
static clb_parameters band_tiling(const clb_call *call, clb_dtype dtype) {
  const clb_device *device = call->queue->device;
  const int64_t room = clb_min(device->local_bytes, 18 << 10) / (int64_t)clb_dtype_size(dtype);
  int side = 64;
  while (side > 1 && (int64_t)side * (side + 1) > room) side /= 2;
  int items = device->type == CLB_CPU ? 1 : side;
  while (items > 1 && items * items > clb_call_group_size(call, 256)) items /= 2;
  return (clb_parameters){
      {[ITEMS] = items, [STEPS] = side / items, [PAD] = 1, [SHUFFLE] = items > 1}};
}

static clb_term transposed(clb_term term) {
  return (clb_term){
      term.factor, clb_view_transpose(term.view), {-term.band.most, -term.band.least}};
}

static void pass_term(clb_kernel *kernel, clb_dtype dtype, const clb_term *term, bool is_aligned) {
  const cl_int form[] = {(cl_int)clb_clamp(term->band.least, -CLB_MAX_SIDE, CLB_MAX_SIDE),
                         (cl_int)clb_clamp(term->band.most, -CLB_MAX_SIDE, CLB_MAX_SIDE),
                         term->view.conjugate, is_aligned};
  clb_pass_scalar(kernel, dtype, term->factor);
  clb_pass_view(kernel, &term->view);
  clb_pass_struct(kernel, form, sizeof form);
}

clb_status clb_update_band(clb_call *call, clb_band_update update) {
  const clb_view *c = &update.c.view;
  const clb_term absent = {.view = *c, .band = {CLB_MAX_SIDE, -CLB_MAX_SIDE}};
  if (clb_scalar_is(update.x.factor, 0)) update.x = absent;
  if (clb_scalar_is(update.y.factor, 0)) update.y = absent;
  if (clb_view_is_column_major(c)) {
    update = (clb_band_update){transposed(update.x), transposed(update.y), transposed(update.c),
                               update.diagonal, -update.diagonal_at};
  }
  const clb_dtype dtype = update.x.view.dtype;
  const bool turns_x = clb_view_is_column_major(&update.x.view);
  const clb_term *straight = turns_x ? &update.y : &update.x;
  const clb_term *turned = turns_x ? &update.x : &update.y;
  const clb_parameters tiling = band_tiling(call, dtype);
  const int *values = tiling.values;
  const int width = values[ITEMS] == 1 ? 1 : (int)clb_min(values[STEPS], clb_vector_width(dtype));

  clb_kernel kernel;
  clb_kernel_init(&kernel, "copy/band_update.cl", "update_band", dtype, c->dtype);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  pass_term(&kernel, dtype, straight, clb_view_rows_are_aligned(&straight->view, width));
  pass_term(&kernel, dtype, turned, clb_view_cols_are_aligned(&turned->view, width));
  pass_term(&kernel, dtype, &update.c, clb_view_rows_are_aligned(c, width));
  clb_pass_int(&kernel, update.diagonal);
  clb_pass_int(&kernel, update.diagonal_at);
  const clb_status status = launch_tiles(call, &kernel, c, values, width);
  return status == CLB_GROUP_TOO_LARGE ? clb_update_band(call, update) : status;
}
