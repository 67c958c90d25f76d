// The search among kernels: each family has a lane, and the faster ones get more of the time.

#include <math.h>

#include "tuner/session.h"

// A family that is twice as slow as the best gets 2^-5 of its time, and one 4 times as slow 2^-10.
static const double handicap_power = 5;
static const double most_for_finals = 0.2;  // of the time limit
static const double challenger_margin = 1.25;

typedef struct {
  clb_search search;
  double spent;
  bool is_exhausted;
} lane;

typedef struct {
  clb_session *session;
  lane lanes[CLB_MAX_RIVALS];
  int lane_count;
} race;

static double lane_best(const lane *runner) {
  return runner->search.leader_count > 0 ? runner->search.leaders[0].seconds : INFINITY;
}

// Every lane has a first trial, in the field's order, before any has a second.
static lane *next_lane(race *state) {
  const double best = state->session->tuned->best.seconds;
  lane *next = NULL;
  double least_charge = INFINITY;
  for (int i = 0; i < state->lane_count; i++) {
    lane *runner = &state->lanes[i];
    if (runner->is_exhausted) continue;
    if (runner->search.tried_count == 0) return runner;
    // One that has only failed so far counts as twice as slow.
    const double slowness = isinf(lane_best(runner)) ? 2 : lane_best(runner) / best;
    const double charge = runner->spent * pow(slowness, handicap_power);
    if (!next || charge < least_charge) {
      next = runner;
      least_charge = charge;
    }
  }
  return next;
}

static clb_timed measure_once(clb_session *session, clb_choice choice, double to_beat) {
  const clb_timed *known[] = {&session->tuned->before, &session->tuned->usual};
  for (int i = 0; i < CLB_COUNT(known); i++) {
    if (clb_same_choice(&choice, &known[i]->choice) && isfinite(known[i]->seconds))
      return *known[i];
  }
  return clb_measure(&session->bench, choice, to_beat);
}

static clb_status run_trial(clb_session *session, lane *runner) {
  clb_choice choice = {.family = runner->search.space.family};
  runner->is_exhausted = !clb_search_next(&runner->search, &choice.parameters);
  if (runner->is_exhausted) return CLB_OK;
  const double start = clb_seconds();
  const clb_timed timed = measure_once(session, choice, session->tuned->best.seconds);
  // A set that was timed already costs as much as its two calls would have.
  runner->spent += fmax(clb_seconds() - start, isinf(timed.seconds) ? 0 : 2 * timed.seconds);
  return clb_session_record(session, &runner->search, timed);
}

static double cost_of(const clb_timed *timed) {
  return isinf(timed->seconds) ? 0 : clb_bench_timing_cost(timed->seconds);
}

static double time_for_finals(const clb_tuned *tuned) {
  const double round = cost_of(&tuned->before) + cost_of(&tuned->usual) +
                       CLB_MAX_CHALLENGERS * cost_of(&tuned->best);
  return fmin(CLB_FINAL_ROUNDS * round, most_for_finals * tuned->time_limit);
}

static bool has_room_for_trial(const clb_session *session, const lane *runner) {
  if (session->is_stopped || !clb_session_has_trials_left(session)) return false;
  const int64_t tried = runner->search.tried_count;
  const double half_a_trial = tried > 0 ? runner->spent / (double)tried / 2 : 0;
  return session->tuned->trial_count == 0 ||
         clb_session_time_left(session) > time_for_finals(session->tuned) + half_a_trial;
}

// Takes the fastest leaders of all lanes, as long as they are close to the best.
static int pick_challengers(const race *state, clb_timed challengers[CLB_MAX_CHALLENGERS]) {
  int taken[CLB_MAX_RIVALS] = {0};
  for (int count = 0; count < CLB_MAX_CHALLENGERS; count++) {
    int from = -1;
    double seconds = challenger_margin * state->session->tuned->best.seconds;
    for (int i = 0; i < state->lane_count; i++) {
      const clb_search *search = &state->lanes[i].search;
      if (taken[i] == search->leader_count || search->leaders[taken[i]].seconds > seconds) continue;
      from = i;
      seconds = search->leaders[taken[i]].seconds;
    }
    if (from < 0) return count;
    const clb_search *search = &state->lanes[from].search;
    challengers[count] =
        (clb_timed){.choice = {.family = search->space.family,
                               .parameters = search->leaders[taken[from]++].parameters},
                    .seconds = seconds};
  }
  return CLB_MAX_CHALLENGERS;
}

static clb_status run_race(race *state) {
  clb_session *session = state->session;
  clb_tuned *tuned = session->tuned;
  tuned->before = clb_measure(&session->bench, tuned->before.choice, INFINITY);
  tuned->best = tuned->before;
  tuned->usual = measure_once(session, tuned->usual.choice, INFINITY);
  clb_session_report(session);

  for (lane *runner = next_lane(state); runner && has_room_for_trial(session, runner);
       runner = next_lane(state)) {
    CLB_TRY(run_trial(session, runner));
  }
  clb_timed challengers[CLB_MAX_CHALLENGERS];
  const int count = pick_challengers(state, challengers);
  clb_run_finals(session, challengers, count);
  return CLB_OK;
}

clb_status clb_race_kernels(clb_session *session) {
  race state = {.session = session, .lane_count = session->field.count};
  for (int i = 0; i < state.lane_count; i++) {
    state.lanes[i].search = clb_session_search(session, session->field.families[i]);
  }
  const clb_status status = run_race(&state);
  for (int i = 0; i < state.lane_count; i++) clb_search_free(&state.lanes[i].search);
  return status;
}
