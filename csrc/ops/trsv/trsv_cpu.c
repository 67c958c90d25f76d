// TrsvCpu: substitution on one core. See kernels/trsv/trsv_cpu.cl and trsv_cpu_band.cl.

#include "ops/lines/cpu_lines.h"
#include "ops/trsv/trsv.h"

enum { PIECE_STEP = 8192 };  // a band's solve holds a multiple of so many unknowns at once

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters chosen = clb_cpu_lines_defaults(device, problem);
  chosen.values[ITEMS_PER_CORE] = 0;
  return chosen;
}

// The workspace is two vectors of `pitch`, or three for a band.
static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  const clb_lines lines = clb_lines_of(&trsv->a, &trsv->structure);
  const bool is_band = trsv->structure.storage == CLB_BAND;
  int64_t pitch = clb_round_up(trsv->a.rows, MOST_LANES);
  if (is_band) pitch = clb_min(pitch, clb_round_up(clb_lines_width(&lines), PIECE_STEP));
  clb_buffer workspace;
  CLB_TRY(clb_take_numbers(call, trsv->a.dtype, (is_band ? 3 : 2) * pitch, &workspace));

  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, is_band ? "trsv/trsv_cpu_band.cl" : "trsv/trsv_cpu.cl",
                       is_band ? "tbsv" : "trsv", trsv->a.dtype, values);
  clb_pass_lines(&kernel, &lines);
  clb_pass_column(&kernel, &trsv->b);
  clb_pass_view(&kernel, &trsv->x);
  clb_pass_buffer(&kernel, workspace);
  clb_pass_int(&kernel, pitch);
  clb_pass_int(&kernel, !trsv->structure.lower);
  return clb_launch(call, &kernel, 1, 1);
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
