// Xtrsv: solves a x = b by substitution, a block of TRSV_BLOCK_SIZE unknowns at a time. In one
// launch a single work-group solves a block; in the next, many take that part of x out of the rows
// still to come, whose right-hand sides live in `rest`. One kernel does both, so that nothing can
// fail to build once x is partly written.
//
// Unknowns are counted in the order in which they are found: from the end, for an upper triangle.

#define GROUP_SIZE TRSV_BLOCK_SIZE
#define IN_FLIGHT 16
#define HAS_TEAMS 1

#include "level2/quotient.cl"
#include "level2/teams.cl"

#define PITCH (PANEL + 1)
#define FOR_EACH_COLUMN(j, first) UNROLL_ON_GPU for (int j = (first); j < PANEL; j++)

typedef struct {
  lines a;
  column b;
  global number *rest;
  int begun;  // the count of unknowns whose right-hand side has moved from b to `rest`
  bool is_backward;
} equations;

// A work-item for each row walks through the block in panels of PANEL columns.
typedef struct {
  number elements[GROUP_SIZE * PITCH];
  number values[PANEL], diagonal[PANEL], inverses[PANEL];  // of the panel's own rows
} panel;

// Also turns an index back into a count.
INLINE int index_of(const equations *given, const int unknown) {
  return given->is_backward ? given->a.count - 1 - unknown : unknown;
}

INLINE number right_side(const equations *given, const int unknown) {
  const int index = index_of(given, unknown);
  return unknown < given->begun ? given->rest[index] : element_of(&given->b, index);
}

INLINE int reach_of(const lines *a) {
  return max(a->before, a->after);
}

// The (row, column) in a panel of a work-item's i-th read. Neighbours read along a line.
INLINE int2 slot_of(const lines *a, const int i) {
  const uint item = get_local_id(0), next = i * GROUP_SIZE + item;
  return a->is_dotted ? (int2)(next / PANEL, next % PANEL) : (int2)(item, i);
}

INLINE void fetch_panel(input fetched[PANEL], const equations *given, const int first,
                        const int left, const int end) {
  const lines *a = &given->a;
  FOR_EACH_COLUMN(i, 0) {
    const int2 slot = slot_of(a, i);
    const int row = first + slot.x, col = left + slot.y;
    const int line = index_of(given, a->is_dotted ? row : col),
              place = index_of(given, a->is_dotted ? col : row);
    fetched[i] = 0;
    if (col < row && row < end && row - col <= reach_of(a))
      fetched[i] = line_start(a, line)[place * a->step];
  }
}

// Changes nothing if it meets Inf or NaN.
INLINE bool solve_quickly(local panel *shared, const int top) {
  number values[PANEL], probe = 0;
  FOR_EACH_COLUMN(j, 0) values[j] = shared->values[j];
  FOR_EACH_COLUMN(j, 0) {
    values[j] = quick_quotient(values[j], shared->diagonal[j], shared->inverses[j]);
    probe = fma(values[j], (number)0, probe);
    FOR_EACH_COLUMN(i, 0) {
      if (i > j)
        values[i] = multiply_add(-shared->elements[(top + i) * PITCH + j], values[j], values[i]);
    }
  }
  if (!is_finite(probe)) return false;
  FOR_EACH_COLUMN(j, 0) shared->values[j] = values[j];
  return true;
}

INLINE void solve_carefully(local panel *shared, const int top, const int count, const lines *a) {
  UNROLL_BY(1)
  for (int i = 0; i < count; i++) {
    number value = shared->values[i];
    UNROLL_BY(1)
    for (int j = max(0, i - reach_of(a)); j < i; j++) {
      value = multiply_add(-shared->elements[(top + i) * PITCH + j], shared->values[j], value);
    }
    shared->values[i] = a->diagonal == UNIT_DIAGONAL ? value : divide(value, shared->diagonal[i]);
  }
}

// Returns the work-item's unknown. Rows past the end are those of the identity.
INLINE number solve_block(const equations *given, const int first, const int end,
                          local panel *shared) {
  const lines *a = &given->a;
  const int item = get_local_id(0), unknown = first + item;
  input fetched[PANEL];
  fetch_panel(fetched, given, first, first, end);
  number value = unknown < end ? right_side(given, unknown) : 0;
  const number diagonal =
      unknown < end ? diagonal_element(a, index_of(given, unknown)) : from_real(1);
  const number inverse = divide(from_real(1), diagonal);

  for (int top = 0; first + top < end; top += PANEL) {
    const int below = item - top;
    FOR_EACH_COLUMN(i, 0) {
      const int2 slot = slot_of(a, i);
      shared->elements[slot.x * PITCH + slot.y] =
          conjugate_if(a->conjugate_dotted, widen(fetched[i]));
    }
    if (below >= 0 && below < PANEL) {
      shared->values[below] = value;
      shared->diagonal[below] = diagonal;
      shared->inverses[below] = inverse;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_panel(fetched, given, first, first + top + PANEL, end);
    if (item == 0 && !solve_quickly(shared, top))
      solve_carefully(shared, top, min(PANEL, end - first - top), a);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (below >= PANEL) {
      FOR_EACH_COLUMN(j, 0) {
        if (below - j <= reach_of(a))
          value = multiply_add(-shared->elements[item * PITCH + j], shared->values[j], value);
      }
    } else if (below >= 0) {
      value = shared->values[below];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return value;
}

// Takes the unknowns from `first` up to `end` out of the rows from there up to `reached`.
INLINE void eliminate(const equations *given, const column *x, const int first, const int end,
                      const int reached, const int lanes, const bool runs_diagonally,
                      local number *shares) {
  const int item = get_local_id(0), results = GROUP_SIZE / lanes, n = given->a.count;
  const bool is_backward = given->is_backward;
  const task work = {(is_backward ? n - reached : end) + get_group_id(0) * results,
                     is_backward ? n - end : reached,
                     is_backward ? n - end : first,
                     is_backward ? n - first : end,
                     lanes,
                     runs_diagonally};
  const number sum = team_sum(&given->a, x, &work, shares);
  const int index = work.first + item;
  if (item < results && index < work.end)
    given->rest[index] = right_side(given, index_of(given, index)) - sum;
}

// `lanes` is zero in a launch that solves.
KERNEL(GROUP_SIZE)
trsv(LINES_ARGUMENTS, COLUMN_ARGUMENTS(b), global output *x, const layout x_at, global number *rest,
     const int is_backward, const int2 block, const int begun, const int reached, const int lanes,
     const int runs_diagonally) {
  local panel shared;
  const equations given = {GIVEN_LINES, GIVEN_COLUMN(b), rest, begun, is_backward != 0};
  if (lanes > 0) {
    const column found = {x + x_at.offset, x_at.row_stride, false};
    eliminate(&given, &found, block.x, block.y, reached, lanes, runs_diagonally != 0,
              shared.elements);
  } else {
    const number value = solve_block(&given, block.x, block.y, &shared);
    const int unknown = block.x + get_local_id(0);
    if (unknown < block.y) x[position(x_at, 0, index_of(&given, unknown), 0)] = narrow(value);
  }
}
