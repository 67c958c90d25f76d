// What a search is asked for, and what it finds.
#pragma once

#include "database/sample.h"
#include "tuner/runner.h"

typedef struct {
  clb_choice choice;
  double seconds;  // of one call; infinite if it failed, and NaN if the search ended before it
} clb_timed;

typedef struct {
  clb_any_problem problem;
  clb_timed best;     // right, and no slower than `before`
  clb_timed before;   // what was in force for the family, or the routine
  clb_timed usual;    // what serves the routine's call when nothing is overridden
  bool is_confirmed;  // whether there was time to compare those three afresh
  bool is_routine;    // whether all families competed

  int64_t trial_count;  // of this search alone
  int64_t trial_limit;  // the fraction of the space, earlier trials included, else -1
  bool is_exhausted;    // whether no set is left that the fraction allows
  double time_limit, elapsed;
} clb_tuned;

// All but the device, the name and the sample may be zero.
typedef struct {
  clb_device *device;
  clb_queue *queue;  // for the trials; NULL means the device's own
  const char *name;  // of a family or a routine
  clb_sample sample;
  const double *fraction;  // if not NULL, the share of the space to try
  const double *seconds;   // if not NULL, the time to take; with neither, it is a minute
  uint64_t seed;
  int64_t space_size;  // if it has been counted already

  clb_runner *runner;        // runs the trials, in place of this thread and the queue
  const clb_timed *earlier;  // the trials of a search that this one continues
  int64_t earlier_count;
  // Is called with each trial, and with NULL many times a second. False ends the search early.
  bool (*report)(void *listener, const clb_tuned *so_far, const clb_outcome *trial);
  void *listener;
} clb_tuning;
