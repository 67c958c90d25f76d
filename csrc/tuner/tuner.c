#include "tuner/tuner.h"

#include <float.h>
#include <math.h>

#include "dispatch/dispatch.h"
#include "runtime/call/queues.h"
#include "tuner/session.h"

static const double default_seconds = 60;

static void set_budget(const clb_session *session) {
  const clb_tuning *tuning = session->tuning;
  clb_tuned *tuned = session->tuned;
  tuned->time_limit = tuning->fraction ? INFINITY : default_seconds;
  if (tuning->seconds) tuned->time_limit = *tuning->seconds;
  if (!tuning->fraction) return;
  const int64_t size =
      tuning->space_size ? tuning->space_size : clb_task_size(tuning->device, &session->task);
  // Rounding must not add a trial: 0.07 x 100 comes to a little over 7.
  const double share = *tuning->fraction * (double)size;
  tuned->trial_limit = (int64_t)ceil(share * (1 - 2 * DBL_EPSILON));
}

static clb_status require_winner(const clb_session *session) {
  const clb_tuned *tuned = session->tuned;
  if (isfinite(tuned->best.seconds) || session->is_stopped) return CLB_OK;
  const char *reason = session->first_trial.error;
  return clb_fail(CLB_WRONG_RESULT, "no parameters that were tried for %s work on %s%s%s",
                  session->tuning->name, session->tuning->device->name, *reason ? ": " : "",
                  reason);
}

static clb_status run_session(clb_session *session, clb_runner *runner) {
  session->runner = runner;
  set_budget(session);
  runner->begin(runner, &session->task.problem.base);
  const clb_family *named = session->task.named;
  CLB_TRY(named && named->pick ? clb_find_threshold(session) : clb_search_families(session));
  clb_session_report(session, NULL);
  return require_winner(session);
}

static clb_status run_in_this_thread(clb_session *session) {
  clb_queue *queue = session->tuning->queue;
  if (!queue) CLB_TRY(clb_device_queue(session->tuning->device, &queue));
  clb_local_runner runner = clb_local_runner_make(queue);
  const clb_status status = run_session(session, &runner.base);
  clb_bench_close(&runner.bench);
  return status;
}

// The defaults that a search must beat are known once they are built, since their kernels may allow
// only smaller groups. That is not so on a CPU or with NVIDIA's driver. A failure shows in a trial.
static void settle_defaults(const clb_tuning *tuning, const clb_problem *problem) {
  clb_device *device = tuning->device;
  clb_call call = {.queue = tuning->queue, .mode = CLB_COMPILE};
  if (device->type == CLB_CPU || device->nvidia_sm) return;
  if (tuning->queue || clb_device_queue(device, &call.queue) == CLB_OK) {
    (void)clb_dispatch(&call, problem);
  }
}

clb_status clb_tune(const clb_tuning *tuning, clb_tuned *tuned) {
  const clb_timed untimed = {.seconds = NAN};
  *tuned = (clb_tuned){.best = untimed, .before = untimed, .usual = untimed, .trial_limit = -1};
  clb_session session = {.tuning = tuning, .tuned = tuned, .start = clb_seconds()};
  CLB_TRY(clb_task_find(tuning, &session.task));
  settle_defaults(tuning, &session.task.problem.base);
  CLB_TRY(clb_task_in_force(tuning->device, &session.task, &tuned->before.choice));
  CLB_TRY(clb_choose_without_overrides(tuning->device, &session.task.problem.base,
                                       &tuned->usual.choice));
  tuned->problem = session.task.problem;
  tuned->is_routine = !session.task.named;
  return tuning->runner ? run_session(&session, tuning->runner) : run_in_this_thread(&session);
}

// Compiling takes most of a trial, and takes longest for the unrolled kernels of products.
double clb_trial_cost(const clb_problem *problem) {
  return problem->operation->flops ? 2 : 0.5;
}

// The usual family, tuned alone, was compared with no other: elsewhere in the class, another may be
// faster.
static bool has_won(const clb_device *device, const clb_tuned *tuned) {
  const clb_family *family = tuned->best.choice.family;
  if (family == clb_saved_family(device, &tuned->problem.base)) return true;
  if (family == tuned->usual.choice.family) return tuned->is_routine;
  return tuned->best.seconds < tuned->usual.seconds;
}

clb_row clb_tuned_row(const clb_device *device, const clb_tuned *tuned) {
  const clb_timed *best = &tuned->best;
  return (clb_row){
      .family = best->choice.family,
      .dtype = clb_dtype_of(&tuned->problem.base),
      .parameters = best->choice.parameters,
      .is_measured = true,
      .shape = clb_shape_of(&tuned->problem.base),
      .math = clb_effective_math(device, &tuned->problem.base),
      .seconds = best->seconds,
      .chooses = has_won(device, tuned),
  };
}
