// PanelStrips. A panel lies in a column-major workspace, and is cut into strips of COLS columns. A
// work-group holds one in registers, ROWS rows in each work-item.
//
// There is a launch for each strip. In it every strip that is left takes the steps of the one
// before, and the first goes on to find its own. Each method's file defines both, how
// ADD_PRODUCT rounds, and whether it UNROLLS_STEPS, which spares the retired columns' work but
// takes more registers.

#include "factor/common.cl"

#define EACH_ROW(r) UNROLL_ON_GPU for (int r = 0; r < ROWS; r++)
#define EACH_COL(c) UNROLL_ON_GPU for (int c = 0; c < COLS; c++)

// A work-item's r-th row is r GROUP_SIZE + ITEM. These keep that number out of the registers, and
// tell the compiler that only the first few rows can meet the diagonal.
#define TOP_ROWS MIN(ROWS, CEIL_DIV(WIDEST_PANEL, GROUP_SIZE))
#define IS_BELOW(r, j) ((r) >= TOP_ROWS || (r)*GROUP_SIZE > (j)-ITEM)
#define IS_ON(r, j) ((r) < TOP_ROWS && (r)*GROUP_SIZE == (j)-ITEM)
#define EXISTS(r, p) ((r)*GROUP_SIZE < (p).rows - ITEM)

// Whether another column fits in the registers beside the strip, to stay there across a barrier.
#define HAS_SPARE_COLUMN (COLS > 1)

typedef number strip[ROWS][COLS];

typedef struct {
  int rows;
  global number *start;
  int pitch;
  global int *pivots;
  int first_row;
  local number *shared;
  local int *places;
} panel;

INLINE global number *column_at(const panel p, const int j) {
  return p.start + (long)j * p.pitch;
}

// A finished column below its diagonal, and `diagonal` on it.
INLINE void load_below(number v[ROWS], const panel p, const int j, const real diagonal) {
  const global number *column = column_at(p, j) + ITEM;
  EACH_ROW(r) {
    const number other = from_real(IS_ON(r, j) ? diagonal : 0);
    v[r] = IS_BELOW(r, j) && EXISTS(r, p) ? column[r * GROUP_SIZE] : other;
  }
}

// x -= v u, in the first `count` columns.
INLINE void subtract_outer(strip x, const number v[ROWS], const number u[COLS], const int count) {
  EACH_ROW(r) {
    EACH_COL(c) {
      if (c < count) x[r][c] = ADD_PRODUCT(x[r][c], -v[r], u[c]);
    }
  }
}

// The first column is stored, and the others move up. So registers have constant indices, even if
// the loop over the steps is not unrolled.
INLINE void retire_column(const panel p, strip x, const int j) {
  global number *column = column_at(p, j) + ITEM;
  EACH_ROW(r) {
    if (EXISTS(r, p)) column[r * GROUP_SIZE] = x[r][0];
    EACH_COL(c) x[r][c] = choose(c + 1 < COLS, x[r][(c + 1) % COLS], 0);
  }
}

// Takes step j, which an earlier launch found.
INLINE void follow(const panel p, strip x, const int j);
// Finds step j from the first of the strip's `count` columns, retires that, and takes the step.
INLINE void lead(const panel p, strip x, const int j, const int count);

// `first` is the first column that is not finished.
KERNEL(GROUP_SIZE)
factorise_strip(const int rows, const int cols, const int first, global number *workspace,
                const int pitch, global int *pivots, const layout pivots_at, const int first_row) {
  local number shared[SHARED_NUMBERS];
  local int places[GROUP_SIZE];
  const uint strips = CEIL_DIV(cols - first, COLS), index = get_group_id(0) / strips;
  const int own = first + (get_group_id(0) - index * strips) * COLS;
  const panel p = {rows,      workspace + (long)index * cols * pitch,
                   pitch,     pivots + position(pivots_at, index, 0, 0),
                   first_row, shared,
                   places};
  strip x;
  EACH_COL(c) {
    const global number *column = column_at(p, min(own + c, cols - 1)) + ITEM;
    EACH_ROW(r) x[r][c] = EXISTS(r, p) ? column[r * GROUP_SIZE] : 0;
  }
  UNROLL_BY(1)
  for (int j = max(0, first - COLS); j < first; j++) follow(p, x, j);
  const int end = own == first ? min(cols, first + COLS) : first;
#if UNROLLS_STEPS
  EACH_COL(c) {
    if (first + c < end) lead(p, x, first + c, COLS - c);
  }
#else
  UNROLL_BY(1)
  for (int j = first; j < end; j++) lead(p, x, j, COLS);
#endif
  if (own == first) return;
  EACH_COL(c) {
    global number *column = column_at(p, min(own + c, cols - 1)) + ITEM;
    EACH_ROW(r) {
      if (own + c < cols && EXISTS(r, p)) column[r * GROUP_SIZE] = x[r][c];
    }
  }
}
