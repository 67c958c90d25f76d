// GerCpu: updates of rank one and two. See kernels/level2/cpu_ger.cl.

#include "families/level2/cpu_lines.h"

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_lines lines = clb_lines_of(&problem->c, &problem->structure);
  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, "level2/cpu_ger.cl", "ger", problem->a.dtype, values);
  clb_pass_rank_update(&kernel, problem, &lines);
  return clb_launch(&call->stream, &kernel, clb_cpu_lines_tasks(call, &lines, 1, values), 1);
}

const clb_family clb_ger_cpu = {
    .name = "GerCpu",
    .operation = CLB_RANK_UPDATE,
    .parameters = clb_cpu_lines_parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = clb_cpu_fit,
    .defaults = clb_cpu_lines_defaults,
    .objection = clb_cpu_lines_objection,
    .run = run,
};
