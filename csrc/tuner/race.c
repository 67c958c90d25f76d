// The search among kernels: each family has a lane, and the faster ones get more of the time.

#include <math.h>
#include <stdlib.h>

#include "runtime/system/process.h"
#include "tuner/session.h"

// A family that is twice as slow as the best gets 2^-5 of its time, and one 4 times as slow 2^-10.
static const double handicap_power = 5;
static const double challenger_margin = 1.25;
static const double finals_overhead = 1;    // seconds to find a worker and load the finalists
static const double most_for_finals = 0.1;  // of the time limit
// A short search cannot wait long for a compiler that may have hung.
static const double patience_share = 0.25;
static const double least_patience = 5;

enum { MOST_PENDING = 2 * CLB_MAX_CHILDREN };

typedef struct {
  clb_search search;
  double spent;
  int64_t paid_count;  // the trials that it was spent on
  bool is_waiting;     // has nothing to try until one of its trials ends
} lane;

typedef struct {
  clb_session *session;
  lane lanes[CLB_MAX_RIVALS];
  int lane_count;
  int pending_count;
  double spent;
  int64_t paid_count;
  clb_outcome early[MOST_PENDING];  // of trials that ended during the opening
  int early_count;
} race;

static lane *lane_of(race *state, const clb_family *family) {
  for (int i = 0; i < state->lane_count; i++) {
    if (state->lanes[i].search.space.family == family) return &state->lanes[i];
  }
  return NULL;
}

static double mean_cost(const race *state) {
  return state->spent / (double)clb_max(1, state->paid_count);
}

// A lane that has only failed so far counts as twice as slow.
static double charge_of(const race *state, const lane *runner) {
  const clb_history *history = &runner->search.history;
  const double own_best = clb_history_best(history);
  const double slowness = isinf(own_best) ? 2 : own_best / state->session->tuned->best.seconds;
  const double unpaid = (double)(history->count - runner->paid_count) * mean_cost(state);
  return (runner->spent + unpaid) * pow(slowness, handicap_power);
}

// Every lane has a first trial, in the field's order, before any has a second.
static lane *next_lane(race *state) {
  lane *next = NULL;
  for (lane *runner = state->lanes; runner < state->lanes + state->lane_count; runner++) {
    if (runner->is_waiting) continue;
    if (runner->search.history.count == 0) return runner;
    if (!next || charge_of(state, runner) < charge_of(state, next)) next = runner;
  }
  return next;
}

static clb_status expect(race *state, lane *runner, const clb_parameters *parameters) {
  state->pending_count++;
  return clb_history_record(&runner->search.history, (clb_tried){*parameters, NAN});
}

static clb_status record(race *state, const clb_outcome *outcome) {
  clb_tuned *tuned = state->session->tuned;
  lane *runner = lane_of(state, outcome->choice.family);
  state->pending_count--;
  if (outcome->reply.seconds < tuned->best.seconds) tuned->best = clb_timed_of(outcome);
  runner->spent += outcome->cost;
  runner->paid_count++;
  runner->is_waiting = false;
  state->spent += outcome->cost;
  state->paid_count++;
  return clb_session_record(state->session, &runner->search, outcome);
}

static double cost_of(const clb_timed *timed) {
  return isfinite(timed->seconds) ? clb_bench_timing_cost(timed->seconds) : 0;
}

// The seconds until the finals must begin. There is no end before one set has been tried.
static double time_for_trials(const race *state) {
  const clb_session *session = state->session;
  const clb_tuned *tuned = session->tuned;
  if (session->is_stopped) return 0;
  if (tuned->trial_count + session->resumed_count == 0) return INFINITY;
  const double round = cost_of(&tuned->before) + cost_of(&tuned->usual) +
                       CLB_MAX_CHALLENGERS * cost_of(&tuned->best);
  return clb_session_time_left(session) -
         fmin(finals_overhead + CLB_FINAL_ROUNDS * round, most_for_finals * tuned->time_limit);
}

// Gives every free worker a set to try.
static clb_status start_trials(race *state) {
  clb_session *session = state->session;
  const int64_t allowed = clb_min(clb_session_trials_left(session), MOST_PENDING);
  const double best = session->tuned->best.seconds;
  for (lane *runner = next_lane(state);
       runner && state->pending_count < allowed && clb_crew_has_room(session->crew, allowed);
       runner = next_lane(state)) {
    clb_job job = {.choice.family = runner->search.space.family,
                   .to_beat = isnan(best) ? INFINITY : best,
                   .patience = fmax(least_patience, patience_share * session->tuned->time_limit)};
    runner->is_waiting = !clb_search_next(&runner->search, &job.choice.parameters);
    if (runner->is_waiting) continue;
    CLB_TRY(expect(state, runner, &job.choice.parameters));
    clb_crew_give(session->crew, &job);
  }
  return CLB_OK;
}

// The other workers of a GPU need not wait for the opening. A CPU's would take its cores.
static clb_status start_early(void *context) {
  race *state = context;
  const bool is_cpu = state->session->tuning->device->type == CLB_CPU;
  return is_cpu || clb_session_time_left(state->session) <= 0 ? CLB_OK : start_trials(state);
}

