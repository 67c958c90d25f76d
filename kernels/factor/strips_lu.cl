// LU with partial pivoting, in strips. As in LINPACK, a column of l stays as its own step left it.
// strips_unpack.cl makes the later swaps.

#define ADD_PRODUCT add_product
#define UNROLLS_STEPS 1
#define SHARED_NUMBERS (4 * COLS + GROUP_SIZE)

#include "factor/multiplier.cl"
#include "factor/panel_strips.cl"
#include "factor/pivot_search.cl"

// The row is among a work-item's first `count`. It is chosen by value, as an index that varies
// would move the strip out of the registers.
INLINE void publish_row(local number *to, strip x, const uint row, const int count,
                        const int cols) {
  if (ITEM != row % GROUP_SIZE) return;
  EACH_COL(c) {
    number chosen = x[0][c];
    EACH_ROW(r) chosen = choose(r < count && r == row / GROUP_SIZE, x[r][c], chosen);
    if (c < cols) to[c] = chosen;
  }
}

INLINE void replace_row(strip x, const uint row, const local number *from) {
  if (ITEM != row % GROUP_SIZE) return;
  EACH_COL(c) {
    const number value = from[c];
    EACH_ROW(r) x[r][c] = choose(r == row / GROUP_SIZE, value, x[r][c]);
  }
}

// All work-items get `cols` of the pivot's row as u. Steps take turns with two places, to save a
// barrier.
INLINE void swap_rows(const panel p, strip x, const int j, const int pivot, number u[COLS],
                      const int cols) {
  local number *upper = p.shared + j % 2 * 2 * COLS, *lower = upper + COLS;
  publish_row(upper, x, j, TOP_ROWS, cols);
  publish_row(lower, x, pivot, ROWS, cols);
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  EACH_COL(c) {
    u[c] = lower[c];
    EACH_ROW(r) x[r][c] = choose(IS_ON(r, j), u[c], x[r][c]);
  }
  replace_row(x, pivot, upper);
}

INLINE void follow(const panel p, strip x, const int j) {
  number l[ROWS], u[COLS];
  if (HAS_SPARE_COLUMN) load_below(l, p, j, 0);
  swap_rows(p, x, j, p.pivots[j] - p.first_row, u, COLS);
  if (!HAS_SPARE_COLUMN) load_below(l, p, j, 0);
  subtract_outer(x, l, u, COLS);
}

INLINE int find_pivot(const panel p, strip x, const int j) {
  candidate best = {0, j - ITEM};
  EACH_ROW(r) consider(&best, choose(IS_BELOW(r, j - 1), x[r][0], 0), r * GROUP_SIZE);
  best.row += ITEM;
  return best_of_group(best, (local real *)(p.shared + 4 * COLS), p.places).row;
}

INLINE void divide_below(number l[ROWS], strip x, const int j, const number pivot) {
  const pivot_divisor by = divisor_for(pivot);
  EACH_ROW(r) {
    l[r] = IS_BELOW(r, j) ? multiplier(x[r][0], by) : 0;
    x[r][0] = choose(IS_BELOW(r, j), l[r], x[r][0]);
  }
}

INLINE void lead(const panel p, strip x, const int j, const int count) {
  number l[ROWS], u[COLS];
  const int pivot = find_pivot(p, x, j);
  if (ITEM == 0) p.pivots[j] = p.first_row + pivot;
  swap_rows(p, x, j, pivot, u, count);
  divide_below(l, x, j, u[0]);
  retire_column(p, x, j);
  EACH_COL(c) u[c] = u[(c + 1) % COLS];
  subtract_outer(x, l, u, count - 1);
}
