#include "tuner/session.h"

#include <math.h>
#include <stdlib.h>

static const double moment_seconds = 0.05;
static const double grace_after_stop = 1.1;

double clb_session_time_left(const clb_session *session) {
  const double end =
      session->is_stopped ? session->stop : session->start + session->tuned->time_limit;
  return end - clb_seconds();
}

void clb_session_report(clb_session *session) {
  const clb_tuning *tuning = session->tuning;
  session->tuned->elapsed = clb_seconds() - session->start;
  if (!tuning->report || tuning->report(tuning->listener, session->tuned)) return;
  if (!session->is_stopped) session->stop = clb_seconds();
  session->is_stopped = true;
}

int64_t clb_session_trials_left(const clb_session *session) {
  const clb_tuned *tuned = session->tuned;
  if (tuned->trial_limit < 0) return INT32_MAX;
  return tuned->trial_limit - tuned->trial_count - session->resumed_count;
}

clb_status clb_session_wait(clb_session *session, clb_outcome *outcome) {
  clb_session_report(session);
  return clb_crew_wait(session->crew, moment_seconds, outcome);
}

static bool is_overdue(const clb_session *session, double grace) {
  if (session->is_stopped) grace = isinf(grace) ? 0 : grace_after_stop;
  return -clb_session_time_left(session) > grace;
}

// The place of an outcome among those that are awaited, or NULL.
static clb_outcome *place_of(const clb_outcome *outcome, clb_outcome *outcomes, int count) {
  for (clb_outcome *each = outcomes; each < outcomes + count; each++) {
    if (isnan(each->reply.seconds) && clb_same_choice(&each->choice, &outcome->choice)) return each;
  }
  return NULL;
}

clb_status clb_session_run(clb_session *session, const clb_job *jobs, int count, double grace,
                           const clb_sideline *sideline, clb_outcome *outcomes) {
  for (int i = 0; i < count; i++) {
    outcomes[i] = (clb_outcome){.choice = jobs[i].choice, .reply.seconds = NAN};
  }
  for (int given = 0, done = 0; done < count;) {
    if (is_overdue(session, grace)) {
      clb_crew_abandon(session->crew);
      break;
    }
    while (given < count && clb_crew_has_room(session->crew, count - done)) {
      clb_crew_give(session->crew, &jobs[given++]);
    }
    if (sideline) CLB_TRY(sideline->employ(sideline->context));
    clb_outcome outcome;
    CLB_TRY(clb_session_wait(session, &outcome));
    if (!outcome.choice.family) continue;
    clb_outcome *place = place_of(&outcome, outcomes, given);
    if (place) {
      *place = outcome;
      done++;
    } else if (sideline) {
      sideline->keep(sideline->context, &outcome);
    }
  }
  return CLB_OK;
}

// With a fraction, sets outside the space would be trials that nobody asked for.
static bool counts(const clb_session *session, const clb_search *search,
                   const clb_parameters *parameters) {
  return !session->tuning->fraction || clb_space_holds(&search->space, parameters);
}

static clb_status resume(clb_session *session, clb_search *search) {
  const clb_space *space = &search->space;
  for (int64_t i = 0; i < session->tuning->earlier_count; i++) {
    const clb_timed *trial = &session->tuning->earlier[i];
    const clb_parameters *parameters = &trial->choice.parameters;
    if (trial->choice.family != space->family || clb_history_has(&search->history, parameters) ||
        clb_family_check(space->family, space->device, space->problem, parameters) != CLB_OK) {
      continue;
    }
    CLB_TRY(clb_history_record(&search->history, (clb_tried){*parameters, trial->seconds}));
    session->resumed_count++;
  }
  return CLB_OK;
}

clb_status clb_session_search(clb_session *session, const clb_family *family, clb_search *search) {
  const clb_tuning *tuning = session->tuning;
  const clb_device *device = tuning->device;
  const clb_problem *problem = &session->field.problem.base;
  CLB_TRY(clb_search_start(search, (clb_space){device, problem, family}, tuning->seed));
  // In a routine's race, the stages have the room that the other families leave.
  if (tuning->fraction && session->field.named) search->stage_share = *tuning->fraction;

  clb_parameters starts[CLB_MAX_STARTS] = {
      clb_choose_parameters(device, problem, family).parameters, family->defaults(device, problem)};
  const int known = clb_known_parameters(device, problem, family, starts + 2, CLB_MAX_STARTS - 2);
  for (int i = 0; i < 2 + known; i++) {
    if (family->is_staged || counts(session, search, &starts[i])) {
      clb_search_suggest(search, &starts[i]);
    }
  }
  return resume(session, search);
}

static clb_status list_trial(clb_tuned *tuned, const clb_outcome *outcome) {
  if (tuned->trial_count == 0 || clb_is_power_of_two(tuned->trial_count)) {
    clb_trial *trials = realloc(tuned->trials, clb_max(1, 2 * tuned->trial_count) * sizeof *trials);
    if (!trials) return clb_fail(CLB_NO_MEMORY, "no memory to record a trial");
    tuned->trials = trials;
  }
  clb_trial *trial = &tuned->trials[tuned->trial_count++];
  *trial = (clb_trial){.timed = clb_timed_of(outcome), .elapsed = tuned->elapsed};
  if (outcome->reply.status != CLB_OK) clb_text_add(&trial->error, "%s", outcome->reply.error);
  return clb_text_status(&trial->error);
}

clb_status clb_session_record(clb_session *session, clb_search *search,
                              const clb_outcome *outcome) {
  const clb_tried tried = {outcome->choice.parameters, outcome->reply.seconds};
  session->tuned->elapsed = clb_seconds() - session->start;
  if (counts(session, search, &tried.parameters)) CLB_TRY(list_trial(session->tuned, outcome));
  return clb_history_record(&search->history, tried);
}
