// The sets of one family that a search has tried, and how they did.
#pragma once

#include "problem/family.h"

enum { CLB_MAX_ELITES = 48 };

typedef struct {
  clb_parameters parameters;
  double seconds;  // infinite if it failed, and NaN while it is being tried
} clb_tried;

// Starts as {0}.
typedef struct {
  clb_tried *sets;  // in the order that they were first recorded
  int64_t count, pending_count;
  clb_tried elites[CLB_MAX_ELITES];  // the fastest, in order
  int elite_count;

  int64_t capacity;
  int64_t *slots;  // a hash table, twice that size, of one more than each index in `sets`
} clb_history;

// A set is recorded once with its time, and perhaps once before that with NaN.
clb_status clb_history_record(clb_history *history, clb_tried tried);
bool clb_history_has(const clb_history *history, const clb_parameters *parameters);
double clb_history_best(const clb_history *history);  // infinite if nothing has worked
void clb_history_free(clb_history *history);
