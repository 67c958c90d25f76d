// CopyCpu: copies and transpositions of lines with no gaps. See kernels/cpu/copy.cl.
#include "families/cpu/cores.h"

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
  const clb_view *a = &problem->a;
  const clb_view *c = &problem->c;
  if (device->type != CLB_CPU || a->rows != c->rows || a->cols != c->cols || c->col_stride != 1 ||
      (a->col_stride != 1 && a->row_stride != 1)) {
    return CLB_DECLINES;
  }
  return clb_view_size(c) >= LEAST_SIZE ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return (clb_parameters){{[TILE] = 32, [ITEMS_PER_CORE] = 1}};
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_view *a = &problem->a;
  const clb_view *c = &problem->c;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "cpu/copy.cl", "copy", a->dtype, c->dtype);
  clb_define(&kernel, "TILE", values[TILE]);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  clb_pass_long(&kernel, c->batch);
  clb_pass_scalar(&kernel, a->dtype, problem->alpha);
  clb_pass_view(&kernel, a);
  clb_pass_view(&kernel, c);
  clb_pass_int(&kernel, a->conjugate);
  clb_pass_int(&kernel, a->col_stride != 1);
  const int64_t workers = clb_cpu_workers(call->stream.queue->device, values[ITEMS_PER_CORE],
                                          (double)clb_view_size(c) / LEAST_SHARE);
  return clb_launch(&call->stream, &kernel, workers, 1);
}

const clb_family clb_copy_cpu = {
    .name = "CopyCpu",
    .operation = CLB_COPY,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {2048, 2048, 1, 1, .trans_a = true},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .objection = clb_no_objection,
    .run = run,
};
