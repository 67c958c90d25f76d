// AxpyCpu: vectors in whole SIMD registers, whatever their alignment. See kernels/cpu/map.cl.
#include "families/cpu/cores.h"
#include "families/map.h"

enum { VECTOR_WIDTH, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 4, 16)},
};

enum {
  LEAST_SIZE = 1 << 7,            // with fewer elements, the launch is most of the time
  LEAST_SHARE_BYTES = 128 << 10,  // of x, for one work-item
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  if (device->type != CLB_CPU) return CLB_DECLINES;
  return problem->c.rows >= LEAST_SIZE ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  // Memory is the limit, and 512-bit vectors stream through it no faster than 256-bit ones.
  const int width = clb_cpu_vector_width(device, problem->a.dtype);
  return (clb_parameters){
      {[VECTOR_WIDTH] = device->vector_bytes >= 64 ? width / 2 : width, [ITEMS_PER_CORE] = 1}};
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device, (void)problem;
  return clb_is_power_of_two(values[VECTOR_WIDTH]) ? NULL : "VECTOR_WIDTH must be a power of two";
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_view *x = &problem->a;
  const double bytes = (double)x->rows * (double)clb_dtype_size(x->dtype);
  const int64_t workers = clb_cpu_workers(call->stream.queue->device, values[ITEMS_PER_CORE],
                                          bytes / LEAST_SHARE_BYTES);
  clb_kernel kernel;
  clb_map_kernel_init(&kernel, "cpu/map.cl", problem);
  clb_define(&kernel, "VECTOR_WIDTH", values[VECTOR_WIDTH]);
  return clb_launch(&call->stream, &kernel, workers, 1);
}

const clb_family clb_axpy_cpu = {
    .name = "AxpyCpu",
    .operation = CLB_AXPY,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 1, .n = 1 << 22, .k = 1, .batch = 1},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
