// GerCpu: updates of rank one and two. See kernels/ger/ger_cpu.cl.

#include "ops/ger/ger.h"
#include "ops/lines/cpu_lines.h"

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  const clb_lines lines = clb_lines_of(&ger->a, &ger->structure);
  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, "ger/ger_cpu.cl", "ger", ger->a.dtype, values);
  clb_pass_ger(&kernel, ger, &lines);
  return clb_launch(call, &kernel, clb_cpu_lines_tasks(call, &lines, 1, values), 1);
}

const clb_family clb_ger_cpu = {
    .name = "GerCpu",
    .operation = &clb_ger_operation,
    .parameters = clb_cpu_lines_parameters,
    .parameter_count = PARAMETER_COUNT,
    .fit = clb_cpu_fit,
    .defaults = clb_cpu_lines_defaults,
    .violation = clb_cpu_lines_violation,
    .run = run,
};
