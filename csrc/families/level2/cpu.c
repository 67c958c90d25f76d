// SymvCpu, GerCpu and TrsvCpu: level 2 as long streams through memory. See kernels/level2/cpu_*.cl.

#include "families/cpu/cores.h"
#include "families/level2/lines.h"

// TrsvCpu runs on one core, and has only the first two.
enum { VECTOR_WIDTH, STREAMS, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [STREAMS] = {"STREAMS", 1, 16, CLB_VALUES(2, 4, 6, 8)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 2, 4)},
};

enum {
  LEAST_SHARE_BYTES = 256 << 10,  // of the matrix, for one work-item
  MOST_LANES = 16,                // vectors in the workspace are whole at both ends
  LEAST_SHARE_LINES = 16,         // where each work-item has vectors of its own
};

// For bands.
enum {
  LEAST_BAND_BYTES = 32 << 10,  // for one work-item, which does no harm if it wakes too late
  TASKS_PER_WORKER = 8,
  LEAST_RESULTS = 128,  // of a task
  MOST_RESULTS = 1024,
  DIAGONAL_RUN_BYTES = 2048,  // that a task should read of a diagonal which lies along memory
  MOST_HELD = 65536,  // results that wait in the workspace, for one core to write them over x
  WINDOW = 4096,      // the elements of x that a task holds at once
  PIECE_STEP = 8192,  // a solve holds a multiple of so many unknowns at once
  SOLVE_BLOCK = 8,    // and finds at most so many between two products
};

static clb_parameters trsv_defaults(const clb_device *device, const clb_problem *problem) {
  const clb_dtype dtype = problem->a.dtype;
  // Each stream keeps its sums and its factor in registers.
  const int streams = clb_cpu_sums(device) / clb_dtype_parts(dtype) >= 16 ? 8 : 4;
  return (clb_parameters){
      {[VECTOR_WIDTH] = clb_cpu_vector_width(device, dtype), [STREAMS] = streams}};
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters chosen = trsv_defaults(device, problem);
  chosen.values[ITEMS_PER_CORE] = 1;
  return chosen;
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device, (void)problem;
  return clb_is_power_of_two(values[VECTOR_WIDTH]) ? NULL : "VECTOR_WIDTH must be a power of two";
}

static clb_status take_numbers(clb_call *call, const clb_problem *problem, int64_t count,
                               clb_buffer *workspace) {
  return clb_take_temporary(&call->stream, count * clb_number_size(problem), workspace);
}

static void begin(clb_kernel *kernel, const char *file, const char *entry, clb_dtype dtype,
                  const int *values) {
  clb_kernel_init(kernel, file, entry, dtype, dtype);
  clb_define(kernel, "VECTOR_WIDTH", values[VECTOR_WIDTH]);
  clb_define(kernel, "STREAMS", values[STREAMS]);
}

static int64_t count_tasks(const clb_call *call, const clb_lines *lines, int least_lines,
                           const int *values) {
  const int64_t workers = clb_cpu_workers(call->stream.queue->device, values[ITEMS_PER_CORE],
                                          clb_lines_bytes(lines) / LEAST_SHARE_BYTES);
  return clb_clamp(lines->view.rows / least_lines, 1, workers);
}

static clb_fit symv_fit(const clb_device *device, const clb_problem *problem) {
  return clb_structure_is_plain(&problem->structure) ? CLB_DECLINES : clb_cpu_fit(device, problem);
}

// Passes PRODUCT_ARGUMENTS.
static void pass_product(clb_kernel *kernel, const clb_problem *problem, const clb_lines *lines,
                         clb_buffer workspace) {
  clb_pass_lines(kernel, lines);
  clb_pass_column(kernel, &problem->b);
  clb_pass_view(kernel, &problem->c);
  clb_pass_scalar(kernel, problem->a.dtype, problem->alpha);
  clb_pass_scalar(kernel, problem->a.dtype, problem->beta);
  clb_pass_buffer(kernel, workspace);
}

static clb_status multiply_triangle(clb_call *call, const clb_problem *problem,
                                    const clb_lines *lines, const int *values) {
  const int64_t tasks = count_tasks(call, lines, LEAST_SHARE_LINES, values);
  const int64_t pitch = clb_round_up(lines->view.rows + MOST_LANES, MOST_LANES);
  clb_buffer workspace;
  CLB_TRY(take_numbers(call, problem, 2 * tasks * pitch, &workspace));
  const int launches = tasks > 1 && clb_lines_are_added(lines) ? 2 : 1;
  for (int launch = 0; launch < launches; launch++) {
    clb_kernel kernel;
    begin(&kernel, "level2/cpu_symv.cl", "symv", problem->a.dtype, values);
    pass_product(&kernel, problem, lines, workspace);
    clb_pass_long(&kernel, pitch);
    clb_pass_int(&kernel, launch);
    CLB_TRY(clb_launch(&call->stream, &kernel, tasks, 1));
  }
  return CLB_OK;
}

