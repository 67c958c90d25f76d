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
  NARROW_BAND = 9,                // diagonals, which are then walked one by one
  LEAST_SHARE_BYTES = 256 << 10,  // of the matrix, for one work-item
  MOST_LANES = 16,                // vectors in the workspace are whole at both ends
  LEAST_SHARE_LINES = 16,         // where each work-item has vectors of its own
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

typedef struct {
  clb_lines lines;
  int64_t tasks, pitch;
  clb_buffer workspace;
} product;

// A band's lines may be too short for vectors, or not lie along memory.
static bool goes_by_diagonals(const clb_problem *problem, const clb_lines *lines) {
  return problem->structure.storage == CLB_BAND &&
         (clb_lines_run_diagonally(lines) || clb_lines_width(lines) <= NARROW_BAND);
}

static clb_status launch_symv(clb_call *call, const clb_problem *problem, const product *plan,
                              const int *values, bool is_second) {
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_symv.cl", "symv", problem->a.dtype, values);
  clb_pass_lines(&kernel, &plan->lines);
  clb_pass_column(&kernel, &problem->b);
  clb_pass_view(&kernel, &problem->c);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->alpha);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->beta);
  clb_pass_buffer(&kernel, plan->workspace);
  clb_pass_long(&kernel, plan->pitch);
  clb_pass_int(&kernel, goes_by_diagonals(problem, &plan->lines));
  clb_pass_int(&kernel, is_second);
  return clb_launch(&call->stream, &kernel, plan->tasks, 1);
}

static clb_status run_symv(clb_call *call, const clb_problem *problem, const int *values) {
  product plan = {.lines = clb_lines_of(&problem->a, &problem->structure)};
  const clb_lines *lines = &plan.lines;
  plan.tasks = count_tasks(call, lines, LEAST_SHARE_LINES, values);
  const int64_t span = clb_ceil_div(lines->view.rows, plan.tasks) + lines->before + lines->after;
  plan.pitch = clb_round_up(clb_min(span, clb_max(lines->view.rows, lines->view.cols)) + MOST_LANES,
                            MOST_LANES);
  CLB_TRY(clb_take_temporary(&call->stream, 2 * plan.tasks * plan.pitch * clb_number_size(problem),
                             &plan.workspace));
  CLB_TRY(launch_symv(call, problem, &plan, values, false));
  if (plan.tasks == 1 || !clb_lines_are_added(lines)) return CLB_OK;
  return launch_symv(call, problem, &plan, values, true);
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

static clb_status run_trsv(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_lines lines = clb_lines_of(&problem->a, &problem->structure);
  clb_buffer workspace;
  const int64_t pitch = clb_round_up(problem->a.rows, MOST_LANES);
  CLB_TRY(clb_take_temporary(&call->stream, 2 * pitch * clb_number_size(problem), &workspace));
  clb_kernel kernel;
  begin(&kernel, "level2/cpu_trsv.cl", "trsv", problem->a.dtype, values);
  clb_pass_lines(&kernel, &lines);
  clb_pass_column(&kernel, &problem->b);
  clb_pass_view(&kernel, &problem->c);
  clb_pass_buffer(&kernel, workspace);
  clb_pass_int(&kernel, pitch);
  clb_pass_int(&kernel, !problem->structure.lower);
  clb_pass_int(&kernel, lines.curve == 0 && lines.view.row_stride + lines.view.col_stride == 1);
  return clb_launch(&call->stream, &kernel, 1, 1);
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
