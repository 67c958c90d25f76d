// What the stages of one search share: its operands, its budget and its record.
#pragma once

#include "tuner/bench.h"
#include "tuner/field.h"
#include "tuner/search.h"

typedef struct {
  const clb_tuning *tuning;
  clb_tuned *tuned;
  clb_field field;
  clb_bench bench;
  double start;
  bool is_stopped;  // by the listener
} clb_session;

// Seconds until the limit; none once the listener has stopped the search.
double clb_session_time_left(const clb_session *session);
void clb_session_report(clb_session *session);
// Whether the fraction allows another trial.
bool clb_session_has_trials_left(const clb_session *session);

// A search of one family that starts from the parameters in force, and then from other known ones.
clb_search clb_session_search(const clb_session *session, const clb_family *family);
// Tells the search of a trial, lists it and reports. If it failed, clb_last_error() says why.
clb_status clb_session_record(clb_session *session, clb_search *search, clb_timed timed);

// Checks and times a choice on a bench. If that fails, its seconds are infinite.
clb_timed clb_measure(clb_bench *bench, clb_choice choice, double to_beat);
bool clb_same_choice(const clb_choice *a, const clb_choice *b);

// The two kinds of search. Each sets the result's `best`, and the times of `before` and `usual`.
clb_status clb_race_kernels(clb_session *session);
clb_status clb_find_threshold(clb_session *session);  // of a family that picks
// Times `before`, `usual` and the challengers in turn, and makes the fastest the best.
void clb_run_finals(clb_session *session, const clb_timed *challengers, int count);
enum { CLB_MAX_CHALLENGERS = 3, CLB_FINAL_ROUNDS = 9 };
