// PanelRows: Cholesky's factorisation of a panel, and LU and Jacobi's method for small matrices, on
// a GPU. See panel_rows.cl and rows_jacobi.cl in kernels/factor.

#include "ops/factor/factor.h"

enum { GROUP_SIZE };

static const clb_parameter parameters[] = {
    [GROUP_SIZE] = {"GROUP_SIZE", 8, 1024, CLB_VALUES(32, 64, 128, 256)},
};

enum { DEFAULT_SIZE = 128, LEAST_WIDTH = 8, WIDEST = 64, WIDEST_LU = 32, WIDEST_JACOBI = 128 };

enum { JACOBI_ITEMS = 3 };  // by default, for each row: one holds z's, and the others share a's

// A row takes up to half of a work-item's registers, of which NVIDIA's have twice as many.
static int64_t longest_row(const clb_device *device, clb_dtype dtype) {
  return (device->nvidia_sm ? 512 : 256) / (int64_t)clb_dtype_size(dtype);
}

int64_t clb_rows_width(const clb_device *device, clb_dtype dtype) {
  const int64_t size = (int64_t)clb_dtype_size(dtype);
  const bool has_room =
      device->max_group_size >= DEFAULT_SIZE && device->local_bytes >= 2 * DEFAULT_SIZE * size;
  if (device->type == CLB_CPU || !has_room) return 0;
  return clb_min(WIDEST, longest_row(device, dtype));
}

// Half of the matrix and two steps' rotations lie in local memory.
int64_t clb_rows_jacobi_width(const clb_device *device, clb_dtype dtype) {
  const int64_t room = clb_usable_local_bytes(device) / (int64_t)clb_dtype_size(dtype);
  int64_t width = device->type == CLB_CPU ? 0 : clb_min(WIDEST_JACOBI, longest_row(device, dtype));
  while (width * (width / 2 + 8) > room || JACOBI_ITEMS * width > device->max_group_size)
    width /= 2;
  return width < LEAST_WIDTH ? 0 : width;
}

// A team has as many work-items. One for a tall matrix has a whole group.
static int64_t width_of(const clb_factor_problem *factor) {
  const int64_t side = factor->method == CLB_LU ? factor->a.rows : factor->a.cols;
  return clb_max(LEAST_WIDTH, clb_ceil_power_of_two(side));
}

static int64_t widest_for(const clb_device *device, const clb_factor_problem *factor) {
  const clb_dtype dtype = factor->a.dtype;
  if (factor->method == CLB_QR || clb_dtype_is_16_bit(dtype)) return 0;
  if (factor->method == CLB_JACOBI) return clb_rows_jacobi_width(device, dtype);
  return clb_min(factor->method == CLB_LU ? WIDEST_LU : WIDEST, clb_rows_width(device, dtype));
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  return width_of(factor) <= widest_for(device, factor) ? CLB_BEST_FIT : CLB_DECLINES;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  if (factor->method == CLB_JACOBI) return (clb_parameters){{JACOBI_ITEMS * (int)width_of(factor)}};
  return (clb_parameters){{clb_group_size(device, DEFAULT_SIZE)}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  const int64_t size = values[GROUP_SIZE];
  if (size > device->max_group_size) return "GROUP_SIZE exceeds the device's work-group size";
  if (2 * size * (int64_t)clb_dtype_size(factor->a.dtype) > device->local_bytes) {
    return "two numbers for each of GROUP_SIZE work-items exceed the device's local memory";
  }
  const int64_t width = width_of(factor);
  const bool needs_others = factor->a.rows > width || factor->method == CLB_JACOBI;
  if (size % width == 0 && (size > width || !needs_others)) return NULL;
  return "GROUP_SIZE must be a multiple of the columns, rounded up to a power of two from 8 on, "
         "and for a tall panel or rotations at least twice that";
}

static clb_status diagonalise(clb_call *call, const clb_factor_problem *factor, int group_size) {
  const clb_view *a = &factor->a;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "factor/rows_jacobi.cl", "diagonalise", a->dtype, a->dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "WIDTH", (int)width_of(factor));
  clb_pass_int(&kernel, a->cols);
  clb_pass_view(&kernel, a);
  clb_pass_view(&kernel, &factor->factors);
  clb_pass_int(&kernel, factor->sweeps);
  clb_pass_int(&kernel, clb_view_rows_suit_vectors(&factor->factors));
  return clb_launch(call, &kernel, a->batch, group_size);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  if (factor->method == CLB_JACOBI) return diagonalise(call, factor, values[GROUP_SIZE]);
  const clb_view *a = &factor->a;
  const int64_t width = width_of(factor);
  const int64_t team_size = a->rows > width ? values[GROUP_SIZE] : width;
  const int64_t slabs = a->rows > width ? clb_ceil_div(a->rows - width, team_size - width) : 1;
  const char *file = factor->method == CLB_LU ? "factor/rows_lu.cl" : "factor/rows_cholesky.cl";
  clb_kernel kernel;
  clb_kernel_init(&kernel, file, "factorise_rows", a->dtype, a->dtype);
  clb_define(&kernel, "GROUP_SIZE", values[GROUP_SIZE]);
  clb_define(&kernel, "WIDTH", (int)width);
  clb_pass_int(&kernel, a->rows);
  clb_pass_int(&kernel, a->cols);
  clb_pass_int(&kernel, a->batch);
  clb_pass_view(&kernel, a);
  clb_pass_view(&kernel, &factor->factors);
  clb_pass_view(&kernel, &factor->pivots);
  clb_pass_int(&kernel, factor->first_row);
  clb_pass_int_pair(&kernel, (int)team_size, (int)slabs);
  clb_pass_int_pair(&kernel, clb_view_rows_suit_vectors(a),
                    clb_view_rows_suit_vectors(&factor->factors));
  const int64_t groups = clb_ceil_div(a->batch * slabs, values[GROUP_SIZE] / team_size);
  return clb_launch(call, &kernel, groups, values[GROUP_SIZE]);
}

const clb_family clb_panel_rows = {
    .name = "PanelRows",
    .operation = &clb_factor_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 16, .n = 16, .k = 1, .batch = 4096},
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
