// What the stages of one search share: its runner, its budget and its record.
#pragma once

#include "tuner/search.h"
#include "tuner/task.h"

typedef struct {
  const clb_tuning *tuning;
  clb_tuned *tuned;
  clb_task task;
  clb_runner *runner;
  double start;
  bool is_stopped;  // by the listener
  double stop;      // when that was
  int64_t resumed_count;
  clb_outcome first_trial;  // whose error explains a search in which nothing works
} clb_session;

// Seconds until the limit, or until the listener stopped the search. Negative after that.
double clb_session_time_left(const clb_session *session);
void clb_session_report(clb_session *session, const clb_outcome *trial);
// How many more trials the fraction allows.
int64_t clb_session_trials_left(const clb_session *session);

// Waits a moment for the runner, and reports.
clb_status clb_session_wait(clb_session *session, clb_outcome *outcome);

enum { CLB_MAX_GROUP_JOBS = 5 };

// Jobs that run at once where they can, and are awaited together. Starts as {0}.
typedef struct {
  clb_job jobs[CLB_MAX_GROUP_JOBS];
  clb_outcome outcomes[CLB_MAX_GROUP_JOBS];  // with NaN seconds until they end
  int count, submitted, ended;
} clb_job_group;

// Adds a job unless its choice has one, and returns where the outcome will be.
const clb_outcome *clb_job_group_add(clb_job_group *group, clb_job job);
// Submits as many of the jobs as there is room for. False once they have all ended or been given
// up, which happens `grace` seconds after the limit. After a stop it happens soon, or at once if
// the grace is infinite.
bool clb_session_submit(clb_session *session, clb_job_group *group, double grace);
// Takes an outcome if it is one of the group's.
bool clb_job_group_take(clb_job_group *group, const clb_outcome *outcome);
// Does both, until the group is over.
clb_status clb_session_run(clb_session *session, clb_job_group *group, double grace);

// A search of one family that knows the earlier trials. It starts from the parameters in force,
// and then from other known ones. The caller frees it, even after a failure.
clb_status clb_session_search(clb_session *session, const clb_family *family, clb_search *search);
// Tells the search of a trial, and reports it.
clb_status clb_session_record(clb_session *session, clb_search *search, const clb_outcome *outcome);

static inline clb_timed clb_timed_of(const clb_outcome *outcome) {
  return (clb_timed){outcome->choice, outcome->seconds};
}

// The two kinds of search. Each sets the result's `best`, and the times of `before` and `usual`.
clb_status clb_search_families(clb_session *session);
clb_status clb_find_threshold(clb_session *session);  // of a family that picks
// Times `before`, `usual` and the shortlist in turn, and makes the fastest the best. Where the time
// is too short for that, only the best so far may replace `before`, and it must win by far.
clb_status clb_confirm_best(clb_session *session, const clb_timed *shortlist, int count);
enum { CLB_SHORTLIST_SIZE = 4, CLB_CONFIRM_ROUNDS = 15 };
