#include "database/memo.h"

#include <string.h>

enum {
  VIEW_WORDS = 8,
  VIEWS_AT = 3 + CLB_KEY_WORDS,
  KEY_WORDS = VIEWS_AT + (1 + CLB_MAX_INPUTS) * VIEW_WORDS,
  SET_BITS = 10,  // a large factorisation has a thousand different steps
  WAYS = 4,
};

// All that a family's hooks may look at.
typedef struct {
  int64_t words[KEY_WORDS];
} memo_key;

typedef struct {
  uint64_t era;  // an entry of an earlier one is empty
  memo_key key;
  clb_choice choice;
} memo_entry;

clb_mutex clb_database_lock = CLB_MUTEX_INIT;

static memo_entry entries[1 << SET_BITS][WAYS];
static _Atomic uint64_t era = 1;

uint64_t clb_memo_era(void) {
  return era;
}

static void describe_view(const clb_view *view, int64_t words[VIEW_WORDS]) {
  words[0] = 4L * view->dtype + 2L * clb_view_is_nested(view) + view->conjugate;
  words[1] = view->rows;
  words[2] = view->cols;
  words[3] = view->batch;
  words[4] = view->row_stride;
  words[5] = view->col_stride;
  words[6] = view->batch_stride;
  words[7] = clb_view_batch_bits(view);
}

// Fills the key, and returns the entries where it may be.
static memo_entry *locate(const clb_device *device, const clb_problem *problem, memo_key *key) {
  *key = (memo_key){{(intptr_t)device, (intptr_t)problem->operation, problem->math}};
  if (problem->operation->key) problem->operation->key(problem, &key->words[3]);
  describe_view(clb_output_of(problem), &key->words[VIEWS_AT]);
  const clb_view *input = NULL;
  for (int i = 0; (input = clb_input_of(problem, i)); i++) {
    describe_view(input, &key->words[VIEWS_AT + (1 + i) * VIEW_WORDS]);
  }
  // A word at a time, because clb_hash's bytes would cost more than the rest of a lookup.
  uint64_t hash = 0;
#pragma GCC unroll 32
  for (int i = 0; i < KEY_WORDS; i++) hash = (hash + (uint64_t)key->words[i]) * 0x9e3779b97f4a7c15U;
  return entries[hash >> (64 - SET_BITS)];
}

bool clb_memo_find(const clb_device *device, const clb_problem *problem, clb_choice *choice) {
  memo_key key;
  const memo_entry *set = locate(device, problem, &key);
  for (int way = 0; way < WAYS; way++) {
    if (set[way].era == era && memcmp(&set[way].key, &key, sizeof key) == 0) {
      *choice = set[way].choice;
      return true;
    }
  }
  return false;
}

void clb_memo_keep(const clb_device *device, const clb_problem *problem, const clb_choice *choice) {
  memo_key key;
  memo_entry *set = locate(device, problem, &key);
  for (int way = WAYS - 1; way > 0; way--) set[way] = set[way - 1];
  set[0] = (memo_entry){era, key, *choice};
}

void clb_memo_clear(void) {
  era++;
}
