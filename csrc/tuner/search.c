#include "tuner/search.h"

#include <math.h>
#include <stdlib.h>

#include "database/named.h"
#include "tuner/random.h"

// Constraints tie parameters together, so a search for a valid neighbour changes ever more at once.
enum { MAX_CHANGES = 4, ATTEMPTS_PER_CHANGE = 64 };

static const double share_at_random = 0.15;
static const double share_of_leaps = 0.25;  // changes to any value, and not to an adjacent one

clb_search clb_search_start(clb_space space, uint64_t seed) {
  clb_search search = {.space = space, .random = seed};
  search.walk = clb_walk_start(&space, clb_random(&search.random));
  return search;
}

void clb_search_free(clb_search *search) {
  free(search->tried);
}

void clb_search_suggest(clb_search *search, const clb_parameters *parameters) {
  for (int i = 0; i < search->start_count; i++) {
    if (clb_parameters_equal(&search->starts[i], parameters)) return;
  }
  if (search->start_count < CLB_MAX_STARTS) search->starts[search->start_count++] = *parameters;
}

static bool is_untried(const clb_search *search, const clb_parameters *parameters) {
  const int64_t index = clb_space_index(&search->space, parameters);
  for (int64_t i = 0; index >= 0 && i < search->tried_count; i++) {
    if (search->tried[i] == index) return false;
  }
  return index >= 0;
}

static int changed_place(uint64_t *random, int place, int count) {
  if (clb_random_share(random) < share_of_leaps) return (int)clb_random_below(random, count);
  const bool rises = place == 0 || (place < count - 1 && clb_random_below(random, 2));
  return (int)clb_min(rises ? place + 1 : place - 1, count - 1);
}

static clb_parameters mutate(clb_search *search, const clb_parameters *parent, int changes) {
  const clb_family *family = search->space.family;
  int places[CLB_MAX_PARAMETERS] = {0};
  for (int i = 0; i < family->parameter_count; i++) {
    places[i] = clb_nearest_place(&family->parameters[i], parent->values[i]);
  }
  for (; changes > 0; changes--) {
    const int64_t i = clb_random_below(&search->random, family->parameter_count);
    places[i] = changed_place(&search->random, places[i], family->parameters[i].value_count);
  }
  clb_parameters child = {0};
  for (int i = 0; i < family->parameter_count; i++) {
    child.values[i] = family->parameters[i].values[places[i]];
  }
  return child;
}

// Each leader is half as likely a parent as the one before it.
static const clb_parameters *pick_parent(clb_search *search) {
  int rank = 0;
  while (rank < search->leader_count - 1 && clb_random_below(&search->random, 2)) rank++;
  return &search->leaders[rank].parameters;
}

static bool next_neighbour(clb_search *search, clb_parameters *parameters) {
  if (search->leader_count == 0 || search->space.family->parameter_count == 0) return false;
  const clb_parameters *parent = pick_parent(search);
  for (int changes = 1 + (int)clb_random_below(&search->random, 2); changes <= MAX_CHANGES;
       changes++) {
    for (int attempt = 0; attempt < changes * ATTEMPTS_PER_CHANGE; attempt++) {
      *parameters = mutate(search, parent, changes);
      if (is_untried(search, parameters)) return true;
    }
  }
  return false;
}

bool clb_search_next(clb_search *search, clb_parameters *parameters) {
  if (search->starts_taken < search->start_count) {
    *parameters = search->starts[search->starts_taken++];
    return true;
  }
  if (clb_random_share(&search->random) >= share_at_random && next_neighbour(search, parameters)) {
    return true;
  }
  while (clb_walk_next(&search->walk, &search->space, parameters)) {
    if (is_untried(search, parameters)) return true;
  }
  return false;
}

static void rank(clb_search *search, clb_leader entrant) {
  int at = search->leader_count;
  if (search->leader_count < CLB_MAX_LEADERS) search->leader_count++;
  for (; at > 0 && search->leaders[at - 1].seconds > entrant.seconds; at--) {
    if (at < CLB_MAX_LEADERS) search->leaders[at] = search->leaders[at - 1];
  }
  if (at < CLB_MAX_LEADERS) search->leaders[at] = entrant;
}

clb_status clb_search_record(clb_search *search, const clb_parameters *parameters, double seconds) {
  int64_t *tried = realloc(search->tried, (search->tried_count + 1) * sizeof *tried);
  if (!tried) return clb_fail(CLB_NO_MEMORY, "no memory to record a trial");
  search->tried = tried;
  tried[search->tried_count++] = clb_space_index(&search->space, parameters);
  if (isfinite(seconds)) rank(search, (clb_leader){*parameters, seconds});
  return CLB_OK;
}
