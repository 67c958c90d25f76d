// PanelTall: LU of a very tall panel on a GPU. See kernels/factor/tall_lu.cl.

#include "ops/factor/factor.h"
#include "runtime/device/rates.h"

enum { GROUP_SIZE, STEPS };

static const clb_parameter parameters[] = {
    [GROUP_SIZE] = {"GROUP_SIZE", 1, 1024, CLB_VALUES(128, 256, 512, 1024)},
    [STEPS] = {"STEPS", 1, 4, CLB_VALUES(1, 2, 3, 4)},
};

enum { LEAST_ROWS = 1024, LONGEST_STRIP = 12288, ROW_BYTES = 256 };

static int64_t size_of(const clb_view *a) {
  return (int64_t)clb_dtype_size(a->dtype);
}

// That share a matrix's rows. Each work-item reads one group's nominee.
static int64_t groups_of(const clb_view *a, const int *values) {
  return clb_min(clb_ceil_div(a->rows, values[GROUP_SIZE]), values[GROUP_SIZE]);
}

// With that of the work-group that finishes the steps, and so many that columns stay aligned.
static int most_nominees(const int *values) {
  return (int)clb_round_up(values[GROUP_SIZE] + 1, 16);
}

// The elements that a work-item loads before it uses one. They take a quarter of the registers.
static int loads_of(const clb_view *a, const int *values) {
  return (int)clb_min(32, (64 << 10) / (clb_max(256, values[GROUP_SIZE]) * size_of(a)));
}

static const char *violation_for(const clb_device *device, const clb_view *a, const int *values) {
  if (values[GROUP_SIZE] > device->max_group_size) {
    return "GROUP_SIZE exceeds the device's work-group size";
  }
  const int64_t row = CLB_WIDEST_PANEL + loads_of(a, values);
  const int64_t numbers = values[STEPS] * row + 2L * values[GROUP_SIZE];
  if (numbers * size_of(a) <= clb_usable_local_bytes(device)) return NULL;
  return "STEPS rows and the keys of GROUP_SIZE work-items exceed the device's local memory";
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  return violation_for(device, &clb_as_factor(problem)->a, values);
}

// A second step saves a launch, but has every work-group work through a whole column. That pays
// where each has a compute unit to itself, and its arithmetic is quick.
static clb_parameters defaults_for(const clb_device *device, const clb_view *a) {
  clb_parameters chosen = {{clb_group_size(device, 256), 1}};
  const bool has_room = a->batch * groups_of(a, chosen.values) < device->compute_units;
  const bool is_quick = clb_dtype_real(a->dtype) != CLB_FLOAT64 || clb_has_fast_float64(device);
  if (has_room && is_quick) chosen.values[STEPS] = 2;
  return chosen;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  return defaults_for(device, &clb_as_factor(problem)->a);
}

static bool can_run(const clb_device *device, const clb_view *a) {
  return device->type != CLB_CPU && !violation_for(device, a, defaults_for(device, a).values);
}

// Strips are faster while they hold two columns that are not too long.
int64_t clb_tall_width(const clb_device *device, const clb_view *a) {
  if (a->rows <= LEAST_ROWS || !can_run(device, a)) return 0;
  if (a->rows <= LONGEST_STRIP && clb_strip_width(device, a) > 1) return 0;
  return ROW_BYTES / size_of(a);
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  if (factor->method != CLB_LU || clb_dtype_is_16_bit(factor->a.dtype) ||
      !can_run(device, &factor->a)) {
    return CLB_DECLINES;
  }
  return clb_tall_width(device, &factor->a) ? CLB_BEST_FIT : CLB_POOR_FIT;
}

typedef struct {
  const clb_factor_problem *factor;
  clb_view workspaces;
  const int *values;
} job;

static void start_kernel(clb_kernel *kernel, const job *lu, const char *entry, int steps) {
  const clb_view *a = &lu->factor->a;
  clb_kernel_init(kernel, "factor/tall_lu.cl", entry, a->dtype, a->dtype);
  clb_define(kernel, "GROUP_SIZE", lu->values[GROUP_SIZE]);
  clb_define(kernel, "WIDEST_PANEL", CLB_WIDEST_PANEL);
  clb_define(kernel, "MOST_NOMINEES", most_nominees(lu->values));
  clb_define(kernel, "STEPS", steps);
  clb_define(kernel, "ROWS_AT_ONCE", loads_of(a, lu->values) / steps);
  clb_define(kernel, "COLS_AT_ONCE", loads_of(a, lu->values));
  clb_pass_int(kernel, a->rows);
  clb_pass_int(kernel, a->cols);
  clb_pass_int(kernel, groups_of(a, lu->values));
  clb_pass_buffer(kernel, lu->workspaces.buffer);
  clb_pass_int(kernel, clb_strip_pitch(a));
}

static clb_status take_steps(clb_call *call, const job *lu, int first, int steps, int turn) {
  const clb_factor_problem *factor = lu->factor;
  clb_kernel kernel;
  start_kernel(&kernel, lu, "take_steps", steps);
  clb_pass_view(&kernel, &factor->factors);
  clb_pass_view(&kernel, &factor->pivots);
  clb_pass_int(&kernel, factor->first_row);
  clb_pass_int_pair(&kernel, first, turn);
  const int64_t groups = factor->a.batch * (groups_of(&factor->a, lu->values) + 1);
  return clb_launch(call, &kernel, groups, lu->values[GROUP_SIZE]);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_view *a = &clb_as_factor(problem)->a;
  const int64_t numbers = a->cols * clb_strip_pitch(a) + 2L * most_nominees(values);
  job lu = {clb_as_factor(problem), clb_view_dense(a->dtype, 2 * a->batch, 1, numbers), values};
  CLB_TRY(clb_take_temporary_view(call, &lu.workspaces));
  clb_kernel kernel;
  start_kernel(&kernel, &lu, "start", values[STEPS]);
  clb_pass_view(&kernel, a);
  CLB_TRY(clb_launch(call, &kernel, a->batch * groups_of(a, values), values[GROUP_SIZE]));
  for (int first = 0, turn = 0; first < a->cols; turn ^= 1) {
    const int steps = a->cols - first < values[STEPS] ? 1 : values[STEPS];
    CLB_TRY(take_steps(call, &lu, first, steps, turn));
    call->has_written = call->mode == CLB_RUN;
    first += steps;
  }
  return CLB_OK;
}

const clb_family clb_panel_tall = {
    .name = "PanelTall",
    .operation = &clb_factor_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 16384, .n = 32, .k = 1, .batch = 1},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
