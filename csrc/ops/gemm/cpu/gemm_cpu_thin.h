// GemmCpuThin's parameters and hooks, which are GemvCpu's too.
#pragma once

#include "ops/gemm/gemm.h"

enum { CLB_THIN_PARAMETERS = 4 };
extern const clb_parameter clb_thin_parameters[CLB_THIN_PARAMETERS];

clb_parameters clb_thin_defaults(const clb_device *device, const clb_problem *problem);
const char *clb_thin_violation(const clb_device *device, const clb_problem *problem,
                               const int *values);
clb_status clb_thin_run(clb_call *call, const clb_problem *problem, const int *values);
