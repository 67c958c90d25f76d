// TrsvCpu: substitution on one core. See kernels/trsv/trsv_cpu.cl and trsv_cpu_band.cl.

#include "ops/lines/cpu_lines.h"
#include "ops/trsv/trsv.h"

enum { PIECE_STEP = 8192 };  // a band's solve holds a multiple of so many unknowns at once

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters chosen = clb_cpu_lines_defaults(device, problem);
  chosen.values[ITEMS_PER_CORE] = 0;
  return chosen;
}

// Passes SOLVE_ARGUMENTS, with a workspace of some vectors of `pitch`, and launches.
static clb_status launch_solve(clb_call *call, const clb_trsv_problem *trsv, const clb_lines *lines,
                               clb_kernel *kernel, int vectors, int64_t pitch) {
  clb_buffer workspace;
  CLB_TRY(clb_take_numbers(call, trsv->a.dtype, vectors * pitch, &workspace));
  clb_pass_lines(kernel, lines);
  clb_pass_column(kernel, &trsv->b);
  clb_pass_view(kernel, &trsv->x);
  clb_pass_buffer(kernel, workspace);
  clb_pass_int(kernel, pitch);
  clb_pass_int(kernel, !trsv->structure.lower);
  return clb_launch(call, kernel, 1, 1);
}

static clb_status solve_band(clb_call *call, const clb_trsv_problem *trsv, const clb_lines *lines,
                             const int *values) {
  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, "trsv/trsv_cpu_band.cl", "tbsv", trsv->a.dtype, values);
  const int64_t pitch = clb_min(clb_round_up(clb_lines_width(lines), PIECE_STEP),
                                clb_round_up(trsv->a.rows, MOST_LANES));
  return launch_solve(call, trsv, lines, &kernel, 3, pitch);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  const clb_lines lines = clb_lines_of(&trsv->a, &trsv->structure);
  if (trsv->structure.storage == CLB_BAND) return solve_band(call, trsv, &lines, values);
  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, "trsv/trsv_cpu.cl", "trsv", trsv->a.dtype, values);
  return launch_solve(call, trsv, &lines, &kernel, 2, clb_round_up(trsv->a.rows, MOST_LANES));
}

const clb_family clb_trsv_cpu = {
    .name = "TrsvCpu",
    .operation = &clb_trsv_operation,
    .parameters = clb_cpu_lines_parameters,
    .parameter_count = ITEMS_PER_CORE,
    .fit = clb_cpu_fit,
    .defaults = defaults,
    .violation = clb_cpu_lines_violation,
    .run = run,
};
