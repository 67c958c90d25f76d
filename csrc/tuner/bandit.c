// The search among families, as a bandit: each family is an arm with a search of its own, and the
// faster ones get more of the time.

#include <math.h>
#include <stdlib.h>

#include "tuner/session.h"

// A family that is twice as slow as the best gets 2^-5 of its time, and one 4 times as slow 2^-10.
static const double penalty_power = 5;
static const double shortlist_margin = 1.25;
static const double confirm_overhead = 1;  // seconds to find a worker and load the shortlist
static const double confirm_share = 0.1;   // of the time limit
// A short search cannot wait long for a compiler that may have hung.
static const double compile_share = 0.25;
static const double least_compile_limit = 5;

enum { MOST_PENDING = 128 };

typedef struct {
  clb_search search;
  double spent;
  int64_t paid_count;  // the trials that it was spent on
  bool is_waiting;     // has nothing to try until one of its trials ends
} arm;

typedef struct {
  clb_session *session;
  arm arms[CLB_MAX_TASK_FAMILIES];
  int arm_count;
  int pending_count;
  double spent;
  int64_t paid_count;
  clb_outcome early[MOST_PENDING];  // of trials that ended before the baselines
  int early_count;
} bandit;

static arm *arm_of(bandit *state, const clb_family *family) {
  for (int i = 0; i < state->arm_count; i++) {
    if (state->arms[i].search.space.family == family) return &state->arms[i];
  }
  return NULL;
}

static double mean_cost(const bandit *state) {
  return state->spent / (double)clb_max(1, state->paid_count);
}

// An arm that has only failed so far counts as twice as slow.
static double charge_of(const bandit *state, const arm *each) {
  const clb_history *history = &each->search.history;
  const double own_best = clb_history_best(history);
  const double slowness = isinf(own_best) ? 2 : own_best / state->session->tuned->best.seconds;
  const double unpaid = (double)(history->count - each->paid_count) * mean_cost(state);
  return (each->spent + unpaid) * pow(slowness, penalty_power);
}

// Every arm has a first trial, in the task's order, before any has a second.
static arm *next_arm(bandit *state) {
  arm *next = NULL;
  for (arm *each = state->arms; each < state->arms + state->arm_count; each++) {
    if (each->is_waiting) continue;
    if (each->search.history.count == 0) return each;
    if (!next || charge_of(state, each) < charge_of(state, next)) next = each;
  }
  return next;
}

static clb_status expect(bandit *state, arm *each, const clb_parameters *parameters) {
  state->pending_count++;
  return clb_history_record(&each->search.history, (clb_tried){*parameters, NAN});
}

static clb_status record(bandit *state, const clb_outcome *outcome) {
  clb_tuned *tuned = state->session->tuned;
  arm *each = arm_of(state, outcome->choice.family);
  state->pending_count--;
  if (outcome->seconds < tuned->best.seconds) tuned->best = clb_timed_of(outcome);
  each->spent += outcome->cost;
  each->paid_count++;
  each->is_waiting = false;
  state->spent += outcome->cost;
  state->paid_count++;
  return clb_session_record(state->session, &each->search, outcome);
}

static double cost_of(const clb_timed *timed) {
  return isfinite(timed->seconds) ? clb_bench_timing_cost(timed->seconds) : 0;
}

// The seconds until the confirmation must begin. There is no end before one set has been tried.
static double time_for_trials(const bandit *state) {
  const clb_session *session = state->session;
  const clb_tuned *tuned = session->tuned;
  if (session->is_stopped) return 0;
  if (tuned->trial_count + session->resumed_count == 0) return INFINITY;
  const double round =
      cost_of(&tuned->before) + cost_of(&tuned->usual) + CLB_SHORTLIST_SIZE * cost_of(&tuned->best);
  return clb_session_time_left(session) -
         fmin(confirm_overhead + CLB_CONFIRM_ROUNDS * round, confirm_share * tuned->time_limit);
}

// Gives every free worker a set to try.
static clb_status start_trials(bandit *state) {
  clb_session *session = state->session;
  clb_runner *runner = session->runner;
  const int64_t allowed = clb_min(clb_session_trials_left(session), MOST_PENDING);
  const double best = session->tuned->best.seconds;
  for (arm *each = next_arm(state);
       each && state->pending_count < allowed && runner->has_room(runner, allowed);
       each = next_arm(state)) {
    clb_job job = {
        .choice.family = each->search.space.family,
        .to_beat = isnan(best) ? INFINITY : best,
        .compile_limit = fmax(least_compile_limit, compile_share * session->tuned->time_limit)};
    each->is_waiting = !clb_search_next(&each->search, &job.choice.parameters);
    if (each->is_waiting) continue;
    CLB_TRY(expect(state, each, &job.choice.parameters));
    runner->submit(runner, &job);
  }
  return CLB_OK;
}

// The other workers of a GPU need not wait for the baselines. A CPU's would take their cores.
static clb_status run_baselines(bandit *state, clb_job_group *baselines) {
  clb_session *session = state->session;
  const bool is_cpu = session->tuning->device->type == CLB_CPU;
  while (clb_session_submit(session, baselines, INFINITY)) {
    if (!is_cpu && clb_session_time_left(session) > 0) CLB_TRY(start_trials(state));
    clb_outcome outcome;
    CLB_TRY(clb_session_wait(session, &outcome));
    if (outcome.choice.family && !clb_job_group_take(baselines, &outcome)) {
      state->early[state->early_count++] = outcome;
    }
  }
  return CLB_OK;
}

