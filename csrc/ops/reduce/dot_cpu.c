// DotCpu: reductions in SIMD registers, with no barriers. See kernels/reduce/dot_cpu.cl.
#include "ops/reduce/reduce.h"
#include "problem/cpu.h"

enum { VECTOR_WIDTH, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 4, 16)},
};

enum {
  LEAST_SHARE_BYTES = 512 << 10,  // of x, for one work-item, which takes time to wake
  LONGEST_RUN = 1 << 21,          // long sums lose digits
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int width = clb_cpu_vector_width(device, reduce->x.dtype);
  return (clb_parameters){{[VECTOR_WIDTH] = width, [ITEMS_PER_CORE] = 1}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device, (void)problem;
  return clb_is_power_of_two(values[VECTOR_WIDTH]) ? NULL : "VECTOR_WIDTH must be a power of two";
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const clb_view *x = &reduce->x;
  const double bytes = (double)x->rows * (double)clb_dtype_size(x->dtype);
  const int64_t at_once =
      clb_cpu_workers(call->queue->device, values[ITEMS_PER_CORE], bytes / LEAST_SHARE_BYTES);
  const int64_t workers = clb_round_up(clb_max(1, clb_ceil_div(x->rows, LONGEST_RUN)), at_once);
  clb_buffer partials;
  clb_buffer counters = {0};
  CLB_TRY(clb_take_partials(call, reduce, workers, &partials));
  if (workers > 1) CLB_TRY(clb_take_counters(call, &counters));
  clb_kernel kernel;
  clb_reduce_kernel_init(&kernel, "reduce/dot_cpu.cl", reduce, partials, workers);
  clb_define(&kernel, "VECTOR_WIDTH", values[VECTOR_WIDTH]);
  clb_pass_buffer(&kernel, counters);
  return clb_launch(call, &kernel, workers, 1);
}

const clb_family clb_dot_cpu = {
    .name = "DotCpu",
    .operation = &clb_reduce_operation,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
    .follows_shape = true,
    .fit = clb_cpu_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