static void keep_early(void *context, const clb_outcome *outcome) {
  race *state = context;
  state->early[state->early_count++] = *outcome;
}

// What the user has gets a second chance after a crash, as all else is judged against it.
static clb_status time_openers(race *state, const clb_job *jobs, int count, clb_outcome *outcomes) {
  clb_session *session = state->session;
  const clb_sideline others = {start_early, keep_early, state};
  CLB_TRY(clb_session_run(session, jobs, count, INFINITY, &others, outcomes));
  if (outcomes[0].reply.status != CL_DEVICE_NOT_AVAILABLE || clb_session_time_left(session) <= 0) {
    return CLB_OK;
  }
  return clb_session_run(session, jobs, 1, INFINITY, &others, outcomes);
}

// A staged family's trials lie on lines through the parameters in force.
static bool is_trial(race *state, const clb_choice *opener) {
  const lane *runner = lane_of(state, opener->family);
  const bool is_in_force = clb_same_choice(opener, &state->session->tuned->before.choice);
  return runner && state->pending_count < clb_session_trials_left(state->session) &&
         !clb_history_has(&runner->search.history, &opener->parameters) &&
         (is_in_force || !opener->family->is_staged);
}

// Times the parameters in force and the usual choice, whatever the limits. They are listed first.
static clb_status open_race(race *state) {
  clb_tuned *tuned = state->session->tuned;
  const clb_job jobs[] = {{.choice = tuned->before.choice, .to_beat = INFINITY},
                          {.choice = tuned->usual.choice, .to_beat = INFINITY}};
  const int count = clb_same_choice(&jobs[0].choice, &jobs[1].choice) ? 1 : 2;
  bool are_trials[2];
  for (int i = 0; i < count; i++) {
    const clb_choice *choice = &jobs[i].choice;
    are_trials[i] = is_trial(state, choice);
    if (are_trials[i]) CLB_TRY(expect(state, lane_of(state, choice->family), &choice->parameters));
  }
  clb_outcome outcomes[2];
  CLB_TRY(time_openers(state, jobs, count, outcomes));
  tuned->best = tuned->before = clb_timed_of(&outcomes[0]);
  tuned->usual = clb_timed_of(&outcomes[count - 1]);
  if (isnan(tuned->before.seconds)) return CLB_OK;

  for (int i = 0; i < count; i++) {
    if (are_trials[i] && !isnan(outcomes[i].reply.seconds)) CLB_TRY(record(state, &outcomes[i]));
  }
  for (int i = 0; i < state->early_count; i++) CLB_TRY(record(state, &state->early[i]));
  return CLB_OK;
}

static clb_status run_trials(race *state) {
  clb_session *session = state->session;
  for (;;) {
    session->tuned->is_exhausted =
        state->pending_count == 0 && (clb_session_trials_left(session) <= 0 || !next_lane(state));
    if (session->tuned->is_exhausted || time_for_trials(state) <= 0) return CLB_OK;
    CLB_TRY(start_trials(state));
    clb_outcome outcome;
    CLB_TRY(clb_session_wait(session, &outcome));
    if (outcome.choice.family) CLB_TRY(record(state, &outcome));
  }
}

// Takes the fastest leaders of all lanes, as long as they are close to the first.
static int pick_challengers(const race *state, clb_timed challengers[CLB_MAX_CHALLENGERS]) {
  int taken[CLB_MAX_RIVALS] = {0};
  for (int count = 0; count < CLB_MAX_CHALLENGERS; count++) {
    int from = -1;
    double seconds = count > 0 ? challenger_margin * challengers[0].seconds : INFINITY;
    for (int i = 0; i < state->lane_count; i++) {
      const clb_history *history = &state->lanes[i].search.history;
      if (taken[i] == history->leader_count || history->leaders[taken[i]].seconds > seconds) {
        continue;
      }
      from = i;
      seconds = history->leaders[taken[i]].seconds;
    }
    if (from < 0) return count;
    const clb_search *search = &state->lanes[from].search;
    challengers[count] =
        (clb_timed){.choice = {.family = search->space.family,
                               .parameters = search->history.leaders[taken[from]++].parameters},
                    .seconds = seconds};
  }
  return CLB_MAX_CHALLENGERS;
}

static clb_status run_race(race *state) {
  clb_session *session = state->session;
  for (int i = 0; i < state->lane_count; i++) {
    CLB_TRY(clb_session_search(session, session->field.families[i], &state->lanes[i].search));
  }
  CLB_TRY(open_race(state));
  if (isnan(session->tuned->before.seconds)) return CLB_OK;
  CLB_TRY(run_trials(state));
  clb_crew_abandon(session->crew);
  clb_timed challengers[CLB_MAX_CHALLENGERS];
  const int count = pick_challengers(state, challengers);
  return clb_run_finals(session, challengers, count, session->tuned->best);
}

clb_status clb_race_kernels(clb_session *session) {
  race *state = calloc(1, sizeof *state);
  if (!state) return clb_fail(CLB_NO_MEMORY, "no memory for a search");
  state->session = session;
  state->lane_count = session->field.count;
  const clb_status status = run_race(state);
  for (int i = 0; i < state->lane_count; i++) clb_search_free(&state->lanes[i].search);
  free(state);
  return status;
}
