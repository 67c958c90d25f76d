// Panel: a work-group factorises each narrow matrix. See kernels/factor/panel.cl.

#include "ops/factor/factor.h"
#include "problem/cpu.h"

enum { GROUP_SIZE, LOCAL_KIB };

static const clb_parameter parameters[] = {
    [GROUP_SIZE] = {"GROUP_SIZE", 1, 1024, CLB_VALUES(1, 32, 64, 128, 256, 512, 1024)},
    [LOCAL_KIB] = {"LOCAL_KIB", 0, 96, CLB_VALUES(0, 2, 10, 40, 80)},
};

enum {
  SEARCH_BYTES = 12,  // of local memory, for each work-item
  GROUPS_PER_GPU_UNIT = 32,
  MOST_WORKSPACE = 64 << 20,  // unless one panel needs more
};

// Odd, and for long columns more than a cache line past a power of two.
static int64_t pitch_of(const clb_view *a) {
  return (a->rows + (a->rows > 64 ? 16 : 0)) | 1;
}

// The numbers that a group works in: the panel, a square and the spare ones.
static int64_t share_of(const clb_factor_problem *factor, int group_size) {
  const int64_t cols = factor->a.cols;
  const bool has_square = factor->method == CLB_QR || factor->method == CLB_JACOBI;
  return pitch_of(&factor->a) * cols + (has_square ? ((cols | 1) + 2) * cols + 2 + group_size : 0);
}

static int64_t number_size(const clb_problem *problem) {
  return (int64_t)clb_dtype_size(clb_dtype_of(problem));
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (values[GROUP_SIZE] > device->max_group_size) {
    return "GROUP_SIZE exceeds the device's work-group size";
  }
  const int64_t bytes = 1024L * values[LOCAL_KIB] + (int64_t)SEARCH_BYTES * values[GROUP_SIZE];
  if (bytes <= clb_usable_local_bytes(device)) return NULL;
  return "LOCAL_KIB and the search of GROUP_SIZE work-items exceed the device's local memory";
}

static bool fits_locally(const clb_problem *problem, const int *values) {
  const int64_t share = share_of(clb_as_factor(problem), values[GROUP_SIZE]);
  return share * number_size(problem) <= 1024L * values[LOCAL_KIB];
}

// Few sizes of group and of local memory, since each is a program.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  if (device->type == CLB_CPU) return (clb_parameters){{[GROUP_SIZE] = 1}};
  const int64_t items = factor->a.rows * (factor->method == CLB_JACOBI ? factor->a.cols / 4 : 1);
  const int64_t wanted = items <= 64 ? 32 : items <= 1024 ? 256 : 1024;
  const int size = clb_group_size(device, (int)clb_min(wanted, device->local_bytes / SEARCH_BYTES));
  for (int i = 0; i < parameters[LOCAL_KIB].value_count; i++) {
    const clb_parameters each = {{size, parameters[LOCAL_KIB].values[i]}};
    if (fits_locally(problem, each.values) && !violation(device, problem, each.values)) return each;
  }
  return (clb_parameters){{[GROUP_SIZE] = size}};
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device;
  return clb_dtype_is_16_bit(clb_dtype_of(problem)) ? CLB_DECLINES : CLB_FAIR_FIT;
}

// See kernels/factor/cpu_jacobi.cl.
static clb_status diagonalise_in_vectors(clb_call *call, const clb_factor_problem *factor) {
  const clb_device *device = call->queue->device;
  const clb_view *a = &factor->a;
  const int width = clb_cpu_vector_width(device, a->dtype);
  const int lanes = clb_dtype_is_complex(a->dtype) ? width / 2 : width;
  const int64_t span = clb_round_up(clb_ceil_div(a->cols, 2), lanes);
  const int64_t pitch = 2 * span + lanes + clb_round_up(a->cols, lanes);
  const int64_t groups = clb_min(device->compute_units, a->batch);
  clb_buffer workspace;
  CLB_TRY(
      clb_take_temporary(call, groups * a->cols * pitch * number_size(&factor->base), &workspace));

  clb_kernel kernel;
  clb_kernel_init(&kernel, "factor/cpu_jacobi.cl", "diagonalise", a->dtype, a->dtype);
  clb_define(&kernel, "GROUP_SIZE", 1);
  clb_define(&kernel, "VECTOR_WIDTH", width);
  clb_define(&kernel, "MOST_PAIRS", CLB_WIDEST_PANEL / 2);
  clb_pass_int(&kernel, a->cols);
  clb_pass_int(&kernel, a->batch);
  clb_pass_view(&kernel, a);
  clb_pass_view(&kernel, &factor->factors);
  clb_pass_int(&kernel, factor->sweeps);
  clb_pass_buffer(&kernel, workspace);
  clb_pass_int(&kernel, span);
  clb_pass_int(&kernel, pitch);
  return clb_launch(call, &kernel, groups, 1);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  static const char *const files[] = {[CLB_LU] = "factor/lu.cl",
                                      [CLB_CHOLESKY] = "factor/cholesky.cl",
                                      [CLB_QR] = "factor/qr.cl",
                                      [CLB_JACOBI] = "factor/jacobi.cl"};
  const clb_factor_problem *factor = clb_as_factor(problem);
  const clb_device *device = call->queue->device;
  const bool is_local = fits_locally(problem, values);
  const bool is_one_core = device->type == CLB_CPU && values[GROUP_SIZE] == 1 && !is_local;
  if (factor->method == CLB_JACOBI && is_one_core) return diagonalise_in_vectors(call, factor);
  const int64_t size = number_size(problem);
  const int64_t share = clb_round_up(share_of(factor, values[GROUP_SIZE]), 64);
  const int64_t room = clb_min(MOST_WORKSPACE, device->max_buffer_bytes);
  int64_t groups = device->compute_units * (device->type == CLB_CPU ? 1L : GROUPS_PER_GPU_UNIT);
  groups =
      clb_clamp(is_local ? groups : room / (share * size), 1, clb_min(groups, factor->a.batch));
  clb_buffer workspace = {0};
  if (!is_local) CLB_TRY(clb_take_temporary(call, groups * share * size, &workspace));

  clb_kernel kernel;
  clb_kernel_init(&kernel, files[factor->method], "factorise_panels", factor->a.dtype,
                  factor->a.dtype);
  clb_define(&kernel, "GROUP_SIZE", values[GROUP_SIZE]);
  clb_define(&kernel, "LOCAL_NUMBERS", is_local ? 1024 * values[LOCAL_KIB] / (int)size : 0);
  clb_pass_factor(&kernel, factor);
  clb_pass_int_pair(&kernel, factor->first_row, factor->sweeps);
  clb_pass_buffer(&kernel, workspace);
  clb_pass_long(&kernel, pitch_of(&factor->a));
  clb_pass_long(&kernel, share);
  return clb_launch(call, &kernel, groups, values[GROUP_SIZE]);
}

const clb_family clb_panel = {
    .name = "Panel",
    .operation = &clb_factor_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