// What the user has gets a second chance after a crash, as all else is judged against it.
static clb_status retry_after_crash(bandit *state, clb_outcome *before) {
  if (before->status != CL_DEVICE_NOT_AVAILABLE || clb_session_time_left(state->session) <= 0) {
    return CLB_OK;
  }
  clb_job_group again = {0};
  clb_job_group_add(&again, (clb_job){.choice = before->choice, .to_beat = INFINITY});
  CLB_TRY(run_baselines(state, &again));
  *before = again.outcomes[0];
  return CLB_OK;
}

// A staged family's trials lie on lines through the parameters in force.
static bool is_trial(bandit *state, const clb_choice *baseline) {
  const arm *each = arm_of(state, baseline->family);
  const bool is_in_force = clb_same_choice(baseline, &state->session->tuned->before.choice);
  return each && state->pending_count < clb_session_trials_left(state->session) &&
         !clb_history_has(&each->search.history, &baseline->parameters) &&
         (is_in_force || !baseline->family->is_staged);
}

// Times the parameters in force and the usual choice, whatever the limits. They are reported first.
static clb_status time_baselines(bandit *state) {
  clb_tuned *tuned = state->session->tuned;
  clb_job_group group = {0};
  clb_job_group_add(&group, (clb_job){.choice = tuned->before.choice, .to_beat = INFINITY});
  const clb_outcome *usual =
      clb_job_group_add(&group, (clb_job){.choice = tuned->usual.choice, .to_beat = INFINITY});
  bool are_trials[CLB_MAX_GROUP_JOBS] = {0};
  for (int i = 0; i < group.count; i++) {
    const clb_choice *choice = &group.jobs[i].choice;
    are_trials[i] = is_trial(state, choice);
    if (are_trials[i]) CLB_TRY(expect(state, arm_of(state, choice->family), &choice->parameters));
  }
  CLB_TRY(run_baselines(state, &group));
  CLB_TRY(retry_after_crash(state, &group.outcomes[0]));
  tuned->best = tuned->before = clb_timed_of(&group.outcomes[0]);
  tuned->usual = clb_timed_of(usual);
  if (isnan(tuned->before.seconds)) return CLB_OK;

  for (int i = 0; i < group.count; i++) {
    const clb_outcome *outcome = &group.outcomes[i];
    if (are_trials[i] && !isnan(outcome->seconds)) CLB_TRY(record(state, outcome));
  }
  for (int i = 0; i < state->early_count; i++) CLB_TRY(record(state, &state->early[i]));
  return CLB_OK;
}

static clb_status run_trials(bandit *state) {
  clb_session *session = state->session;
  for (;;) {
    session->tuned->is_exhausted =
        state->pending_count == 0 && (clb_session_trials_left(session) <= 0 || !next_arm(state));
    if (session->tuned->is_exhausted || time_for_trials(state) <= 0) return CLB_OK;
    CLB_TRY(start_trials(state));
    clb_outcome outcome;
    CLB_TRY(clb_session_wait(session, &outcome));
    if (outcome.choice.family) CLB_TRY(record(state, &outcome));
  }
}

// Takes the fastest elites of all arms, as long as they are close to the first.
static int make_shortlist(const bandit *state, clb_timed shortlist[CLB_SHORTLIST_SIZE]) {
  int taken[CLB_MAX_TASK_FAMILIES] = {0};
  for (int count = 0; count < CLB_SHORTLIST_SIZE; count++) {
    int from = -1;
    double seconds = count > 0 ? shortlist_margin * shortlist[0].seconds : INFINITY;
    for (int i = 0; i < state->arm_count; i++) {
      const clb_history *history = &state->arms[i].search.history;
      if (taken[i] == history->elite_count || history->elites[taken[i]].seconds > seconds) {
        continue;
      }
      from = i;
      seconds = history->elites[taken[i]].seconds;
    }
    if (from < 0) return count;
    const clb_search *search = &state->arms[from].search;
    shortlist[count] =
        (clb_timed){.choice = {.family = search->space.family,
                               .parameters = search->history.elites[taken[from]++].parameters},
                    .seconds = seconds};
  }
  return CLB_SHORTLIST_SIZE;
}

static clb_status run_bandit(bandit *state) {
  clb_session *session = state->session;
  for (int i = 0; i < state->arm_count; i++) {
    CLB_TRY(clb_session_search(session, session->task.families[i], &state->arms[i].search));
  }
  CLB_TRY(time_baselines(state));
  if (isnan(session->tuned->before.seconds)) return CLB_OK;
  CLB_TRY(run_trials(state));
  session->runner->cancel(session->runner);
  clb_timed shortlist[CLB_SHORTLIST_SIZE];
  const int count = make_shortlist(state, shortlist);
  return clb_confirm_best(session, shortlist, count);
}

clb_status clb_search_families(clb_session *session) {
  bandit *state = calloc(1, sizeof *state);
  if (!state) return clb_fail(CLB_NO_MEMORY, "no memory for a search");
  state->session = session;
  state->arm_count = session->task.count;
  const clb_status status = run_bandit(state);
  for (int i = 0; i < state->arm_count; i++) clb_search_free(&state->arms[i].search);
  free(state);
  return status;
}
