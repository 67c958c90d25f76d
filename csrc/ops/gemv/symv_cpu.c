// SymvCpu: products with a structured matrix. See kernels/gemv/symv_cpu.cl and symv_cpu_band.cl.

#include "ops/gemm/split_k.h"
#include "ops/gemv/gemv.h"
#include "ops/lines/cpu_lines.h"

// For triangles.
enum {
  LEAST_SHARE_LINES = 16,  // since each work-item has vectors of its own
  MOST_JOINED = 65536,     // sums that one core adds up sooner than a second launch would
  LONG_SIDE = 3072,        // from here on, a triangle outgrows most caches
};
enum { WRITE_OWN, LAST_JOINS, LEAVE, ONLY_JOIN };  // as in the kernel

// For bands.
enum {
  LEAST_BAND_BYTES = 32 << 10,  // for one work-item, which does no harm if it wakes too late
  TASKS_PER_WORKER = 8,
  LEAST_RESULTS = 128,  // of a task
  MOST_RESULTS = 2048,
  DIAGONAL_RUN_BYTES = 4096,  // that a task should read of a diagonal which lies along memory
  MOST_HELD = 65536,  // results that wait in the workspace, for one core to write them over x
  WINDOW = 4096,      // the elements of x that a task holds at once
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemv_problem *gemv = clb_as_gemv(problem);
  return clb_structure_is_plain(&gemv->structure) ? CLB_DECLINES : clb_cpu_fit(device, problem);
}

// A large float32 triangle gains more from further streams than it loses in registers.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemv_problem *gemv = clb_as_gemv(problem);
  clb_parameters chosen = clb_cpu_lines_defaults(device, problem);
  const bool is_large = gemv->structure.storage != CLB_BAND && gemv->product.a.rows >= LONG_SIDE;
  if (is_large && gemv->product.a.dtype == CLB_FLOAT32) chosen.values[STREAMS] = 8;
  return chosen;
}

static int first_role(const clb_gemv_problem *gemv, const clb_lines *lines, int64_t tasks) {
  const bool must_wait = clb_lines_are_added(lines) || gemv->is_in_place;
  if (tasks == 1 || !must_wait) return WRITE_OWN;
  return tasks * lines->view.rows <= MOST_JOINED ? LAST_JOINS : LEAVE;
}

static clb_status multiply_triangle(clb_call *call, const clb_gemv_problem *gemv,
                                    const clb_lines *lines, const int *values) {
  const int64_t tasks = clb_cpu_lines_tasks(call, lines, LEAST_SHARE_LINES, values);
  const int64_t pitch = clb_round_up(lines->view.rows + MOST_LANES, MOST_LANES);
  clb_buffer workspace;
  CLB_TRY(clb_take_numbers(call, gemv->product.a.dtype, 2 * tasks * pitch, &workspace));
  const int role = first_role(gemv, lines, tasks);
  clb_buffer counters = {0};
  if (role == LAST_JOINS) CLB_TRY(clb_take_counters(call, &counters));
  const int launches = role == LEAVE ? 2 : 1;
  for (int launch = 0; launch < launches; launch++) {
    clb_kernel kernel;
    clb_cpu_lines_kernel(&kernel, "gemv/symv_cpu.cl", "symv", gemv->product.a.dtype, values);
    clb_pass_structured_gemv(&kernel, &gemv->product, lines);
    clb_pass_buffer(&kernel, workspace);
    clb_pass_long(&kernel, pitch);
    clb_pass_int(&kernel, launch == 0 ? role : ONLY_JOIN);
    clb_pass_buffer(&kernel, counters);
    CLB_TRY(clb_launch(call, &kernel, tasks, 1));
  }
  return CLB_OK;
}

static clb_status multiply_band(clb_call *call, const clb_gemv_problem *gemv,
                                const clb_lines *lines, const int *values) {
  const int64_t results = gemv->product.c.rows;
  const int64_t workers = clb_min(clb_ceil_div(results, LEAST_RESULTS),
                                  clb_cpu_workers(call->queue->device, values[ITEMS_PER_CORE],
                                                  clb_lines_bytes(lines) / LEAST_BAND_BYTES));
  int64_t share = clb_round_up(clb_ceil_div(results, workers * TASKS_PER_WORKER), LEAST_RESULTS);
  if (clb_lines_run_diagonally(lines)) {
    const int64_t run = DIAGONAL_RUN_BYTES / (int64_t)clb_dtype_size(gemv->product.a.dtype);
    share = clb_max(share, clb_min(run, clb_round_up(results / workers, LEAST_RESULTS)));
  }
  const bool is_in_place = gemv->is_in_place;
  const int64_t sums = is_in_place ? results : workers * MOST_RESULTS;
  const bool has_long_sums = clb_min(gemv->product.a.cols, lines->before + 1 + lines->after) >
                             clb_longest_sum(&gemv->product);
  const int window = has_long_sums ? 2 * WINDOW : WINDOW;
  clb_buffer workspace;
  clb_buffer counters;
  CLB_TRY(clb_take_counters(call, &counters));
  CLB_TRY(clb_take_numbers(call, gemv->product.a.dtype, workers * window + sums, &workspace));
  clb_kernel kernel;
  clb_cpu_lines_kernel(&kernel, "gemv/symv_cpu_band.cl", "gbmv", gemv->product.a.dtype, values);
  clb_define(&kernel, "SHARE", MOST_RESULTS);
  clb_define(&kernel, "WINDOW", window);
  clb_define(&kernel, "HAS_LONG_SUMS", has_long_sums);
  clb_pass_structured_gemv(&kernel, &gemv->product, lines);
  clb_pass_buffer(&kernel, workspace);
  clb_pass_int(&kernel, workers == 1 ? MOST_RESULTS : clb_min(share, MOST_RESULTS));
  clb_pass_int(&kernel, is_in_place);
  clb_pass_buffer(&kernel, counters);
  return clb_launch(call, &kernel, workers, 1);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemv_problem *gemv = clb_as_gemv(problem);
  const clb_lines lines = clb_lines_of(&gemv->product.a, &gemv->structure);
  return gemv->structure.storage == CLB_BAND ? multiply_band(call, gemv, &lines, values)
                                             : multiply_triangle(call, gemv, &lines, values);
}

static bool accepts_in_place(const clb_problem *problem) {
  const clb_gemv_problem *gemv = clb_as_gemv(problem);
  return gemv->structure.storage != CLB_BAND || gemv->product.c.rows <= MOST_HELD;
}

const clb_family clb_symv_cpu = {
    .name = "SymvCpu",
    .operation = &clb_gemv_operation,
    .parameters = clb_cpu_lines_parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1, .is_structured = true},
    .fit = fit,
    .defaults = defaults,
    .violation = clb_cpu_lines_violation,
    .accepts = accepts_in_place,
    .run = run,
};
