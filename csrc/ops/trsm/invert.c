// Invert: the diagonal blocks of trsm. It applies their inverses by substitution, because a product
// with a block's computed inverse is not backward stable.

#include "ops/trsm/trsm.h"

enum { ROWS };  // that a work-item holds in registers
enum { GPU_COLS = 32, GPU_GROUP_SIZE = 256, PANEL_PAD = 4 };

static const clb_parameter parameters[] = {
    [ROWS] = {"INTERNAL_BLOCK_SIZE", 1, 32, CLB_VALUES(2, 3, 4, 6, 8, 16)},
};

// A work-group solves `cols` columns, with `workers` work-items on each.
typedef struct {
  int64_t cols, workers;
} group;

static bool group_fits(const clb_device *device, const clb_trsm_problem *trsm, int rows, group g) {
  const int64_t numbers = rows * ((rows + 1) * g.workers + PANEL_PAD + g.cols);
  return numbers * clb_widened_size(trsm->a.dtype) <= clb_min(device->local_bytes, 47 << 10);
}

static group group_of(const clb_call *call, const clb_trsm_problem *trsm, int rows) {
  const clb_device *device = call->queue->device;
  const int size = clb_call_group_size(call, GPU_GROUP_SIZE);
  group g = {.cols = clb_min(size, GPU_COLS)};
  g.workers = clb_min(size / g.cols, clb_ceil_div(CLB_TRSM_BLOCK, rows));
  while (g.workers > 1 && !group_fits(device, trsm, rows, g)) g.workers /= 2;
  while (g.cols > 1 && !group_fits(device, trsm, rows, g)) g.cols /= 2;
  return g;
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_trsm_problem *trsm = clb_as_trsm(problem);
  if (device->type == CLB_CPU || group_fits(device, trsm, values[ROWS], (group){1, 1})) {
    return NULL;
  }
  return "a block of INTERNAL_BLOCK_SIZE a side exceeds the device's local memory";
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_trsm_problem *trsm = clb_as_trsm(problem);
  if (device->type == CLB_CPU) return (clb_parameters){{clb_cpu_block_rows(trsm->a.dtype)}};
  // 16 complex rows spill out of an AMD card's registers. On NVIDIA's they leave room for only one
  // work-group on a compute unit.
  const bool is_roomy = device->nvidia_sm && trsm->x.cols <= GPU_COLS * device->compute_units;
  clb_parameters chosen = {{clb_dtype_is_complex(trsm->a.dtype) && !is_roomy ? 8 : 16}};
  while (chosen.values[ROWS] > 1 && violation(device, problem, chosen.values)) {
    chosen.values[ROWS] /= 2;
  }
  return chosen;
}

static clb_status run_in_groups(clb_call *call, clb_trsm_problem trsm, int rows) {
  if (!trsm.is_lower) {
    trsm.b = clb_reverse_rows(trsm.b);
    trsm.x = clb_reverse_rows(trsm.x);
  }
  const group g = group_of(call, &trsm, rows);
  clb_kernel kernel;
  clb_begin_block_kernel(&kernel, "trsm/invert.cl", "invert", &trsm);
  clb_define(&kernel, "ROWS", rows);
  clb_define(&kernel, "COLS", (int)g.cols);
  clb_define(&kernel, "WORKERS", (int)g.workers);
  return clb_launch(call, &kernel, clb_ceil_div(trsm.x.cols, g.cols), (int)(g.cols * g.workers));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_trsm_problem *trsm = clb_as_trsm(problem);
  if (call->queue->device->type == CLB_CPU)
    return clb_run_block_on_cpu(call, trsm, values[ROWS], true);
  const clb_status status = run_in_groups(call, *trsm, values[ROWS]);
  return status == CLB_GROUP_TOO_LARGE ? run(call, problem, values) : status;
}

const clb_family clb_invert = {
    .name = "Invert",
    .operation = &clb_trsm_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
