// TrsvCpu on a full or packed triangle: solves a x = b by substitution on one core, STREAMS
// unknowns at a time. `rest` has the right-hand sides, less what has been taken out of them, and
// `found` gets the unknowns.

#include "trsv/cpu_solve.cl"

INLINE const global input *address_of(const lines *a, const int row, const int col) {
  return line_start(a, a->is_dotted ? row : col) + (a->is_dotted ? col : row) * a->step;
}

INLINE number element_at(const lines *a, const int row, const int col) {
  return conjugate_if(a->conjugate_dotted, widen(*address_of(a, row, col)));
}

INLINE number divide_by_diagonal(const lines *a, const int row, const number value) {
  return a->diagonal == UNIT_DIAGONAL ? value : quotient(value, element_at(a, row, row));
}

// Finds `count` unknowns from `start` on, from each other.
OUTLINE void solve_rows(const global number *restrict rest, global number *restrict found,
                        const lines *restrict a, const int start, const int count,
                        const int direction) {
  for (int i = 0, row = start; i < count; i++, row += direction) {
    number value = rest[row];
    UNROLL_BY(1)
    for (int col = start; col != row; col += direction) {
      value = multiply_add(-element_at(a, row, col), found[col], value);
    }
    found[row] = divide_by_diagonal(a, row, value);
  }
}

// As solve_rows(), for a whole bundle.
INLINE void solve_corner(const global number *rest, global number *found, const lines *a,
                         const int start, const int direction) {
  number values[STREAMS];
  FOR_EACH_STREAM(STREAMS) {
    const int row = start + s * direction;
    values[s] = rest[row];
    UNROLL
    for (int j = 0; j < s; j++)
      values[s] = multiply_add(-element_at(a, row, start + j * direction), values[j], values[s]);
    found[row] = values[s] = divide_by_diagonal(a, row, values[s]);
  }
}

// Rows gather the unknowns that were found before them. Columns pass theirs on to those to come.
INLINE void substitute(global number *rest, global number *found, const lines *a,
                       const bool is_backward, const bool by_rows) {
  const int n = a->count, direction = is_backward ? -1 : 1;
  const bool lies_after = is_backward == by_rows;
  bundle them = bundle_of(a, found, rest);
  if (is_backward && has_short_lines(a)) them.ahead = -them.ahead;
  // Lines that do not fill a bundle go one element at a time, so they are the shortest.
  const int odd = n % STREAMS, first_count = by_rows && odd > 0 ? odd : min(n, STREAMS);
  for (int done = 0, count = first_count; done < n; done += count, count = min(STREAMS, n - done)) {
    const int first = is_backward ? n - done - count : done,
              start = is_backward ? n - 1 - done : done;
    const int from = lies_after ? first + count : 0, to = lies_after ? n : first;
    if (by_rows) {
      sweep(&them, a, first, count, from, to, true, false);
      FOR_EACH_STREAM(STREAMS) {
        if (s < count) rest[first + s] -= them.dots[s];
      }
    }
    if (count == STREAMS) {
      solve_corner(rest, found, a, start, direction);
    } else {
      solve_rows(rest, found, a, start, count, direction);
    }
    if (!by_rows) {
      FOR_EACH_STREAM(STREAMS) them.factors[s] = -found[first + min(s, count - 1)];
      sweep(&them, a, first, count, from, to, false, true);
    }
  }
}

OUTLINE void substitute_by_lines(global number *restrict rest, global number *restrict found,
                                 const lines *restrict a, const bool is_backward) {
  if (a->is_dotted) {
    substitute(rest, found, a, is_backward, true);
  } else {
    substitute(rest, found, a, is_backward, false);
  }
}

KERNEL(1)
trsv(SOLVE_ARGUMENTS) {
  const lines a = GIVEN_LINES;
  const column b = GIVEN_COLUMN(b);
  global number *rest = workspace, *found = workspace + pitch;
  read_column(rest, &b, 0, a.count);
  substitute_by_lines(rest, found, &a, is_backward);
  write_unknowns(x, x_at, 0, a.count, found);
}
