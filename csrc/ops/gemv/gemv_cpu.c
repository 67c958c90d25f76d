// GemvCpu: GemmCpuThin's kernel, on one vector.
#include "ops/gemm/cpu/gemm_cpu_thin.h"
#include "ops/gemv/gemv.h"
#include "problem/cpu.h"

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  return clb_gemv_is_structured(problem) ? CLB_DECLINES : clb_cpu_fit(device, problem);
}

const clb_family clb_gemv_cpu = {
    .name = "GemvCpu",
    .operation = &clb_gemv_operation,
    .parameters = clb_thin_parameters,
    .parameter_count = CLB_THIN_PARAMETERS,
    .follows_shape = true,
    .fit = fit,
    .defaults = clb_thin_defaults,
    .violation = clb_thin_violation,
    .run = clb_thin_run,
};
