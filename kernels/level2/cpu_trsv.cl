// TrsvCpu: solves a x = b by substitution on one core, STREAMS unknowns at a time. The right-hand
// sides turn into the unknowns in `values`.

#include "divide.cl"
#include "level2/cpu_lines.cl"

// The triangle where `count` lines meet their own places.
INLINE void solve_corner(global number *values, const lines *a, const int first, const int count,
                         const bool is_backward) {
  const int reach = max(a->before, a->after), direction = is_backward ? -1 : 1;
  for (int i = 0; i < count; i++) {
    const int row = first + (is_backward ? count - 1 - i : i);
    number value = values[row];
    UNROLL_BY(1)
    for (int apart = min(i, reach); apart > 0; apart--) {
      const int col = row - direction * apart;
      const input element =
          line_start(a, a->is_dotted ? row : col)[(a->is_dotted ? col : row) * a->step];
      value = multiply_add(-conjugate_if(a->conjugate_dotted, widen(element)), values[col], value);
    }
    values[row] = a->diagonal == UNIT_DIAGONAL ? value : divide(value, diagonal_element(a, row));
  }
}

// Rows gather the unknowns that were found before them. Columns pass theirs on to those to come.
OUTLINE void substitute(global number *values, const lines *restrict a, const bool is_backward) {
  const int n = a->count;
  const bool lies_after = is_backward == a->is_dotted;
  bundle them = {.x = values, .sums = values};
  // Lines that do not fill a bundle go one element at a time, so they are the shortest.
  const int odd = n % STREAMS, first_count = a->is_dotted && odd > 0 ? odd : min(n, STREAMS);
  for (int done = 0, count = first_count; done < n; done += count, count = min(STREAMS, n - done)) {
    const int first = is_backward ? n - done - count : done;
    if (a->is_added) solve_corner(values, a, first, count, is_backward);
    for (int s = 0; a->is_added && s < count; s++) them.factors[s] = -values[first + s];
    sweep(&them, a, first, count, lies_after ? first + count : 0, lies_after ? n : first);
    for (int s = 0; a->is_dotted && s < count; s++) values[first + s] -= them.dots[s];
    if (a->is_dotted) solve_corner(values, a, first, count, is_backward);
  }
}

KERNEL(1)
trsv(LINES_ARGUMENTS, COLUMN_ARGUMENTS(b), global output *x, const layout x_at,
     global number *values, const int is_backward) {
  const lines a = GIVEN_LINES;
  const column b = GIVEN_COLUMN(b);
  read_column(values, &b, 0, a.count);
  substitute(values, &a, is_backward);
  UNROLL_BY(1) for (int i = 0; i < a.count; i++) x[position(x_at, 0, i, 0)] = narrow(values[i]);
}
