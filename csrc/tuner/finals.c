// The fastest of many noisy timings flatters itself, so the last few are compared afresh.

#include <math.h>
#include <stdlib.h>

#include "tuner/session.h"

enum { MAX_FINALISTS = CLB_MAX_CHALLENGERS + 2 };

static const double least_gain = 1.01;  // below this, what the user had stays
// Rounds as short as this are all run, even where compiling has used up the time.
static const double cheap_round_seconds = 5e-3;

typedef struct {
  clb_timed timed;
  double timings[CLB_FINAL_ROUNDS];
} finalist;

typedef struct {
  finalist entries[MAX_FINALISTS];
  int count;
} finals;

static const clb_timed *enter(finals *all, clb_timed timed) {
  int i = 0;
  while (i < all->count && !clb_same_choice(&all->entries[i].timed.choice, &timed.choice)) i++;
  if (i == all->count) all->entries[all->count++].timed = timed;
  return &all->entries[i].timed;
}

static int compare_seconds(const void *a, const void *b) {
  const double x = *(const double *)a;
  const double y = *(const double *)b;
  return (x > y) - (x < y);
}

// Leaves the finalist with the median of its timings.
static void time_again(clb_bench *bench, finalist *entry, int round) {
  clb_timed *timed = &entry->timed;
  if (isinf(timed->seconds)) return;
  entry->timings[round] = timed->seconds;
  if (clb_bench_time(bench, &timed->choice, &entry->timings[round]) != CLB_OK) {
    timed->seconds = INFINITY;
    return;
  }
  qsort(entry->timings, round + 1, sizeof(double), compare_seconds);
  timed->seconds = entry->timings[round / 2];
}

static void run_rounds(clb_session *session, finals *all) {
  double round_seconds = 0;
  for (int round = 0; round < CLB_FINAL_ROUNDS; round++) {
    if (round_seconds > fmax(clb_session_time_left(session), cheap_round_seconds)) return;
    const double start = clb_seconds();
    for (int i = 0; i < all->count; i++) {
      time_again(&session->bench, &all->entries[(i + round) % all->count], round);
    }
    round_seconds = clb_seconds() - start;
    clb_session_report(session);
  }
}

void clb_run_finals(clb_session *session, const clb_timed *challengers, int count) {
  clb_tuned *tuned = session->tuned;
  finals all = {0};
  const clb_timed *before = enter(&all, tuned->before);
  const clb_timed *usual = enter(&all, tuned->usual);
  for (int i = 0; i < count; i++) enter(&all, challengers[i]);
  run_rounds(session, &all);

  const clb_family *named = session->field.named;
  const clb_timed *best = before;
  for (int i = 0; i < all.count; i++) {
    const clb_timed *timed = &all.entries[i].timed;
    if (named && timed->choice.family != named) continue;
    if (timed->seconds < fmin(best->seconds, before->seconds / least_gain)) best = timed;
  }
  tuned->before = *before;
  tuned->usual = *usual;
  tuned->best = *best;
}
