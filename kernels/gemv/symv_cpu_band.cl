// SymvCpu on a band: y = alpha a x + beta y, in one launch. A task makes `share` results, and a
// work-item has WINDOW numbers of the workspace for a piece of x, and SHARE for their sums. If y is
// x, all the sums wait in the workspace instead, and the last work-item to finish writes them.

#include "common/cpu_tickets.cl"
#include "lines/cpu_band_diagonals.cl"
#include "lines/cpu_band_tiles.cl"

#define FEW_DIAGONALS (7 / PARTS)  // which would fill too little of a tile
// Of a piece of the band. With long sums, the window's last SHARE numbers hold the piece's own.
#define DIAGONALS (WINDOW - (1 + HAS_LONG_SUMS) * SHARE - 2 * LANES)

// Whether the main diagonal is left out of the band: it is not read, or must count only once.
INLINE bool has_own_diagonal(const lines *a) {
  return a->diagonal == UNIT_DIAGONAL || (a->is_dotted && a->is_added);
}

// sums += a x. `top` and `left` must be multiples of LANES.
INLINE void add_band(const band a, const global number *x, global number *sums) {
  if (a.low >= a.high) return;
  if (!runs_in_lines(&a) || a.high - a.low <= FEW_DIAGONALS) {
    add_diagonals(&a, x, sums);
    return;
  }
  add_tiles(&a, x, sums);
  if ((a.bottom | a.right) % LANES == 0) return;
  const band below = with_rows(a, a.bottom & -LANES, a.bottom);
  const band beside = with_cols(with_rows(a, a.top, below.top), a.right & -LANES, a.right);
  if (below.top < below.bottom) add_diagonals(&below, x, sums);
  if (beside.left < beside.right) add_diagonals(&beside, x, sums);
}

OUTLINE void add_results(const lines *whole, const bool as_rows, const column *x, const int top,
                         const int bottom, global number *window, global number *sums) {
  band a = with_rows(band_of(whole, as_rows), top, bottom);
  if (a.top >= a.bottom) return;
  if (has_own_diagonal(whole)) a = between(a, 1, INT_MAX);
  const int end = min(a.high, a.right - a.top);
  for (int low = max(a.low, 1 - a.bottom); low < end; low += DIAGONALS) {
    a.low = low;
    a.high = min(end, low + DIAGONALS);
    const band piece =
        with_cols(a, (top + a.low) & -LANES, (a.bottom + a.high + LANES - 2) & -LANES);
    read_column(window - piece.left, x, piece.left, piece.right);
    global number *own = HAS_LONG_SUMS ? window + WINDOW - SHARE - top : sums;
    for (int i = top; HAS_LONG_SUMS && i < bottom; i++) own[i] = 0;
    add_band(piece, window - piece.left, own);
    for (int i = top; HAS_LONG_SUMS && i < bottom; i++) sums[i] += own[i];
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
gbmv(PRODUCT_ARGUMENTS, const int share, const int is_in_place, global uint *counter) {
  const lines a = GIVEN_LINES;
  const column x = GIVEN_COLUMN(x);
  const result y = GIVEN_RESULT;
  const int results = a.is_dotted ? a.count : a.length, tasks = CEIL_DIV(results, share);
  const int item = get_group_id(0), items = get_num_groups(0);
  global number *window = workspace + item * WINDOW, *all_sums = workspace + items * WINDOW;
  // A band is soon done, so the time that a core takes to wake matters. Rather than have equal
  // shares, work-items draw tasks until none is left. The last draw follows all the tasks' work.
  int task;
  while ((task = draw_ticket(counter)) < tasks) {
    // The tasks at both ends take the longest, so they go first.
    const int top = (task > 0 ? task - 1 : tasks - 1) * share, bottom = min(results, top + share);
    global number *sums = is_in_place ? all_sums : all_sums + item * SHARE - top;
    for (int i = top; i < bottom; i++) sums[i] = 0;
    if (a.is_dotted) add_results(&a, true, &x, top, bottom, window, sums);
    if (a.is_added) add_results(&a, false, &x, top, bottom, window, sums);
    if (has_own_diagonal(&a)) add_own_diagonal(&a, &x, top, bottom, sums);
    if (!is_in_place) write_results(&y, top, bottom, sums);
  }
  if (task < tasks + items - 1) return;
  atomic_xchg(counter, 0);
  if (is_in_place) write_results(&y, 0, results, all_sums);
}
