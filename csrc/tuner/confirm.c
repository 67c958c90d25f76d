// The fastest of many noisy timings flatters itself, so the last few are compared afresh.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/session.h"

enum { MAX_CANDIDATES = CLB_SHORTLIST_SIZE + 2, ENOUGH_ROUNDS = 3 };

// Below these, what the user had stays.
static const double least_gain = 1.01;
static const double least_gain_in_few_rounds = 1.1;
static const double least_share_won = 0.75;  // of the rounds
// The rounds may overrun the time limit by this share, and take this long in any case.
static const double most_overrun = 0.05;
static const double least_seconds = 0.1;

typedef struct {
  clb_timed timed;                     // with the median of its timings, once it has any
  double timings[CLB_CONFIRM_ROUNDS];  // by round
  int timing_count;
} candidate;

typedef struct {
  clb_session *session;
  double grace;
  bool is_over;
  candidate entries[MAX_CANDIDATES];
  int count;
} comparison;

static candidate *add_candidate(comparison *all, clb_timed timed) {
  int i = 0;
  while (i < all->count && !clb_same_choice(&all->entries[i].timed.choice, &timed.choice)) i++;
  if (i == all->count) all->entries[all->count++].timed = timed;
  return &all->entries[i];
}

static int compare_seconds(const void *a, const void *b) {
  const double x = *(const double *)a;
  const double y = *(const double *)b;
  return (x > y) - (x < y);
}

static double quantile(const candidate *entry, double share) {
  double sorted[CLB_CONFIRM_ROUNDS];
  memcpy(sorted, entry->timings, sizeof sorted);
  qsort(sorted, entry->timing_count, sizeof(double), compare_seconds);
  return sorted[(int)(share * (entry->timing_count - 1))];
}

static clb_status time_again(comparison *all, candidate *entry) {
  clb_timed *timed = &entry->timed;
  if (!isfinite(timed->seconds)) return CLB_OK;
  clb_job_group group = {0};
  const clb_outcome *outcome =
      clb_job_group_add(&group, (clb_job){.choice = timed->choice, .estimate = timed->seconds});
  CLB_TRY(clb_session_run(all->session, &group, all->grace));
  all->is_over = isnan(outcome->seconds);
  if (isfinite(outcome->seconds)) {
    entry->timings[entry->timing_count++] = outcome->seconds;
    timed->seconds = quantile(entry, 0.5);
  } else if (!all->is_over) {
    // A failure that may not be its fault is no reason to replace what the user had.
    const bool is_excused = entry == all->entries && outcome->status != CLB_WRONG_RESULT;
    if (!is_excused) timed->seconds = INFINITY;
  }
  return CLB_OK;
}

// On a busy machine, medians mislead. A winner is also ahead at its fastest, and in most rounds.
static bool has_beaten(const candidate *entry, const candidate *before) {
  const int rounds = (int)clb_min(entry->timing_count, before->timing_count);
  const double gain = rounds >= ENOUGH_ROUNDS ? least_gain : least_gain_in_few_rounds;
  int wins = 0;
  for (int i = 0; i < rounds; i++) wins += entry->timings[i] < before->timings[i];
  return entry->timed.seconds * gain < before->timed.seconds &&
         (rounds == 0 || isinf(before->timed.seconds) ||
          (wins >= least_share_won * rounds && quantile(entry, 0) < quantile(before, 0)));
}

static clb_timed pick_winner(const comparison *all, const candidate *best_so_far) {
  const clb_family *named = all->session->task.named;
  const candidate *before = all->entries;
  clb_timed best = before->timed;
  for (const candidate *entry = before + 1; entry < all->entries + all->count; entry++) {
    if (named && entry->timed.choice.family != named) continue;
    if (entry->timing_count == 0 && entry != best_so_far) continue;
    if (has_beaten(entry, before) && entry->timed.seconds < best.seconds) best = entry->timed;
  }
  return best;
}

clb_status clb_confirm_best(clb_session *session, const clb_timed *shortlist, int count) {
  clb_tuned *tuned = session->tuned;
  const double late = -clb_session_time_left(session);
  comparison all = {.session = session,
                    .grace = fmax(most_overrun * tuned->time_limit, late + least_seconds)};
  const candidate *before = add_candidate(&all, tuned->before);
  const candidate *best_so_far = add_candidate(&all, tuned->best);
  const candidate *usual = add_candidate(&all, tuned->usual);
  for (int i = 0; i < count && all.count < MAX_CANDIDATES; i++) add_candidate(&all, shortlist[i]);

  for (int round = 0; round < CLB_CONFIRM_ROUNDS; round++) {
    if (round >= ENOUGH_ROUNDS && clb_session_time_left(session) <= 0) break;
    for (int i = 0; i < all.count && !all.is_over; i++) {
      CLB_TRY(time_again(&all, &all.entries[(i + round) % all.count]));
    }
  }
  tuned->is_confirmed = best_so_far->timing_count >= ENOUGH_ROUNDS;
  tuned->before = before->timed;
  tuned->usual = usual->timed;
  tuned->best = pick_winner(&all, best_so_far);
  return CLB_OK;
}
