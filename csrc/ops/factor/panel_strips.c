// PanelStrips: LU and QR of a tall panel on a GPU. See kernels/factor/panel_strips.cl.

#include "ops/copy/copy.h"
#include "ops/factor/factor.h"
#include "ops/factor/whole_rows.h"
#include "ops/gemm/gemm.h"

enum { GROUP_SIZE, STRIP_BYTES };  // the second is for each work-item

static const clb_parameter parameters[] = {
    [GROUP_SIZE] = {"GROUP_SIZE", 1, 1024, CLB_VALUES(32, 64, 128, 256, 512, 1024)},
    [STRIP_BYTES] = {"STRIP_BYTES", 16, 512, CLB_VALUES(64, 128, 256)},
};

enum {
  MOST_COLS = 8,
  ROW_BYTES = 64,  // at most. The sums of QR take that much local memory for each work-item
  DEFAULT_BYTES = 256,
  SPAN = 8,  // elements that a work-item unpacks
};

static int64_t size_of(const clb_view *a) {
  return (int64_t)clb_dtype_size(a->dtype);
}

// A work-item's. There are few such counts, since each is a program: powers of two, and for tall
// panels those half way between.
static int64_t rows_of(const clb_view *a, const int *values) {
  const int64_t least = clb_ceil_div(a->rows, values[GROUP_SIZE]);
  const int64_t power = clb_max(2, clb_ceil_power_of_two(least));
  return clb_round_up(least, power < 16 ? power : power / 4);
}

static int64_t cols_of(const clb_view *a, const int *values) {
  const int64_t bytes = clb_min(ROW_BYTES, values[STRIP_BYTES] / rows_of(a, values));
  return clb_min(MOST_COLS, bytes / size_of(a));
}

static const char *violation_for(const clb_device *device, const clb_view *a, const int *values) {
  if (!clb_is_power_of_two(values[GROUP_SIZE])) return "GROUP_SIZE is not a power of two";
  if (values[GROUP_SIZE] > device->max_group_size) {
    return "GROUP_SIZE exceeds the device's work-group size";
  }
  // SHARED_NUMBERS of strips_qr.cl, and a place for each work-item.
  const int64_t sums = clb_max(4, cols_of(a, values)) * size_of(a);
  if ((values[GROUP_SIZE] + 34) * (sums + 4) > clb_usable_local_bytes(device)) {
    return "the sums of GROUP_SIZE work-items exceed the device's local memory";
  }
  return cols_of(a, values) > 0 ? NULL : "a column exceeds GROUP_SIZE times STRIP_BYTES";
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  return violation_for(device, &clb_as_factor(problem)->a, values);
}

// A lone panel waits for each step, which many work-items shorten. In a large batch their sums and
// searches would be most of the work, so there a group is as small as can hold a whole strip.
static int wanted_size(const clb_device *device, const clb_view *a) {
  if (a->batch < clb_max(2, device->compute_units / 4)) return a->rows <= 256 ? 128 : 512;
  const int64_t bytes = a->rows * clb_min(ROW_BYTES, MOST_COLS * size_of(a));
  return (int)clb_clamp(clb_ceil_power_of_two(clb_ceil_div(bytes, DEFAULT_BYTES)), 32, 512);
}

static clb_parameters defaults_for(const clb_device *device, const clb_view *a) {
  clb_parameters chosen = {{clb_group_size(device, wanted_size(device, a)), DEFAULT_BYTES}};
  if (violation_for(device, a, chosen.values)) chosen.values[GROUP_SIZE] /= 2;
  return chosen;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  return defaults_for(device, &clb_as_factor(problem)->a);
}

