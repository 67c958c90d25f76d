// Which parameters of one family to try next, given the timings so far. It runs nothing itself.
#pragma once

#include "tuner/space.h"

enum { CLB_MAX_STARTS = 8, CLB_MAX_LEADERS = 6 };

typedef struct {
  clb_parameters parameters;
  double seconds;
} clb_leader;

typedef struct {
  clb_space space;
  clb_walk walk;
  uint64_t random;

  clb_parameters starts[CLB_MAX_STARTS];
  int start_count, starts_taken;
  clb_leader leaders[CLB_MAX_LEADERS];  // the fastest so far, in order
  int leader_count;
  int64_t *tried;  // indices in the space
  int64_t tried_count;
} clb_search;

clb_search clb_search_start(clb_space space, uint64_t seed);
void clb_search_free(clb_search *search);

// Adds a valid set, which may lie outside the space, to those that are tried first.
void clb_search_suggest(clb_search *search, const clb_parameters *parameters);
// False once all of the space has been tried. Each set is recorded before the next is asked for.
bool clb_search_next(clb_search *search, clb_parameters *parameters);
// A set that failed took infinite seconds.
clb_status clb_search_record(clb_search *search, const clb_parameters *parameters, double seconds);
