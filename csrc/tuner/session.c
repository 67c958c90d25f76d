#include "tuner/session.h"

#include <math.h>
#include <stdlib.h>

#include "database/named.h"

double clb_session_time_left(const clb_session *session) {
  return session->is_stopped ? 0 : session->tuned->time_limit - (clb_seconds() - session->start);
}

void clb_session_report(clb_session *session) {
  const clb_tuning *tuning = session->tuning;
  session->tuned->elapsed = clb_seconds() - session->start;
  if (tuning->report && !tuning->report(tuning->listener, session->tuned))
    session->is_stopped = true;
}

bool clb_session_has_trials_left(const clb_session *session) {
  const clb_tuned *tuned = session->tuned;
  return tuned->trial_limit < 0 || tuned->trial_count < tuned->trial_limit;
}

// With a fraction, sets outside the space would be trials that nobody asked for.
static void suggest(const clb_session *session, clb_search *search, const clb_parameters *start) {
  if (session->tuning->fraction && clb_space_index(&search->space, start) < 0) return;
  clb_search_suggest(search, start);
}

clb_search clb_session_search(const clb_session *session, const clb_family *family) {
  const clb_device *device = session->tuning->device;
  const clb_problem *problem = &session->field.problem;
  clb_search search = clb_search_start((clb_space){device, problem, family}, session->tuning->seed);
  const clb_choice in_force = clb_choose_parameters(device, problem, family);
  clb_search_suggest(&search, &in_force.parameters);
  const clb_parameters defaults = family->defaults(device, problem);
  suggest(session, &search, &defaults);

  clb_parameters known[CLB_MAX_STARTS];
  const int count = clb_known_parameters(device, problem, family, known, CLB_MAX_STARTS);
  for (int i = 0; i < count; i++) suggest(session, &search, &known[i]);
  return search;
}

static clb_status list_trial(clb_tuned *tuned, clb_timed timed) {
  clb_trial *trials = realloc(tuned->trials, (tuned->trial_count + 1) * sizeof *trials);
  if (!trials) return clb_fail(CLB_NO_MEMORY, "no memory to record a trial");
  tuned->trials = trials;
  clb_trial *trial = &trials[tuned->trial_count++];
  *trial = (clb_trial){.timed = timed};
  if (isinf(timed.seconds)) clb_text_add(&trial->error, "%s", clb_last_error());
  return clb_text_status(&trial->error);
}

clb_status clb_session_record(clb_session *session, clb_search *search, clb_timed timed) {
  clb_tuned *tuned = session->tuned;
  const clb_parameters *parameters = &timed.choice.parameters;
  if (clb_space_index(&search->space, parameters) >= 0) CLB_TRY(list_trial(tuned, timed));
  CLB_TRY(clb_search_record(search, parameters, timed.seconds));
  if (timed.seconds < tuned->best.seconds) tuned->best = timed;
  clb_session_report(session);
  return CLB_OK;
}

clb_timed clb_measure(clb_bench *bench, clb_choice choice, double to_beat) {
  clb_timed timed = {.choice = choice};
  if (clb_bench_try(bench, &choice, to_beat, &timed.seconds) != CLB_OK) timed.seconds = INFINITY;
  return timed;
}

bool clb_same_choice(const clb_choice *a, const clb_choice *b) {
  return a->family == b->family && clb_parameters_equal(&a->parameters, &b->parameters);
}
