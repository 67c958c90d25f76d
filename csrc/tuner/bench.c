#include "tuner/bench.h"

#include <math.h>
#include <stdlib.h>

#include "blas/blas.h"
#include "runtime/pool.h"
#include "tuner/example.h"

enum { MAX_TIMINGS = 3 };

// Calls are queued for this long, which hides the one wait at their end.
static const double timing_seconds = 400e-6;
static const double wait_seconds = 50e-6;  // more than a wait adds to a lone call
static const double long_call_seconds = 20e-3;

static clb_status make_operand(clb_bench *bench, const clb_host_pattern *host, clb_pattern *pattern,
                               clb_view *view) {
  const size_t bytes = clb_view_size(view) * clb_dtype_size(view->dtype);
  CLB_TRY(clb_pool_take(bench->queue, bytes, &view->buffer));
  CLB_TRY(clb_pattern_upload(bench->queue, view->dtype, host, pattern));
  return clb_pattern_write(bench->queue, pattern, view);
}

static clb_status make_operands(clb_bench *bench, const clb_example *example) {
  clb_problem *problem = &bench->problem;
  CLB_TRY(make_operand(bench, &example->a, &bench->a, &problem->a));
  if (problem->operation == CLB_GEMV || problem->operation == CLB_GEMM) {
    CLB_TRY(make_operand(bench, &example->b, &bench->b, &problem->b));
  }
  CLB_TRY(make_operand(bench, &example->c_before, &bench->c_before, &problem->c));
  return clb_pattern_upload(bench->queue, problem->c.dtype, &example->c_after, &bench->c_after);
}

clb_status clb_bench_open(clb_bench *bench, clb_queue *queue, const clb_problem *problem) {
  *bench = (clb_bench){.queue = queue, .problem = *problem};
  clb_example *example = calloc(1, sizeof *example);
  if (!example) return clb_fail(CLB_NO_MEMORY, "no memory for the tuner's operands");
  clb_example_make(problem, example);
  const clb_status status = make_operands(bench, example);
  free(example);
  return status;
}

void clb_bench_close(clb_bench *bench) {
  const clb_problem *problem = &bench->problem;
  const clb_buffer buffers[] = {problem->a.buffer,   problem->b.buffer, problem->c.buffer,
                                bench->a.table,      bench->b.table,    bench->c_before.table,
                                bench->c_after.table};
  for (int i = 0; i < CLB_COUNT(buffers); i++) clb_pool_give(bench->queue, buffers[i]);
}

static clb_status call(clb_bench *bench, const clb_choice *choice) {
  clb_request request = {.call.stream = {.queue = bench->queue, .is_trial = true},
                         .forced = choice};
  return clb_solve(&request, &bench->problem);
}

static clb_status time_calls(clb_bench *bench, const clb_choice *choice, int count,
                             double *seconds) {
  const double start = clb_seconds();
  for (int i = 0; i < count; i++) CLB_TRY(call(bench, choice));
  CLB_TRY(clb_queue_finish(bench->queue));
  *seconds = (clb_seconds() - start) / count;
  return CLB_OK;
}

static int calls_per_timing(double seconds) {
  return (int)ceil(timing_seconds / fmax(seconds, 1e-6));
}

double clb_bench_timing_cost(double seconds) {
  return calls_per_timing(seconds) * seconds;
}

clb_status clb_bench_time(clb_bench *bench, const clb_choice *choice, double *seconds) {
  return time_calls(bench, choice, calls_per_timing(*seconds), seconds);
}

// This first call is never timed: drivers finish compiling in it.
static clb_status check(clb_bench *bench, const clb_choice *choice) {
  CLB_TRY(clb_pattern_write(bench->queue, &bench->c_before, &bench->problem.c));
  CLB_TRY(call(bench, choice));
  return clb_pattern_compare(bench->queue, &bench->c_after, &bench->problem.c);
}

clb_status clb_bench_try(clb_bench *bench, const clb_choice *choice, double to_beat,
                         double *seconds) {
  CLB_TRY(check(bench, choice));
  CLB_TRY(time_calls(bench, choice, 1, seconds));
  double hopeless = 2 * to_beat + wait_seconds;
  const int timings = *seconds > long_call_seconds ? 1 : MAX_TIMINGS;
  for (int i = 0; i < timings && *seconds < hopeless; i++) {
    double again = *seconds;
    CLB_TRY(clb_bench_time(bench, choice, &again));
    *seconds = fmin(*seconds, again);
    hopeless = 1.3 * to_beat;
  }
  return CLB_OK;
}
