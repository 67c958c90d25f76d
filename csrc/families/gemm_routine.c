// GemmRoutine: the choice between XgemmDirect, and Xgemm with its packing.

#include "families/registry.h"

enum { MIN_INDIRECT_SIZE };

static const clb_parameter parameters[] = {
    [MIN_INDIRECT_SIZE] = {"XGEMM_MIN_INDIRECT_SIZE", 0, INT32_MAX,
                           CLB_VALUES(0, 64, 128, 192, 256, 384, 512, 640, 768, 1024, 1536, 2048)},
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  (void)problem;
  return (clb_parameters){{[MIN_INDIRECT_SIZE] = device->type == CLB_CPU ? 192 : 640}};
}

static const clb_family *pick(const clb_problem *problem, const int *values) {
  const double side = values[MIN_INDIRECT_SIZE];
  const double volume = (double)problem->c.rows * (double)problem->c.cols * (double)problem->a.cols;
  return volume < side * side * side ? &clb_xgemm_direct : &clb_xgemm;
}

const clb_family clb_gemm_routine = {
    .name = "GemmRoutine",
    .operation = CLB_GEMM,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1024, .batch = 1},
    .fit = clb_fair_fit,
    .defaults = defaults,
    .objection = clb_no_objection,
    .pick = pick,
};
