#include "tuner/runner.h"

#include <math.h>
#include <stdio.h>

static void begin(clb_runner *runner, const clb_problem *problem) {
  clb_local_runner *self = (clb_local_runner *)runner;
  clb_bench_close(&self->bench);
  clb_problem_copy(problem, &self->problem);
}

static bool has_room(clb_runner *runner, int64_t wanted) {
  (void)wanted;
  return !((clb_local_runner *)runner)->job.choice.family;
}

static void submit(clb_runner *runner, const clb_job *job) {
  ((clb_local_runner *)runner)->job = *job;
}

static void cancel(clb_runner *runner) {
  submit(runner, &(clb_job){0});
}

static clb_status run_job(clb_runner *runner, clb_outcome *outcome) {
  clb_local_runner *self = (clb_local_runner *)runner;
  const clb_job job = self->job;
  if (!job.choice.family) return CLB_OK;
  cancel(runner);
  if (!self->bench.queue) CLB_TRY(clb_bench_open(&self->bench, self->queue, &self->problem.base));
  const double start = clb_seconds();
  outcome->choice = job.choice;
  outcome->status = clb_bench_measure(&self->bench, &job, &outcome->seconds);
  outcome->cost = clb_seconds() - start;
  if (outcome->status == CLB_OK) return CLB_OK;
  outcome->seconds = INFINITY;
  (void)snprintf(outcome->error, sizeof outcome->error, "%s", clb_last_error());
  clb_bench_close(&self->bench);  // the kernel may have overwritten the inputs
  return CLB_OK;
}

clb_local_runner clb_local_runner_make(clb_queue *queue) {
  return (clb_local_runner){.base = {begin, has_room, submit, run_job, cancel}, .queue = queue};
}
