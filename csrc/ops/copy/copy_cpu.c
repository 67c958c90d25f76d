// CopyCpu: copies and transpositions of lines with no gaps. See kernels/copy/copy_cpu.cl.
#include "ops/copy/copy.h"
#include "problem/cpu.h"

enum { TILE, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [TILE] = {"TILE", 4, 128, CLB_VALUES(16, 32, 64, 128)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 4, 16)},
};

enum {
  LEAST_SIZE = 1 << 11,   // with fewer elements, the launch is most of the time
  LEAST_SHARE = 1 << 15,  // elements, for one work-item
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  const clb_view *from = &copy->from;
  const clb_view *to = &copy->to;
  if (device->type != CLB_CPU || from->rows != to->rows || from->cols != to->cols ||
      to->col_stride != 1 || (from->col_stride != 1 && from->row_stride != 1)) {
    return CLB_DECLINES;
  }
  return clb_view_size(to) >= LEAST_SIZE ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return (clb_parameters){{[TILE] = 32, [ITEMS_PER_CORE] = 1}};
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_copy_problem *copy = clb_as_copy(problem);
  const clb_view *from = &copy->from;
  const clb_view *to = &copy->to;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "copy/copy_cpu.cl", "copy", from->dtype, to->dtype);
  clb_define(&kernel, "TILE", values[TILE]);
  clb_pass_int(&kernel, to->rows);
  clb_pass_int(&kernel, to->cols);
  clb_pass_long(&kernel, to->batch);
  clb_pass_scalar(&kernel, from->dtype, copy->alpha);
  clb_pass_view(&kernel, from);
  clb_pass_view(&kernel, to);
  clb_pass_int(&kernel, from->conjugate);
  clb_pass_int(&kernel, from->col_stride != 1);
  const int64_t workers = clb_cpu_workers(call->queue->device, values[ITEMS_PER_CORE],
                                          (double)clb_view_size(to) / LEAST_SHARE);
  return clb_launch(call, &kernel, workers, 1);
}

const clb_family clb_copy_cpu = {
    .name = "CopyCpu",
    .operation = &clb_copy_operation,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1, .trans_a = true},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = clb_no_violation,
    .run = run,
};
