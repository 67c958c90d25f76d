// PanelTall: LU with partial pivoting, of a panel whose rows many work-groups share.
//
// A launch takes STEPS steps, from one column-major workspace to another. What they finish goes to
// the factors. Each work-group ends by nominating one of its rows as the next pivot. No group may
// wait for another, so for a launch's later pivots each searches the whole column by itself.
// To hide the latency of memory, a work-item loads ROWS_AT_ONCE or COLS_AT_ONCE before it uses one.

#include "factor/multiplier.cl"
#include "factor/pivot_search.cl"

#define EACH_STEP(s) UNROLL_ON_GPU for (int s = 0; s < STEPS; s++)
#define EACH_OF(i, count) UNROLL_ON_GPU for (int i = 0; i < (count); i++)
#define EACH_SHARED(col, first, end) UNROLL_BY(1) SHARED_FOR(col, first, end)
#define EACH_OWN_ROW(row, w, group) \
  UNROLL_BY(1)                      \
  for (int row = (group)*GROUP_SIZE + ITEM; row < (w).rows; row += groups * GROUP_SIZE)

#define U_COLS (WIDEST_PANEL + COLS_AT_ONCE)  // what lies past the panel is read, but not used

// The keys and the rows of the nominees follow the panel's columns, in MOST_NOMINEES numbers each.
typedef struct {
  global number *start;
  int rows, cols, pitch;
} workspace;

// A matrix has two, which take turns.
INLINE workspace workspace_of(workspace first, const int matrix, const int turn) {
  first.start += (2L * matrix + turn) * ((long)first.cols * first.pitch + 2 * MOST_NOMINEES);
  return first;
}

INLINE global number *column_of(const workspace w, const int col) {
  return w.start + (long)col * w.pitch;
}

#define KEYS(w) ((global real *)column_of(w, (w).cols))
#define NOMINEES(w) ((global int *)(column_of(w, (w).cols) + MOST_NOMINEES))

INLINE void nominate(const candidate own, const workspace to, const int group, local real *keys,
                     local int *places) {
  const candidate best = best_of_group(own, keys, places);
  if (ITEM == 0) KEYS(to)[group] = best.key, NOMINEES(to)[group] = best.row;
}

// The steps of a launch, as far as they are known. `u` has their finished rows.
typedef struct {
  workspace from;
  int first;
  local number (*u)[U_COLS];
  int pivots[STEPS];
  pivot_divisor by[STEPS];
} steps;

// Where a row below those of the first `count` steps was before their swaps.
INLINE uint source_of(const steps *of, int row, const int count) {
  EACH_STEP(s) {
    const int last = STEPS - 1 - s;
    row = last < count && row == of->pivots[last] ? of->first + last : row;
  }
  return row;
}

// An element of a row whose multipliers are l, after `count` steps.
INLINE number updated(const steps *of, number x, const number l[STEPS], const int col,
                      const int count) {
  EACH_STEP(s) {
    if (s < count) x = add_product(x, -l[s], of->u[s][col]);
  }
  return x;
}

INLINE void load_leading(number x[STEPS], const steps *of, const uint source, const int count) {
  EACH_STEP(s) x[s] = s < count ? column_of(of->from, of->first + s)[source] : 0;
}

// A row's first `count` elements become its multipliers.
INLINE void eliminate(number x[STEPS], const steps *of, const int count) {
  EACH_STEP(s) {
    if (s < count) x[s] = multiplier(updated(of, x[s], x, of->first + s, s), of->by[s]);
  }
}

// It starts at the top, so that loads are aligned.
INLINE candidate search_column(const steps *of, const int step) {
  const int col = of->first + step;
  candidate best = {0, col};
  UNROLL_BY(1)
  for (int top = ITEM; top < of->from.rows; top += ROWS_AT_ONCE * GROUP_SIZE) {
    number x[ROWS_AT_ONCE][STEPS];
    int rows[ROWS_AT_ONCE];
    EACH_OF(i, ROWS_AT_ONCE) {
      rows[i] = clamp(top + i * GROUP_SIZE, col, of->from.rows - 1);
      load_leading(x[i], of, source_of(of, rows[i], step), step + 1);
    }
    EACH_OF(i, ROWS_AT_ONCE) {
      eliminate(x[i], of, step);
      consider(&best, updated(of, x[i][step], x[i], col, step), rows[i]);
    }
  }
  return best;
}

