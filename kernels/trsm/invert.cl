// Invert: solves a c = alpha b by substitution, for a lower triangular a. b may be c itself.
//
// A work-group takes COLS columns, and goes down them SPAN rows at a time. Each of a column's
// WORKERS work-items holds ROWS rows in registers. At each step one of them finishes its rows, and
// those below subtract what these contribute. It multiplies by the diagonal's inverses, and
// divides only where that meets Inf or NaN.

#define GROUP_SIZE (COLS * WORKERS)
#define SPAN (ROWS * WORKERS)
#define PITCH (SPAN + 4)  // keeps vectors aligned, and spreads a panel's columns over the banks
#define FETCHED CEIL_DIV(SPAN *ROWS, GROUP_SIZE)
#define CORNER_SIDE ROWS
#define CORNER_PITCH PITCH

#include "common/substitution.cl"
#include "trsm/trsm.cl"

// A lone work-item has nobody to wait for, and PoCL 3's compiler crashes on its barriers.
#if GROUP_SIZE == 1
#define GROUP_BARRIER(fence)
#else
#define GROUP_BARRIER(fence) barrier(fence)
#endif

// A step needs a panel of a, of SPAN rows and ROWS columns. This is the row and column of one of a
// work-item's elements in it; neighbouring work-items read along the contiguous axis.
INLINE int2 place_in_panel(const triangle t, const int turn) {
  const int index = MIN(turn * GROUP_SIZE + (int)get_local_id(0), SPAN * ROWS - 1);
  return abs(t.col_stride) <= abs(t.row_stride) ? (int2)(index / ROWS, index % ROWS)
                                                : (int2)(index % SPAN, index / SPAN);
}

INLINE void fetch_panel(number fetched[FETCHED], const triangle t, const int row, const int col) {
  UNROLL_ON_GPU
  for (int turn = 0; turn < FETCHED; turn++) {
    const int2 place = place_in_panel(t, turn);
    fetched[turn] = element_at(t, row + place.x, col + place.y);
  }
}

// Leaves the unknowns both in x and in `column`. Both ways end alike, or PoCL 5's compiler crashes.
INLINE void substitute(number x[ROWS], local number *column, const corner t, const bool is_unit) {
  UNROLL_ON_GPU
  for (int i = 0; i < ROWS; i++) column[i * COLS] = x[i];
  if (!substitute_quickly(x, t)) {
    substitute_carefully(column, COLS, ROWS, t, ROWS, is_unit);
    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) x[i] = column[i * COLS];
  }
  UNROLL_ON_GPU
  for (int i = 0; i < ROWS; i++) column[i * COLS] = x[i];
}

// `factors` is the work-item's first row in the panel, which is stored column by column.
INLINE void subtract(number x[ROWS], local const number *factors, local const number *solved) {
  UNROLL_ON_GPU
  for (int k = 0; k < ROWS; k++) {
    const number known = -solved[k * COLS];
    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) x[i] = multiply_add(factors[k * PITCH + i], known, x[i]);
  }
}

KERNEL(GROUP_SIZE)
invert(const int m, const int n, const number alpha, const global stored *a, const layout a_at,
       const int conjugate, const int unit_diagonal, const global number *b, const layout b_at,
       global number *c, const layout c_at) {
  local number panel[ROWS * PITCH] __attribute__((aligned(16)));
  local number solved[ROWS * COLS], prepared[SPAN];
  const triangle t = {a + a_at.offset, a_at.row_stride, a_at.col_stride, m,
                      conjugate,       unit_diagonal};
  const int lane = get_local_id(0) % COLS, offset = get_local_id(0) / COLS * ROWS;
  const int col = get_group_id(0) * COLS + lane;
  const int rows = col < n ? m : 0;

  for (int first = 0; first < m; first += SPAN) {
    const int own = first + offset;
    number x[ROWS], fetched[FETCHED];
    fetch_panel(fetched, t, first, 0);
    for (int i = get_local_id(0); i < SPAN; i += GROUP_SIZE) {
      prepared[i] = prepare_divisor(element_at(t, first + i, first + i));
    }
    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) x[i] = own + i < rows ? b[position(b_at, 0, own + i, col)] : 0;
    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) x[i] = scale(alpha, x[i]);

    for (int step = 0; step < MIN(m, first + SPAN); step += ROWS) {
      UNROLL_ON_GPU
      for (int turn = 0; turn < FETCHED; turn++) {
        const int2 place = place_in_panel(t, turn);
        panel[place.y * PITCH + place.x] = fetched[turn];
      }
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
      fetch_panel(fetched, t, first, step + ROWS);
      if (own == step) {
        const corner top = {panel + offset, panel + offset, PITCH + 1, prepared + offset};
        substitute(x, solved + lane, top, unit_diagonal);
      } else if (step < first && offset == 0) {
        for (int i = 0; i < ROWS; i++) {
          solved[i * COLS + lane] = col < n ? c[position(c_at, 0, step + i, col)] : 0;
        }
      }
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
      if (own > step && own < m) subtract(x, panel + offset, solved + lane);
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    }

    UNROLL_ON_GPU
    for (int i = 0; i < ROWS; i++) {
      if (own + i < rows) c[position(c_at, 0, own + i, col)] = x[i];
    }
    GROUP_BARRIER(CLK_GLOBAL_MEM_FENCE);
  }
}
