// A family that picks between kernels has no speed of its own. Each kernel is timed on a ladder of
// sizes around the problem's, and a set of parameters is judged by what it picks on all the rungs.

#include <math.h>
#include <stdlib.h>

#include "tuner/session.h"

enum { MAX_PICKS = 4 };

// Of each side. The problem's own size comes first, and the costly ones last.
static const double scales[] = {1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.125, 0.09, 0.0625, 1.4, 2};

typedef struct {
  clb_any_problem problem;
  clb_timed picks[MAX_PICKS];
  int pick_count;
} rung;

typedef struct {
  clb_session *session;
  const clb_family *picker;
  rung rungs[CLB_COUNT(scales)];
  int rung_count;
} ladder;

static const clb_timed *find_pick(const rung *step, const clb_family *family) {
  for (int i = 0; i < step->pick_count; i++) {
    if (step->picks[i].choice.family == family) return &step->picks[i];
  }
  return NULL;
}

static void add_pick(const ladder *state, rung *step, const clb_parameters *set) {
  const clb_family *family = state->picker->pick(&step->problem.base, set->values);
  if (find_pick(step, family) || step->pick_count == MAX_PICKS) return;
  const clb_device *device = state->session->tuning->device;
  step->picks[step->pick_count++].choice =
      clb_choose_parameters(device, &step->problem.base, family);
}

// Times every kernel that the parameters in force, or any of the space, would pick. The first rung
// also times the usual choice, and has no time limit. Another is left out unless it is whole.
static clb_status add_rung(ladder *state, const clb_problem *problem) {
  clb_session *session = state->session;
  clb_tuned *tuned = session->tuned;
  const bool is_first = state->rung_count == 0;
  rung *step = &state->rungs[state->rung_count];
  *step = (rung){0};
  clb_problem_copy(problem, &step->problem);
  add_pick(state, step, &tuned->before.choice.parameters);
  const clb_space space = {session->tuning->device, &session->field.problem.base, state->picker};
  clb_walk walk = clb_walk_start(&space, 0);
  for (clb_parameters set; clb_walk_next(&walk, &space, &set);) add_pick(state, step, &set);

  clb_job jobs[MAX_PICKS + 1];
  int usual = step->pick_count;
  for (int i = 0; i < step->pick_count; i++) {
    jobs[i] = (clb_job){.choice = step->picks[i].choice, .to_beat = INFINITY};
    if (clb_same_choice(&jobs[i].choice, &tuned->usual.choice)) usual = i;
  }
  jobs[usual] = (clb_job){.choice = tuned->usual.choice, .to_beat = INFINITY};
  const int count = step->pick_count + (is_first && usual == step->pick_count);
  clb_outcome outcomes[MAX_PICKS + 1];
  CLB_TRY(clb_session_run(session, jobs, count, is_first ? INFINITY : 0, NULL, outcomes));
  if (is_first) tuned->usual = clb_timed_of(&outcomes[usual]);
  for (int i = 0; i < step->pick_count; i++) {
    if (isnan(outcomes[i].reply.seconds)) return CLB_OK;
    step->picks[i] = clb_timed_of(&outcomes[i]);
  }
  state->rung_count++;
  return CLB_OK;
}

static clb_any_problem scaled(const clb_problem *problem, double scale) {
  clb_shape shape = clb_shape_of(problem);
  int64_t *sides[] = {&shape.m, &shape.n, &shape.k};
  for (int i = 0; i < CLB_COUNT(sides); i++) {
    const int64_t side = (int64_t)ceil((double)*sides[i] * scale);
    *sides[i] = clb_min(clb_round_up(side, side > 16 ? 16 : 1), CLB_MAX_SIDE);
  }
  return clb_problem_make(problem->operation, clb_dtype_of(problem), problem->math, shape);
}

// Leaves out rungs that do not fit the time or the device's memory.
static void climb(ladder *state) {
  clb_session *session = state->session;
  double own_cost = 0;
  for (int i = 0; i < state->rungs[0].pick_count; i++) {
    const double seconds = state->rungs[0].picks[i].seconds;
    if (isfinite(seconds)) own_cost += 4 * seconds;
  }
  for (int i = 1; i < CLB_COUNT(scales); i++) {
    if (clb_session_time_left(session) <= own_cost * pow(scales[i], 3)) continue;
    const clb_any_problem problem = scaled(&session->field.problem.base, scales[i]);
    clb_crew_begin(session->crew, session->tuning->device, &problem.base);
    if (add_rung(state, &problem.base) != CLB_OK) clb_crew_abandon(session->crew);
  }
}

static double seconds_on(const ladder *state, int rung_index, const clb_parameters *set) {
  const rung *step = &state->rungs[rung_index];
  const clb_timed *pick = find_pick(step, state->picker->pick(&step->problem.base, set->values));
  return pick ? pick->seconds : INFINITY;
}

// The geometric mean over the rungs. Of sets that pick alike, the nearest to the old one is ahead.
static double score(const ladder *state, const clb_parameters *set) {
  double sum = 0;
  for (int i = 0; i < state->rung_count; i++) sum += log(seconds_on(state, i, set));
  const clb_parameters *old = &state->session->tuned->before.choice.parameters;
  for (int i = 0; i < state->picker->parameter_count; i++) {
    sum += 1e-9 * abs(set->values[i] - old->values[i]);
  }
  return exp(sum / state->rung_count);
}

static void judge(const ladder *state, clb_timed timed) {
  clb_tuned *tuned = state->session->tuned;
  if (timed.seconds <= tuned->before.seconds &&
      score(state, &timed.choice.parameters) < score(state, &tuned->best.choice.parameters)) {
    tuned->best = timed;
  }
}

static clb_status judge_sets(const ladder *state, clb_search *search) {
  clb_session *session = state->session;
  CLB_TRY(clb_session_search(session, state->picker, search));
  clb_choice choice = {.family = state->picker};
  while (clb_session_trials_left(session) > 0 && clb_search_next(search, &choice.parameters)) {
    clb_outcome outcome = {.choice = choice,
                           .reply.seconds = seconds_on(state, 0, &choice.parameters)};
    if (isinf(outcome.reply.seconds)) {
      outcome.reply = clb_reply_failure(clb_fail(CLB_WRONG_RESULT, "the kernel it picks failed"));
    }
    CLB_TRY(clb_session_record(session, search, &outcome));
  }
  for (int64_t i = 0; i < search->history.count; i++) {
    choice.parameters = search->history.sets[i].parameters;
    judge(state, (clb_timed){choice, seconds_on(state, 0, &choice.parameters)});
  }
  session->tuned->is_exhausted = true;
  return CLB_OK;
}

clb_status clb_find_threshold(clb_session *session) {
  clb_tuned *tuned = session->tuned;
  ladder state = {.session = session, .picker = session->field.named};
  tuned->best = tuned->before;
  CLB_TRY(add_rung(&state, &session->field.problem.base));
  if (state.rung_count == 0) return CLB_OK;
  tuned->before.seconds = seconds_on(&state, 0, &tuned->before.choice.parameters);
  tuned->best = tuned->before;
  climb(&state);

  clb_search search = {0};
  const clb_status status = judge_sets(&state, &search);
  clb_search_free(&search);
  return status;
}