INLINE void add_step(steps *of, const int step, const int pivot) {
  const uint source = source_of(of, pivot, step);
  EACH_SHARED(col, of->first, of->from.cols) {
    number l[STEPS], x = column_of(of->from, col)[source];
    load_leading(l, of, source, step);
    eliminate(l, of, step);
    x = updated(of, x, l, max(col, of->first + step), step);
    EACH_STEP(s) x = choose(s < step && col == of->first + s, l[s], x);
    of->u[step][col] = x;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  of->pivots[step] = pivot;
  of->by[step] = divisor_for(of->u[step][of->first + step]);
}

// Takes the steps in a row below theirs, and returns its next element.
INLINE number update_row(const steps *of, const int row, const workspace to, const stored factors) {
  const uint source = source_of(of, row, STEPS);
  const int end = of->first + STEPS;
  number l[STEPS], next = 0;
  load_leading(l, of, source, STEPS);
  eliminate(l, of, STEPS);
  const global number *from = column_of(of->from, end) + source;
  global number *own = column_of(to, end) + row;
  UNROLL_BY(1)
  for (int left = end; left < to.cols; left += COLS_AT_ONCE) {
    number x[COLS_AT_ONCE];
    EACH_OF(i, COLS_AT_ONCE) x[i] = i < to.cols - left ? *from : 0, from += to.pitch;
    EACH_OF(i, COLS_AT_ONCE) x[i] = updated(of, x[i], l, left + i, STEPS);
    EACH_OF(i, COLS_AT_ONCE) {
      if (i < to.cols - left) *own = x[i];
      own += to.pitch;
    }
    if (left == end) next = x[0];
  }
  EACH_STEP(s) STORED_AT(factors, row, of->first + s) = l[s];
  return next;
}

// Stores the steps' rows and pivots, and makes their swaps in the columns of earlier launches.
INLINE void finish_steps(const steps *of, const stored factors, global int *pivots,
                         const int first_row) {
  EACH_STEP(s) {
    const int row = of->first + s;
    if (ITEM == 0) pivots[row] = first_row + of->pivots[s];
    EACH_SHARED(col, of->first, of->from.cols) STORED_AT(factors, row, col) = of->u[s][col];
    EACH_SHARED(col, 0, of->first) {
      const number upper = STORED_AT(factors, row, col);
      STORED_AT(factors, row, col) = STORED_AT(factors, of->pivots[s], col);
      STORED_AT(factors, of->pivots[s], col) = upper;
    }
  }
}

// Fills a matrix's first workspace. So many `groups` share its rows.
KERNEL(GROUP_SIZE)
start(const int rows, const int cols, const int groups, global number *workspaces, const int pitch,
      global number *a, const layout a_at) {
  local real keys[GROUP_SIZE];
  local int places[GROUP_SIZE];
  const int matrix = get_group_id(0) / groups, group = get_group_id(0) - matrix * groups;
  const workspace all = {workspaces, rows, cols, pitch}, to = workspace_of(all, matrix, 0);
  const stored from = member(a, a_at, matrix);
  candidate best = {0, 0};
  EACH_OWN_ROW(row, to, group) {
    UNROLL_BY(8)
    for (int col = 0; col < cols; col++) column_of(to, col)[row] = STORED_AT(from, row, col);
    consider(&best, STORED_AT(from, row, 0), row);
  }
  nominate(best, to, group, keys, places);
}

// One more work-group for each matrix finishes the steps.
KERNEL(GROUP_SIZE)
take_steps(const int rows, const int cols, const int groups, global number *workspaces,
           const int pitch, global number *all_factors, const layout factors_at, global int *pivots,
           const layout pivots_at, const int first_row, const int2 first_and_turn) {
  local number u[STEPS][U_COLS];
  local real keys[GROUP_SIZE];
  local int places[GROUP_SIZE];
  const int first = first_and_turn.x, turn = first_and_turn.y;
  const uint matrix = (uint)get_group_id(0) / (groups + 1);
  const int group = get_group_id(0) - matrix * (groups + 1);
  const workspace all = {workspaces, rows, cols, pitch}, to = workspace_of(all, matrix, 1 - turn);
  const stored factors = member(all_factors, factors_at, matrix);
  steps taken = {workspace_of(all, matrix, turn), first, u};

  const int other = min(ITEM, groups - 1);
  candidate best = {KEYS(taken.from)[other], NOMINEES(taken.from)[other]};
  EACH_STEP(s) {
    if (s > 0) best = search_column(&taken, s);
    add_step(&taken, s, best_of_group(best, keys, places).row);
  }

  best.key = 0, best.row = first + STEPS;
  if (group == groups) {
    finish_steps(&taken, factors, pivots + position(pivots_at, matrix, 0, 0), first_row);
  } else {
    EACH_OWN_ROW(row, to, group) {
      if (row >= first + STEPS) consider(&best, update_row(&taken, row, to, factors), row);
    }
  }
  nominate(best, to, group, keys, places);
}
