// What the stages of one search share: its workers, its budget and its record.
#pragma once

#include "tuner/crew.h"
#include "tuner/field.h"
#include "tuner/search.h"

typedef struct {
  const clb_tuning *tuning;
  clb_tuned *tuned;
  clb_field field;
  clb_crew *crew;
  double start;
  bool is_stopped;  // by the listener
  double stop;      // when that was
  int64_t resumed_count;
} clb_session;

// Seconds until the limit, or until the listener stopped the search. Negative after that.
double clb_session_time_left(const clb_session *session);
void clb_session_report(clb_session *session);
// How many more trials the fraction allows.
int64_t clb_session_trials_left(const clb_session *session);

// Other work, for the workers that a run leaves free.
typedef struct {
  clb_status (*employ)(void *context);
  void (*keep)(void *context, const clb_outcome *outcome);
  void *context;
} clb_sideline;

// Waits a moment for the workers, and reports.
clb_status clb_session_wait(clb_session *session, clb_outcome *outcome);
// Runs jobs of different choices, at once where it can. It gives up `grace` seconds after the
// limit. After a stop it gives up soon, or at once if there was no limit to keep. The jobs that
// are left then have NaN for their seconds. The sideline may be NULL.
clb_status clb_session_run(clb_session *session, const clb_job *jobs, int count, double grace,
                           const clb_sideline *sideline, clb_outcome *outcomes);

// A search of one family that knows the earlier trials. It starts from the parameters in force,
// and then from other known ones. The caller frees it, even after a failure.
clb_status clb_session_search(clb_session *session, const clb_family *family, clb_search *search);
// Tells the search of a trial, and lists it.
clb_status clb_session_record(clb_session *session, clb_search *search, const clb_outcome *outcome);

static inline clb_timed clb_timed_of(const clb_outcome *outcome) {
  return (clb_timed){outcome->choice, outcome->reply.seconds};
}

// The two kinds of search. Each sets the result's `best`, and the times of `before` and `usual`.
clb_status clb_race_kernels(clb_session *session);
clb_status clb_find_threshold(clb_session *session);  // of a family that picks
// Times `before`, `usual` and the challengers in turn, and makes the fastest the best. Where the
// time is too short for that, `fallback` is the only challenger, and must win by far.
clb_status clb_run_finals(clb_session *session, const clb_timed *challengers, int count,
                          clb_timed fallback);
enum { CLB_MAX_CHALLENGERS = 4, CLB_FINAL_ROUNDS = 15 };
