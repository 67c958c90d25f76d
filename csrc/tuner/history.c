#include "tuner/history.h"

#include <math.h>
#include <stdlib.h>

// The set's slot, or the empty one where it belongs.
static int64_t *slot_of(const clb_history *history, const clb_parameters *parameters) {
  for (uint64_t at = clb_hash(CLB_HASH_START, parameters, sizeof *parameters) >> 24;; at++) {
    int64_t *slot = &history->slots[at % (uint64_t)(2 * history->capacity)];
    if (!*slot || clb_parameters_equal(&history->sets[*slot - 1].parameters, parameters)) {
      return slot;
    }
  }
}

bool clb_history_has(const clb_history *history, const clb_parameters *parameters) {
  return history->count > 0 && *slot_of(history, parameters);
}

static clb_status grow(clb_history *history) {
  const int64_t capacity = clb_max(64, 2 * history->capacity);
  clb_tried *sets = realloc(history->sets, capacity * sizeof *sets);
  if (sets) history->sets = sets;
  int64_t *slots = sets ? calloc(2 * capacity, sizeof *slots) : NULL;
  if (!slots) return clb_fail(CLB_NO_MEMORY, "no memory to record a trial");
  free(history->slots);
  history->slots = slots;
  history->capacity = capacity;
  for (int64_t i = 0; i < history->count; i++) *slot_of(history, &sets[i].parameters) = i + 1;
  return CLB_OK;
}

static void rank(clb_history *history, clb_tried tried) {
  int at = history->elite_count;
  if (history->elite_count < CLB_MAX_ELITES) history->elite_count++;
  for (; at > 0 && history->elites[at - 1].seconds > tried.seconds; at--) {
    if (at < CLB_MAX_ELITES) history->elites[at] = history->elites[at - 1];
  }
  if (at < CLB_MAX_ELITES) history->elites[at] = tried;
}

clb_status clb_history_record(clb_history *history, clb_tried tried) {
  if (history->count == history->capacity) CLB_TRY(grow(history));
  int64_t *slot = slot_of(history, &tried.parameters);
  history->pending_count += (isnan(tried.seconds) != 0) - (*slot != 0);
  if (!*slot) *slot = ++history->count;
  history->sets[*slot - 1] = tried;
  if (isfinite(tried.seconds)) rank(history, tried);
  return CLB_OK;
}

double clb_history_best(const clb_history *history) {
  return history->elite_count > 0 ? history->elites[0].seconds : INFINITY;
}

void clb_history_free(clb_history *history) {
  free(history->sets);
  free(history->slots);
}
