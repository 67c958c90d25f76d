// SymvCpu on a band: y = alpha a x + beta y, in one launch. A task makes `share` results, and a
// work-item has SHARE numbers of the workspace for their sums and WINDOW for a piece of x.

#include "level2/cpu_band.cl"

// A band is soon done, so the time that a core takes to wake matters. Rather than have equal
// shares, work-items draw tasks until none is left. The last draw sets the counter back to zero.
INLINE int draw_task(global uint *counter, const uint tasks) {
  const uint drawn = atomic_inc(counter);
  if (drawn == tasks + get_num_groups(0) - 1) atomic_xchg(counter, 0);
  return drawn;
}

// Whether the main diagonal is left out of the band: it is not read, or must count only once.
INLINE bool has_own_diagonal(const lines *a) {
  return a->diagonal == UNIT_DIAGONAL || (a->is_dotted && a->is_added);
}

OUTLINE void add_results(const lines *whole, const bool as_rows, const column *x, const int top,
                         const int bottom, global number *window, global number *sums) {
  band a = with_rows(band_of(whole, as_rows), top, bottom);
  if (a.top >= a.bottom) return;
  if (has_own_diagonal(whole)) a = between(a, 1, INT_MAX);
  const int end = min(a.high, a.right - a.top);
  for (int low = max(a.low, 1 - a.bottom); low < end; low += WINDOW - SHARE - 2 * LANES) {
    a.low = low;
    a.high = min(end, low + WINDOW - SHARE - 2 * LANES);
    const band piece =
        with_cols(a, (top + a.low) & -LANES, (a.bottom + a.high + LANES - 2) & -LANES);
    read_column(window - piece.left, x, piece.left, piece.right);
    add_band(piece, window - piece.left, sums);
  }
}

OUTLINE void add_own_diagonal(const lines *restrict a, const column *restrict x, const int top,
                              const int bottom, global number *restrict sums) {
  UNROLL_BY(1)
  for (int i = top; i < bottom; i++) {
    sums[i] += scale(diagonal_at(a, a->origin + i * (a->stride + a->step)), element_of(x, i));
  }
}

KERNEL(1)
gbmv(PRODUCT_ARGUMENTS, const int share, global uint *counter) {
  const lines a = GIVEN_LINES;
  const column x = GIVEN_COLUMN(x);
  const result y = GIVEN_RESULT;
  const int results = a.is_dotted ? a.count : a.length, tasks = CEIL_DIV(results, share);
  global number *sums = workspace + get_group_id(0) * (SHARE + WINDOW), *window = sums + SHARE;
  for (int task = draw_task(counter, tasks); task < tasks; task = draw_task(counter, tasks)) {
    const int top = task * share, bottom = min(results, top + share);
    for (int i = 0; i < bottom - top; i++) sums[i] = 0;
    if (a.is_dotted) add_results(&a, true, &x, top, bottom, window, sums - top);
    if (a.is_added) add_results(&a, false, &x, top, bottom, window, sums - top);
    if (has_own_diagonal(&a)) add_own_diagonal(&a, &x, top, bottom, sums - top);
    write_results(&y, top, bottom, sums - top);
  }
}
