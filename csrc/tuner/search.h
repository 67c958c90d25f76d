// Which parameters of one family to try next, given the timings so far. It runs nothing itself.
#pragma once

#include "tuner/model.h"
#include "tuner/space.h"

enum { CLB_MAX_STARTS = 8 };

typedef struct {
  clb_space space;
  clb_history history;  // the caller records each set here, before it asks for the next
  double stage_share;   // of each stage's values, for a staged family; 1 unless changed

  uint64_t random;
  clb_walk walk;
  clb_parameters starts[CLB_MAX_STARTS];
  int start_count;
  int stage;
  clb_parameters stage_base;
  clb_model *model;
} clb_search;

// The caller frees the search, even after a failure.
clb_status clb_search_start(clb_search *search, clb_space space, uint64_t seed);
void clb_search_free(clb_search *search);

// Adds a valid set, which may lie outside the space, to those that are tried first.
void clb_search_suggest(clb_search *search, const clb_parameters *parameters);
// False if there is none until a pending set has its time, or because all have been tried.
bool clb_search_next(clb_search *search, clb_parameters *parameters);
