#include "tuner/session.h"

#include <math.h>

#include "database/lookup.h"

static const double grace_after_stop = 1.1;

double clb_session_time_left(const clb_session *session) {
  const double end =
      session->is_stopped ? session->stop : session->start + session->tuned->time_limit;
  return end - clb_seconds();
}

void clb_session_report(clb_session *session, const clb_outcome *trial) {
  const clb_tuning *tuning = session->tuning;
  session->tuned->elapsed = clb_seconds() - session->start;
  if (!tuning->report || tuning->report(tuning->listener, session->tuned, trial)) return;
  if (!session->is_stopped) session->stop = clb_seconds();
  session->is_stopped = true;
}

int64_t clb_session_trials_left(const clb_session *session) {
  const clb_tuned *tuned = session->tuned;
  if (tuned->trial_limit < 0) return INT32_MAX;
  return tuned->trial_limit - tuned->trial_count - session->resumed_count;
}

clb_status clb_session_wait(clb_session *session, clb_outcome *outcome) {
  clb_session_report(session, NULL);
  *outcome = (clb_outcome){0};
  return session->runner->wait(session->runner, outcome);
}

static bool is_overdue(const clb_session *session, double grace) {
  if (session->is_stopped) grace = isinf(grace) ? 0 : grace_after_stop;
  return -clb_session_time_left(session) > grace;
}

// Or the group's count.
static int place_of(const clb_job_group *group, const clb_choice *choice) {
  int i = 0;
  while (i < group->count && !clb_same_choice(&group->jobs[i].choice, choice)) i++;
  return i;
}

const clb_outcome *clb_job_group_add(clb_job_group *group, clb_job job) {
  const int i = place_of(group, &job.choice);
  if (i == group->count) {
    group->jobs[group->count++] = job;
    group->outcomes[i] = (clb_outcome){.choice = job.choice, .seconds = NAN};
  }
  return &group->outcomes[i];
}

bool clb_job_group_take(clb_job_group *group, const clb_outcome *outcome) {
  const int i = place_of(group, &outcome->choice);
  if (i >= group->submitted || !isnan(group->outcomes[i].seconds)) return false;
  group->outcomes[i] = *outcome;
  group->ended++;
  return true;
}

bool clb_session_submit(clb_session *session, clb_job_group *group, double grace) {
  clb_runner *runner = session->runner;
  if (group->ended == group->count) return false;
  if (is_overdue(session, grace)) {
    runner->cancel(runner);
    return false;
  }
  while (group->submitted < group->count && runner->has_room(runner, group->count - group->ended)) {
    runner->submit(runner, &group->jobs[group->submitted++]);
  }
  return true;
}

clb_status clb_session_run(clb_session *session, clb_job_group *group, double grace) {
  while (clb_session_submit(session, group, grace)) {
    clb_outcome outcome;
    CLB_TRY(clb_session_wait(session, &outcome));
    (void)clb_job_group_take(group, &outcome);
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
  const clb_problem *problem = &session->task.problem.base;
  CLB_TRY(clb_search_start(search, (clb_space){device, problem, family}, tuning->seed));
  // In a routine's search, the stages have the room that the other families leave.
  if (tuning->fraction && session->task.named) search->stage_share = *tuning->fraction;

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

clb_status clb_session_record(clb_session *session, clb_search *search,
                              const clb_outcome *outcome) {
  const clb_tried tried = {outcome->choice.parameters, outcome->seconds};
  if (counts(session, search, &tried.parameters)) {
    if (session->tuned->trial_count++ == 0) session->first_trial = *outcome;
    clb_session_report(session, outcome);
  }
  return clb_history_record(&search->history, tried);
}
