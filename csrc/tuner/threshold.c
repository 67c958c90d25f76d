// A family that picks between kernels has no speed of its own. Each kernel is timed on a sweep of
// sizes around the problem's, and a set of parameters is judged by what it picks at all of them.

#include <math.h>
#include <stdlib.h>

#include "tuner/session.h"

enum { MAX_PICKS = CLB_MAX_GROUP_JOBS - 1 };

// Of each side. The problem's own size comes first, and the costly ones last.
static const double scales[] = {1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.125, 0.09, 0.0625, 1.4, 2};

typedef struct {
  clb_any_problem problem;
  clb_timed picks[MAX_PICKS];
  int pick_count;
} timed_size;

typedef struct {
  clb_session *session;
  const clb_family *picker;
  timed_size sizes[CLB_COUNT(scales)];
  int size_count;
} sweep;

static const clb_timed *find_pick(const timed_size *size, const clb_family *family) {
  for (int i = 0; i < size->pick_count; i++) {
    if (size->picks[i].choice.family == family) return &size->picks[i];
  }
  return NULL;
}

static void add_pick(const sweep *state, timed_size *size, const clb_parameters *set) {
  const clb_family *family = state->picker->pick(&size->problem.base, set->values);
  if (find_pick(size, family) || size->pick_count == MAX_PICKS) return;
  const clb_device *device = state->session->tuning->device;
  size->picks[size->pick_count++].choice =
      clb_choose_parameters(device, &size->problem.base, family);
}

// Times every kernel that the parameters in force, or any of the space, would pick. The first size
// also times the usual choice, and has no time limit. Another is left out unless it is whole.
static clb_status add_size(sweep *state, const clb_problem *problem) {
  clb_session *session = state->session;
  clb_tuned *tuned = session->tuned;
  const bool is_first = state->size_count == 0;
  timed_size *size = &state->sizes[state->size_count];
  *size = (timed_size){0};
  clb_problem_copy(problem, &size->problem);
  add_pick(state, size, &tuned->before.choice.parameters);
  const clb_space space = {session->tuning->device, &session->task.problem.base, state->picker};
  clb_walk walk = clb_walk_start(&space, 0);
  for (clb_parameters set; clb_walk_next(&walk, &space, &set);) add_pick(state, size, &set);

  clb_job_group group = {0};
  for (int i = 0; i < size->pick_count; i++) {
    clb_job_group_add(&group, (clb_job){.choice = size->picks[i].choice, .to_beat = INFINITY});
  }
  const clb_job usual_job = {.choice = tuned->usual.choice, .to_beat = INFINITY};
  const clb_outcome *usual = is_first ? clb_job_group_add(&group, usual_job) : NULL;
  CLB_TRY(clb_session_run(session, &group, is_first ? INFINITY : 0));
  if (usual) tuned->usual = clb_timed_of(usual);
  for (int i = 0; i < size->pick_count; i++) {
    if (isnan(group.outcomes[i].seconds)) return CLB_OK;
    size->picks[i] = clb_timed_of(&group.outcomes[i]);
  }
  state->size_count++;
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

// Leaves out sizes that do not fit the time or the device's memory.
static void time_other_sizes(sweep *state) {
  clb_session *session = state->session;
  double own_cost = 0;
  for (int i = 0; i < state->sizes[0].pick_count; i++) {
    const double seconds = state->sizes[0].picks[i].seconds;
    if (isfinite(seconds)) own_cost += 4 * seconds;
  }
  for (int i = 1; i < CLB_COUNT(scales); i++) {
    if (clb_session_time_left(session) <= own_cost * pow(scales[i], 3)) continue;
    const clb_any_problem problem = scaled(&session->task.problem.base, scales[i]);
    session->runner->begin(session->runner, &problem.base);
    if (add_size(state, &problem.base) != CLB_OK) session->runner->cancel(session->runner);
  }
}

static double seconds_at(const sweep *state, int size_index, const clb_parameters *set) {
  const timed_size *size = &state->sizes[size_index];
  const clb_timed *pick = find_pick(size, state->picker->pick(&size->problem.base, set->values));
  return pick ? pick->seconds : INFINITY;
}

// The geometric mean over the sizes. Of sets that pick alike, the nearest to the old one is ahead.
static double score(const sweep *state, const clb_parameters *set) {
  double sum = 0;
  for (int i = 0; i < state->size_count; i++) sum += log(seconds_at(state, i, set));
  const clb_parameters *old = &state->session->tuned->before.choice.parameters;
  for (int i = 0; i < state->picker->parameter_count; i++) {
    sum += 1e-9 * abs(set->values[i] - old->values[i]);
  }
  return exp(sum / state->size_count);
}

static void judge(const sweep *state, clb_timed timed) {
  clb_tuned *tuned = state->session->tuned;
  if (timed.seconds <= tuned->before.seconds &&
      score(state, &timed.choice.parameters) < score(state, &tuned->best.choice.parameters)) {
    tuned->best = timed;
  }
}

static clb_status judge_sets(const sweep *state, clb_search *search) {
  clb_session *session = state->session;
  CLB_TRY(clb_session_search(session, state->picker, search));
  clb_choice choice = {.family = state->picker};
  while (clb_session_trials_left(session) > 0 && clb_search_next(search, &choice.parameters)) {
    const clb_outcome timed = {choice, .seconds = seconds_at(state, 0, &choice.parameters)};
    const clb_outcome failed = {choice, CLB_WRONG_RESULT, INFINITY,
                                .error = "the kernel it picks failed"};
    CLB_TRY(clb_session_record(session, search, isinf(timed.seconds) ? &failed : &timed));
  }
  for (int64_t i = 0; i < search->history.count; i++) {
    choice.parameters = search->history.sets[i].parameters;
    judge(state, (clb_timed){choice, seconds_at(state, 0, &choice.parameters)});
  }
  session->tuned->is_exhausted = true;
  return CLB_OK;
}

clb_status clb_find_threshold(clb_session *session) {
  clb_tuned *tuned = session->tuned;
  sweep state = {.session = session, .picker = session->task.named};
  tuned->best = tuned->before;
  CLB_TRY(add_size(&state, &session->task.problem.base));
  if (state.size_count == 0) return CLB_OK;
  tuned->before.seconds = seconds_at(&state, 0, &tuned->before.choice.parameters);
  tuned->best = tuned->before;
  time_other_sizes(&state);

  clb_search search = {0};
  const clb_status status = judge_sets(&state, &search);
  clb_search_free(&search);
  return status;
}
