// A work-group solves a block on the diagonal, with a work-item for each row. It walks through the
// block in panels of PANEL columns. The corner where a panel meets the diagonal is solved first,
// and all rows below then take its unknowns out.

#define CORNER_SIDE PANEL
// Both avoid bank conflicts, and the corner's keeps its columns aligned for wide reads.
#define PITCH (PANEL | 1)
#define CORNER_PITCH (PANEL + 4)

#include "common/substitution.cl"
#include "trsv/equations.cl"

#define FOR_EACH_COLUMN(j) UNROLL_ON_GPU for (int j = 0; j < PANEL; j++)

typedef struct __attribute__((aligned(16))) {
  number factors[PANEL * CORNER_PITCH];  // by columns
  number diagonal[PANEL], prepared[PANEL];
} staged_corner;

typedef struct __attribute__((aligned(16))) {
  staged_corner corners[2];     // the next is staged while one is solved
  number unknowns[GROUP_SIZE];  // a corner's right-hand sides, until it is solved
  number
      rows[MAX(DOTTED * (GROUP_SIZE - PANEL) * PITCH, GROUP_SIZE)];  // all but the first corner's
} panel;

// PANEL neighbours read a square of the panel together: one place each, of all its lines.
INLINE void fetch_square(input *fetched, const equations *given, const int top, const int left,
                         const int end) {
  const lines *a = &given->a;
  const int own = get_local_id(0) % PANEL, direction = given->is_backward ? -1 : 1;
  const int row = top + (a->is_dotted ? 0 : own), col = left + (a->is_dotted ? own : 0);
  const int line = index_of(given, a->is_dotted ? row : col);
  const int reach = reach_of(a), apart = row - col;
  const int low = a->is_dotted ? 1 - apart : apart - reach;
  const int high = a->is_dotted ? min(end - row, reach + 1 - apart) : row < end ? apart : 0;

  const global input *first =
      line_start(a, line) + index_of(given, a->is_dotted ? col : row) * a->step;
  const long step = line_start(a, line + direction) - line_start(a, line);
  if (low <= 0 && high >= PANEL) {
    FOR_EACH_COLUMN(i) fetched[i] = first[i * step + i * (i - 1) / 2 * a->curve];
  } else {
    FOR_EACH_COLUMN(i)
    fetched[i] = i >= low && i < high ? first[i * step + i * (i - 1) / 2 * a->curve] : 0;
  }
}

INLINE void stage_square(local number *square, const int row_stride, const int col_stride,
                         const input *fetched, const lines *a) {
  square += get_local_id(0) % PANEL * (a->is_dotted ? col_stride : row_stride);
  const int step = a->is_dotted ? row_stride : col_stride;
  FOR_EACH_COLUMN(i) square[i * step] = conjugate_if(a->conjugate_dotted, widen(fetched[i]));
}

INLINE void stage_corner(local staged_corner *to, const input *fetched, const number diagonal,
                         const number prepared, const lines *a) {
  stage_square(to->factors, 1, CORNER_PITCH, fetched, a);
  to->diagonal[get_local_id(0) % PANEL] = diagonal;
  to->prepared[get_local_id(0) % PANEL] = prepared + 0;  // PoCL 5 miscompiles a plain copy
}

INLINE void solve_corner(local number *x, local const staged_corner *staged, const int count,
                         const lines *a) {
  const corner t = {staged->factors, staged->diagonal, 1, staged->prepared};
  number values[PANEL];
  FOR_EACH_COLUMN(j) values[j] = x[j];
  if (substitute_quickly(values, t)) {
    FOR_EACH_COLUMN(j) x[j] = values[j];
  } else {
    substitute_carefully(x, 1, count, t, reach_of(a), a->diagonal == UNIT_DIAGONAL);
  }
}

// Takes a corner's unknowns out of a row below, in sums that do not wait for each other. Those
// before the `nearest` lie outside its band, where an Inf must not meet a zero.
INLINE number take_out(const number value, const number *factors, local const number *unknowns,
                       const int nearest) {
  number sums[4] = {value, 0, 0, 0};
  if (nearest <= 0) {
    FOR_EACH_COLUMN(j) sums[j % 4] = multiply_add(-factors[j], unknowns[j], sums[j % 4]);
  } else {
    FOR_EACH_COLUMN(j)
    if (j >= nearest) sums[j % 4] = multiply_add(-factors[j], unknowns[j], sums[j % 4]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Returns the work-item's unknown, if it has one. The identity fills up the last corner. The first
// work-item's corners set the pace, so all else that can be is done beside them.
INLINE number solve_block(const equations *given, const int first, const int end,
                          local panel *shared) {
  const lines *a = &given->a;
  const int item = get_local_id(0), unknown = first + item;
  const int square = item / PANEL * PANEL;  // its first row
  local number *rows = shared->rows + DOTTED * max(0, square - PANEL) * PITCH;
  input own_corner[PANEL], fetched[PANEL];
  number value = unknown < end ? right_side(given, unknown) : 0;
  const number diagonal =
      unknown < end ? diagonal_element(a, index_of(given, unknown)) : from_real(1);
  fetch_square(own_corner, given, first + square, first + square, end);
  if (square > 0) fetch_square(fetched, given, first + square, first, end);
  const number prepared = prepare_divisor(diagonal);
  if (square == 0) stage_corner(shared->corners, own_corner, diagonal, prepared, a);

  for (int top = 0, turn = 0; first + top < end; top += PANEL, turn ^= 1) {
    if (square == top) shared->unknowns[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    // Where lines are columns, each work-item has fetched its own row.
    number factors[PANEL];
    if (square > top) {
      if (DOTTED) stage_square(rows, PITCH, 1, fetched, a);
      // The sum makes this a copy here, where the compiler's own would hold up the next corner.
      if (!DOTTED)
        FOR_EACH_COLUMN(j) factors[j] = conjugate_if(a->conjugate_dotted, widen(fetched[j])) + 0;
    }
    if (square == top + PANEL)
      stage_corner(shared->corners + !turn, own_corner, diagonal, prepared, a);
    if (square > top + PANEL)
      fetch_square(fetched, given, first + square, first + top + PANEL, end);
    if (item == 0)
      solve_corner(shared->unknowns + top, shared->corners + turn, min(PANEL, end - first - top),
                   a);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (square > top) {
      if (DOTTED) FOR_EACH_COLUMN(j) factors[j] = rows[item % PANEL * PITCH + j];
      value = take_out(value, factors, shared->unknowns + top, item - top - reach_of(a));
    }
  }
  return shared->unknowns[item];
}
