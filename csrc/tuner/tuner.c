#include "tuner/tuner.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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
      tuning->space_size ? tuning->space_size : clb_field_size(tuning->device, &session->field);
  // Rounding must not add a trial: 0.07 x 100 comes to a little over 7.
  const double share = *tuning->fraction * (double)size;
  tuned->trial_limit = (int64_t)ceil(share * (1 - 2 * DBL_EPSILON));
}

static clb_status require_winner(const clb_session *session) {
  const clb_tuned *tuned = session->tuned;
  if (isfinite(tuned->best.seconds) || session->is_stopped) return CLB_OK;
  const char *reason = tuned->trial_count > 0 ? tuned->trials[0].error.data : NULL;
  return clb_fail(CLB_WRONG_RESULT, "no parameters that were tried for %s work on %s%s%s",
                  session->tuning->name, session->tuning->device->name, reason ? ": " : "",
                  reason ? reason : "");
}

static clb_status run_session(clb_session *session) {
  set_budget(session);
  clb_crew_begin(session->crew, session->tuning->device, &session->field.problem.base);
  const clb_family *named = session->field.named;
  CLB_TRY(named && named->pick ? clb_find_threshold(session) : clb_race_kernels(session));
  clb_session_report(session);
  return require_winner(session);
}

static clb_status run_in_this_thread(clb_session *session) {
  clb_queue *queue = session->tuning->queue;
  if (!queue) CLB_TRY(clb_device_queue(session->tuning->device, &queue));
  CLB_TRY(clb_crew_of_one(queue, &session->crew));
  const clb_status status = run_session(session);
  clb_crew_free(session->crew);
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
  clb_session session = {
      .tuning = tuning, .tuned = tuned, .crew = tuning->crew, .start = clb_seconds()};
  CLB_TRY(clb_field_find(tuning, &session.field));
  settle_defaults(tuning, &session.field.problem.base);
  CLB_TRY(clb_field_in_force(tuning->device, &session.field, &tuned->before.choice));
  CLB_TRY(clb_choose_without_overrides(tuning->device, &session.field.problem.base,
                                       &tuned->usual.choice));
  tuned->problem = session.field.problem;
  tuned->is_routine = !session.field.named;
  return tuning->crew ? run_session(&session) : run_in_this_thread(&session);
}

void clb_tuned_free(clb_tuned *tuned) {
  for (int64_t i = 0; i < tuned->trial_count; i++) clb_text_free(&tuned->trials[i].error);
  free(tuned->trials);
}

// The usual family, tuned alone, met no rival: elsewhere in the class, another may be faster.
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
