// GemmRoutine: the choice between XgemmDirect, and Xgemm with its packing.

#include "ops/gemm/gemm.h"

extern const clb_family clb_xgemm, clb_xgemm_direct;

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
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const double side = values[MIN_INDIRECT_SIZE];
  const double volume = (double)gemm->c.rows * (double)gemm->c.cols * (double)gemm->a.cols;
  return volume < side * side * side ? &clb_xgemm_direct : &clb_xgemm;
}

const clb_family clb_gemm_routine = {
    .name = "GemmRoutine",
    .operation = &clb_gemm_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1024, .batch = 1},
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = clb_no_violation,
    .pick = pick,
};