static clb_status multiply_band(clb_call *call, const clb_problem *problem, const clb_lines *lines,
                                const int *values) {
  const int64_t results = problem->c.rows;
  const int64_t workers =
      clb_min(clb_ceil_div(results, LEAST_RESULTS),
              clb_cpu_workers(call->stream.queue->device, values[ITEMS_PER_CORE],
                              clb_lines_bytes(lines) / LEAST_BAND_BYTES));
  int64_t share = clb_round_up(clb_ceil_div(results, workers * TASKS_PER_WORKER), LEAST_RESULTS);
  if (clb_lines_run_diagonally(lines)) {
    const int64_t run = DIAGONAL_RUN_BYTES / (int64_t)clb_dtype_size(problem->a.dtype);
    share = clb_max(share, clb_min(run, clb_round_up(results / workers, LEAST_RESULTS)));
  }
  const bool is_in_place = problem->variant == CLB_IN_PLACE;
  const int64_t sums = is_in_place ? results : workers * MOST_RESULTS;
  clb_buffer workspace;
  clb_buffer counters;
  CLB_TRY(clb_take_counters(&call->stream, &counters));
  CLB_TRY(take_numbers(call, problem, workers * WINDOW + sums, &workspace));
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_gbmv.cl", "gbmv", problem->a.dtype, values);
  clb_define(&kernel, "SHARE", MOST_RESULTS);
  clb_define(&kernel, "WINDOW", WINDOW);
  pass_product(&kernel, problem, lines, workspace);
  clb_pass_int(&kernel, workers == 1 ? MOST_RESULTS : clb_min(share, MOST_RESULTS));
  clb_pass_int(&kernel, is_in_place);
  clb_pass_buffer(&kernel, counters);
  return clb_launch(&call->stream, &kernel, workers, 1);
}

static clb_status run_symv(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_lines lines = clb_lines_of(&problem->a, &problem->structure);
  return problem->structure.storage == CLB_BAND ? multiply_band(call, problem, &lines, values)
                                                : multiply_triangle(call, problem, &lines, values);
}

static bool accepts_in_place(const clb_problem *problem) {
  return problem->structure.storage == CLB_BAND && problem->c.rows <= MOST_HELD;
}

const clb_family clb_symv_cpu = {
    .name = "SymvCpu",
    .operation = CLB_GEMV,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1},
    .tuning_form = CLB_SYMMETRIC,
    .takes_structure = true,
    .fit = symv_fit,
    .defaults = defaults,
    .objection = objection,
    .accepts = accepts_in_place,
    .run = run_symv,
};

static clb_status run_ger(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_lines lines = clb_lines_of(&problem->c, &problem->structure);
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_ger.cl", "ger", problem->a.dtype, values);
  clb_pass_rank_update(&kernel, problem, &lines);
  return clb_launch(&call->stream, &kernel, count_tasks(call, &lines, 1, values), 1);
}

const clb_family clb_ger_cpu = {
    .name = "GerCpu",
    .operation = CLB_RANK_UPDATE,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = clb_cpu_fit,
    .defaults = defaults,
    .objection = objection,
    .run = run_ger,
};

// Passes SOLVE_ARGUMENTS, with a workspace of some vectors of `pitch`, and launches.
static clb_status launch_solve(clb_call *call, const clb_problem *problem, const clb_lines *lines,
                               clb_kernel *kernel, int vectors, int64_t pitch) {
  clb_buffer workspace;
  CLB_TRY(take_numbers(call, problem, vectors * pitch, &workspace));
  clb_pass_lines(kernel, lines);
  clb_pass_column(kernel, &problem->b);
  clb_pass_view(kernel, &problem->c);
  clb_pass_buffer(kernel, workspace);
  clb_pass_int(kernel, pitch);
  clb_pass_int(kernel, !problem->structure.lower);
  return clb_launch(&call->stream, kernel, 1, 1);
}

static clb_status solve_band(clb_call *call, const clb_problem *problem, const clb_lines *lines,
                             const int *values) {
  const clb_dtype dtype = problem->a.dtype;
  int narrowed[] = {[VECTOR_WIDTH] = values[VECTOR_WIDTH], [STREAMS] = values[STREAMS]};
  if (lines->view.row_stride + lines->view.col_stride != 1) {
    narrowed[VECTOR_WIDTH] =
        (int)clb_min(values[VECTOR_WIDTH], (int64_t)SOLVE_BLOCK * clb_dtype_parts(dtype));
  }
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_tbsv.cl", "tbsv", dtype, narrowed);
  clb_define(&kernel, "LARGEST_BLOCK", SOLVE_BLOCK);
  const int64_t pitch = clb_min(clb_round_up(clb_lines_width(lines), PIECE_STEP),
                                clb_round_up(problem->a.rows, MOST_LANES));
  return launch_solve(call, problem, lines, &kernel, 3, pitch);
}

static clb_status run_trsv(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_lines lines = clb_lines_of(&problem->a, &problem->structure);
  if (problem->structure.storage == CLB_BAND) return solve_band(call, problem, &lines, values);
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_trsv.cl", "trsv", problem->a.dtype, values);
  return launch_solve(call, problem, &lines, &kernel, 2, clb_round_up(problem->a.rows, MOST_LANES));
}

const clb_family clb_trsv_cpu = {
    .name = "TrsvCpu",
    .operation = CLB_TRSV,
    .parameters = parameters,
    .parameter_count = ITEMS_PER_CORE,
    .tuning_shape = {.m = 1, .n = 2048, .k = 1, .batch = 1},
    .fit = clb_cpu_fit,
    .defaults = trsv_defaults,
    .objection = objection,
    .run = run_trsv,
};