int64_t clb_strip_width(const clb_device *device, const clb_view *a) {
  if (device->type == CLB_CPU || device->max_group_size < 2) return 0;
  const clb_parameters chosen = defaults_for(device, a);
  return violation_for(device, a, chosen.values) ? 0 : cols_of(a, chosen.values);
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  if ((factor->method != CLB_LU && factor->method != CLB_QR) ||
      clb_dtype_is_16_bit(factor->a.dtype) || !clb_strip_width(device, &factor->a)) {
    return CLB_DECLINES;
  }
  return factor->a.rows > 32 ? CLB_GOOD_FIT : CLB_POOR_FIT;
}

static clb_status launch_strip(clb_call *call, const clb_factor_problem *work, const int *values,
                               int64_t first) {
  const clb_view *a = &work->a;
  const char *file = work->method == CLB_LU ? "factor/strips_lu.cl" : "factor/strips_qr.cl";
  clb_kernel kernel;
  clb_kernel_init(&kernel, file, "factorise_strip", a->dtype, a->dtype);
  clb_define(&kernel, "GROUP_SIZE", values[GROUP_SIZE]);
  clb_define(&kernel, "WIDEST_PANEL", CLB_WIDEST_PANEL);
  clb_define(&kernel, "ROWS", (int)rows_of(a, values));
  clb_define(&kernel, "COLS", (int)cols_of(a, values));
  clb_pass_int(&kernel, a->rows);
  clb_pass_int(&kernel, a->cols);
  clb_pass_int(&kernel, first);
  clb_pass_buffer(&kernel, a->buffer);
  clb_pass_int(&kernel, a->col_stride);
  clb_pass_view(&kernel, &work->pivots);
  clb_pass_int(&kernel, work->first_row);
  const int64_t strips = clb_ceil_div(a->cols - first, cols_of(a, values));
  return clb_launch(call, &kernel, a->batch * strips, values[GROUP_SIZE]);
}

static clb_status unpack(clb_call *call, const clb_factor_problem *work, int group_size) {
  const clb_view *a = &work->a;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "factor/strips_unpack.cl", "unpack", a->dtype, a->dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "SPAN", SPAN);
  clb_pass_factor(&kernel, work);
  clb_pass_int(&kernel, work->first_row);
  clb_pass_int(&kernel, work->method == CLB_LU);
  const int64_t spans = work->method == CLB_LU ? a->rows * clb_ceil_div(a->cols, SPAN)
                                               : a->cols * clb_ceil_div(a->rows, SPAN);
  return clb_launch(call, &kernel, clb_ceil_div(a->batch * spans, group_size), group_size);
}

// t (1 + u) = d, where d is t's diagonal, and u is v^H v d above its own.
static clb_status complete_t(clb_call *call, const clb_factor_problem *work) {
  const clb_view *a = &work->a;
  clb_view u = clb_view_dense(a->dtype, a->batch, a->cols, a->cols);
  CLB_TRY(clb_take_temporary_view(call, &u));
  CLB_TRY(clb_gemm(call, (clb_scalar){1, 0}, clb_adjoint(work->v), *a, (clb_scalar){0, 0}, u,
                   work->base.math));
  return clb_substitute(call, clb_view_transpose(u), true, clb_view_transpose(work->t));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  clb_factor_problem work = *clb_as_factor(problem);
  const clb_view given = work.a;
  work.a = clb_view_matrix(given.dtype, given.batch, clb_strip_pitch(&given), given.cols, true);
  CLB_TRY(clb_take_temporary_view(call, &work.a));
  work.a.rows = given.rows;
  CLB_TRY(clb_copy(call, given, work.a));
  for (int64_t first = 0; first < given.cols; first += cols_of(&given, values)) {
    CLB_TRY(launch_strip(call, &work, values, first));
  }
  CLB_TRY(unpack(call, &work, (int)clb_min(values[GROUP_SIZE], 128)));
  if (work.method == CLB_LU) return CLB_OK;
  const clb_status status = complete_t(call, &work);
  call->has_written = true;
  return status;
}

const clb_family clb_panel_strips = {
    .name = "PanelStrips",
    .operation = &clb_factor_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
