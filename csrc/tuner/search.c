// Each step draws candidates, near the fastest sets and anywhere, and takes the one with the
// greatest expected improvement.

#include "tuner/search.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/system/random.h"

enum {
  NEIGHBOURS = 96,
  RANDOM_POINTS = 64,
  MOST_DRAWS = 8192,  // of each kind, as constraints can rule out nearly all
  // Constraints also tie parameters together, so a valid neighbour may differ in several.
  MAX_CHANGES = 5,
  FIRST_AT_RANDOM = 3,
};

static const double exploration_rate = 0.1;  // steps that look at random points alone
static const double jump_rate = 0.25;        // changes to any value, and not to an adjacent one
static const double parent_decay = 0.75;     // how likely an elite is, beside the one before it

clb_status clb_search_start(clb_search *search, clb_space space, uint64_t seed) {
  *search = (clb_search){.space = space, .stage_share = 1, .random = seed};
  search->walk = clb_walk_start(&space, clb_random(&search->random));
  search->model = calloc(1, sizeof *search->model);
  return search->model ? CLB_OK : clb_fail(CLB_NO_MEMORY, "no memory for a search");
}

void clb_search_free(clb_search *search) {
  clb_history_free(&search->history);
  free(search->model);
}

void clb_search_suggest(clb_search *search, const clb_parameters *parameters) {
  for (int i = 0; i < search->start_count; i++) {
    if (clb_parameters_equal(&search->starts[i], parameters)) return;
  }
  if (search->start_count < CLB_MAX_STARTS) search->starts[search->start_count++] = *parameters;
}

static bool is_untried(const clb_search *search, const clb_parameters *listed) {
  return clb_space_admits(&search->space, listed->values) &&
         !clb_history_has(&search->history, listed);
}

static int changed_place(uint64_t *random, int place, int count) {
  if (clb_random_share(random) < jump_rate) return (int)clb_random_below(random, count);
  const bool rises = place == 0 || (place < count - 1 && clb_random_below(random, 2));
  return (int)clb_min(rises ? place + 1 : place - 1, count - 1);
}

// One of the fastest sets, or until there are any, of the starting points.
static const clb_parameters *draw_parent(clb_search *search) {
  const clb_history *history = &search->history;
  if (history->elite_count == 0) {
    return &search->starts[clb_random_below(&search->random, search->start_count)];
  }
  int rank = 0;
  while (rank < history->elite_count - 1 && clb_random_share(&search->random) < parent_decay) {
    rank++;
  }
  return &history->elites[rank].parameters;
}

static clb_point draw_neighbour(clb_search *search) {
  const clb_family *family = search->space.family;
  clb_point point = clb_point_of(family, draw_parent(search));
  for (int64_t left = clb_random_below(&search->random, MAX_CHANGES); left >= 0; left--) {
    const int64_t i = clb_random_below(&search->random, family->parameter_count);
    point.places[i] =
        changed_place(&search->random, point.places[i], family->parameters[i].value_count);
  }
  return point;
}

static clb_point draw_anywhere(clb_search *search) {
  const clb_family *family = search->space.family;
  clb_point point = {0};
  for (int i = 0; i < family->parameter_count; i++) {
    point.places[i] = (int)clb_random_below(&search->random, family->parameters[i].value_count);
  }
  return point;
}

// Replaces *best with any untried candidate whose expected improvement is greater.
static void consider(clb_search *search, clb_point (*draw)(clb_search *), int wanted,
                     clb_parameters *best, double *best_improvement) {
  for (int draws = 0; draws < MOST_DRAWS && wanted > 0; draws++) {
    const clb_point point = draw(search);
    const clb_parameters candidate = clb_parameters_at(search->space.family, &point);
    if (!is_untried(search, &candidate)) continue;
    wanted--;
    const double improvement = clb_expected_improvement(search->model, &point);
    if (improvement <= *best_improvement) continue;
    *best = candidate;
    *best_improvement = improvement;
  }
}

static bool next_by_model(clb_search *search, clb_parameters *parameters) {
  const clb_history *history = &search->history;
  const clb_family *family = search->space.family;
  if (history->elite_count == 0 || family->parameter_count == 0) return false;
  if (search->start_count == 0 && history->count < FIRST_AT_RANDOM) return false;
  clb_model_fit(search->model, family, history, &search->random);
  double improvement = -INFINITY;
  consider(search, draw_anywhere, RANDOM_POINTS, parameters, &improvement);
  if (clb_random_share(&search->random) >= exploration_rate) {
    consider(search, draw_neighbour, NEIGHBOURS, parameters, &improvement);
  }
  return isfinite(improvement);
}

// For workers that are free before the starting points have been timed.
static bool next_near_starts(clb_search *search, clb_parameters *parameters) {
  const clb_history *history = &search->history;
  const clb_family *family = search->space.family;
  if (history->elite_count > 0 || history->pending_count == 0) return false;
  if (search->start_count == 0 || family->parameter_count == 0) return false;
  for (int draws = 0; draws < MOST_DRAWS; draws++) {
    const clb_point point = draw_neighbour(search);
    *parameters = clb_parameters_at(family, &point);
    if (is_untried(search, parameters)) return true;
  }
  return false;
}

// The stage's line runs through the best set so far, and is tried outwards from it.
static bool next_in_stage(clb_search *search, clb_parameters *parameters) {
  const clb_parameter *varied = &search->space.family->parameters[search->stage];
  const int centre = clb_nearest_place(varied, search->stage_base.values[search->stage]);
  int allowed = (int)ceil(search->stage_share * varied->value_count);
  *parameters = search->stage_base;
  for (int step = 0; step < 2 * varied->value_count && allowed > 0; step++) {
    const int place = centre + (step % 2 ? (step + 1) / 2 : -step / 2);
    if (place < 0 || place >= varied->value_count) continue;
    parameters->values[search->stage] = varied->values[place];
    if (is_untried(search, parameters)) return true;
    allowed -= clb_history_has(&search->history, parameters);
  }
  return false;
}

// The fastest set, or failing that the first, moved into the space.
static clb_parameters find_stage_base(const clb_search *search) {
  const clb_history *history = &search->history;
  const clb_family *family = search->space.family;
  const bool has_elite = search->stage > 0 && history->elite_count > 0;
  const clb_point point =
      clb_point_of(family, has_elite ? &history->elites[0].parameters : &search->starts[0]);
  return clb_parameters_at(family, &point);
}

static bool next_staged(clb_search *search, clb_parameters *parameters) {
  if (search->stage == 0) search->stage_base = find_stage_base(search);
  while (!next_in_stage(search, parameters)) {
    const bool is_last = search->stage == search->space.family->parameter_count - 1;
    if (is_last || search->history.pending_count > 0) return false;
    search->stage++;
    search->stage_base = find_stage_base(search);
  }
  return true;
}

bool clb_search_next(clb_search *search, clb_parameters *parameters) {
  if (search->space.family->is_staged) return next_staged(search, parameters);
  for (int i = 0; i < search->start_count; i++) {
    *parameters = search->starts[i];
    if (!clb_history_has(&search->history, parameters)) return true;
  }
  if (next_by_model(search, parameters) || next_near_starts(search, parameters)) return true;
  while (clb_walk_next(&search->walk, &search->space, parameters)) {
    if (!clb_history_has(&search->history, parameters)) return true;
  }
  return false;
}
