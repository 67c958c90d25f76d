// Invert: the diagonal blocks of trsm. It applies their inverses by substitution, because a product
// with a block's computed inverse is not backward stable.

#include "families/invert.h"

#include "families/cpu/diagonal_block.h"
#include "families/registry.h"

enum { ROWS };  // that a work-item holds in registers
enum { GPU_COLS = 32, GPU_GROUP_SIZE = 256, PANEL_PAD = 4 };

static const clb_parameter parameters[] = {
    [ROWS] = {"INTERNAL_BLOCK_SIZE", 1, 32, CLB_VALUES(2, 3, 4, 6, 8, 16)},
};

// A work-group solves `cols` columns, with `workers` work-items on each.
typedef struct {
  int64_t cols, workers;
} group;

static bool group_fits(const clb_device *device, const clb_problem *problem, int rows, group g) {
  const int64_t numbers = rows * ((rows + 1) * g.workers + PANEL_PAD + g.cols);
  return numbers * clb_number_size(problem) <= clb_min(device->local_bytes, 47 << 10);
}

static group group_of(const clb_stream *stream, const clb_problem *problem, int rows) {
  const clb_device *device = stream->queue->device;
  const int size = clb_stream_group_size(stream, GPU_GROUP_SIZE);
  group g = {.cols = clb_min(size, GPU_COLS)};
  g.workers = clb_min(size / g.cols, clb_ceil_div(CLB_INVERT_BLOCK, rows));
  while (g.workers > 1 && !group_fits(device, problem, rows, g)) g.workers /= 2;
  while (g.cols > 1 && !group_fits(device, problem, rows, g)) g.cols /= 2;
  return g;
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  if (device->type == CLB_CPU || group_fits(device, problem, values[ROWS], (group){1, 1})) {
    return NULL;
  }
  return "a block of INTERNAL_BLOCK_SIZE a side exceeds the device's local memory";
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  if (device->type == CLB_CPU) return (clb_parameters){{clb_cpu_block_rows(problem->a.dtype)}};
  // 16 complex rows spill out of an AMD card's registers. On NVIDIA's they leave room for only one
  // work-group on a compute unit.
  const bool is_roomy = device->nvidia_sm && problem->c.cols <= GPU_COLS * device->compute_units;
  clb_parameters chosen = {{clb_dtype_is_complex(problem->a.dtype) && !is_roomy ? 8 : 16}};
  while (chosen.values[ROWS] > 1 && objection(device, problem, chosen.values)) {
    chosen.values[ROWS] /= 2;
  }
  return chosen;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return CLB_GOOD_FIT;
}

static clb_status run_in_groups(clb_stream *stream, clb_problem problem, int rows) {
  if (!problem.structure.lower) {
    problem.b = clb_reverse_rows(problem.b);
    problem.c = clb_reverse_rows(problem.c);
  }
  const group g = group_of(stream, &problem, rows);
  clb_kernel kernel;
  clb_begin_block_kernel(&kernel, "invert.cl", "invert", &problem);
  clb_define(&kernel, "ROWS", rows);
  clb_define(&kernel, "COLS", (int)g.cols);
  clb_define(&kernel, "WORKERS", (int)g.workers);
  return clb_launch(stream, &kernel, clb_ceil_div(problem.c.cols, g.cols),
                    (int)(g.cols * g.workers));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  clb_stream *stream = &call->stream;
  if (stream->queue->device->type == CLB_CPU)
    return clb_solve_block_on_cpu(stream, problem, values[ROWS]);
  const clb_status status = run_in_groups(stream, *problem, values[ROWS]);
  return status == CLB_GROUP_TOO_LARGE ? run(call, problem, values) : status;
}

const clb_family clb_invert = {
    .name = "Invert",
    .operation = CLB_INVERT,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
