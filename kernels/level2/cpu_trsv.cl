// TrsvCpu: solves a x = b by substitution on one core, STREAMS unknowns at a time. The right-hand
// sides turn into the unknowns in `values`.

#include "level2/cpu_lines.cl"
#include "level2/quotient.cl"

INLINE const global input *address_of(const lines *a, const int row, const int col) {
  return line_start(a, a->is_dotted ? row : col) + (a->is_dotted ? col : row) * a->step;
}

INLINE number element_at(const lines *a, const int row, const int col) {
  return conjugate_if(a->conjugate_dotted, widen(*address_of(a, row, col)));
}

INLINE number divide_by_diagonal(const lines *a, const int row, const number value) {
  if (a->diagonal == UNIT_DIAGONAL) return value;
  const number d = element_at(a, row, row);
  const number quick = quick_quotient(value, d, divide(from_real(1), d));
  return is_finite(quick) ? quick : divide(value, d);
}

// Finds `count` unknowns from `start` on. A row takes in the `depth` unknowns before it, or, if
// that is negative, just those that this finds.
OUTLINE void solve_rows(global number *restrict values, const lines *restrict a, const int start,
                        const int count, const int direction, const int depth) {
  const int reach = max(a->before, a->after);
  for (int i = 0, row = start; i < count; i++, row += direction) {
    number value = values[row];
    UNROLL_BY(1)
    for (int apart = min(depth >= 0 ? depth : i, reach); apart > 0; apart--) {
      const int col = row - direction * apart;
      value = multiply_add(-element_at(a, row, col), values[col], value);
    }
    values[row] = divide_by_diagonal(a, row, value);
  }
}

// As solve_rows(), for a bundle with a full triangle where its lines meet their own places.
INLINE void solve_corner(global number *values, const lines *a, const int start,
                         const int direction) {
  number found[STREAMS];
  FOR_EACH_STREAM(STREAMS) {
    const int row = start + s * direction;
    found[s] = values[row];
    UNROLL
    for (int j = 0; j < s; j++)
      found[s] = multiply_add(-element_at(a, row, start + j * direction), found[j], found[s]);
    values[row] = found[s] = divide_by_diagonal(a, row, found[s]);
  }
}

// Rows gather the unknowns that were found before them. Columns pass theirs on to those to come.
OUTLINE void substitute(global number *values, const lines *restrict a, const bool is_backward) {
  const int n = a->count;
  const bool lies_after = is_backward == a->is_dotted;
  const int direction = is_backward ? -1 : 1;
  bundle them = bundle_of(a, values, values);
  // Lines that do not fill a bundle go one element at a time, so they are the shortest.
  const int odd = n % STREAMS, first_count = a->is_dotted && odd > 0 ? odd : min(n, STREAMS);
  for (int done = 0, count = first_count; done < n; done += count, count = min(STREAMS, n - done)) {
    const int first = is_backward ? n - done - count : done,
              start = is_backward ? n - 1 - done : done;
    const int from = lies_after ? first + count : 0, to = lies_after ? n : first;
    if (a->is_dotted) {
      sweep(&them, a, first, count, from, to);
      FOR_EACH_STREAM(STREAMS) {
        if (s < count) values[first + s] -= them.dots[s];
      }
    }
    if (count == STREAMS && max(a->before, a->after) >= STREAMS - 1) {
      solve_corner(values, a, start, direction);
    } else {
      solve_rows(values, a, start, count, direction, -1);
    }
    if (a->is_added) {
      FOR_EACH_STREAM(STREAMS) them.factors[s] = s < count ? -values[first + s] : 0;
      sweep(&them, a, first, count, from, to);
    }
  }
}

// For a band whose diagonals lie along memory. A vector of rows takes the far diagonals together.
OUTLINE void substitute_by_diagonals(global number *values, const lines *restrict a,
                                     const bool is_backward) {
  const int n = a->count, reach = max(a->before, a->after), direction = is_backward ? -1 : 1;
  const int origin = is_backward ? n - 1 : 0;
  int done = min(n, reach);
  solve_rows(values, a, origin, done, direction, -1);
  for (; reach >= LANES && done + LANES <= n; done += LANES) {
    const int first = is_backward ? n - done - LANES : done;
    vector parts[PARTS] = {0};
    for (int apart = reach; apart >= LANES; apart--) {
      const int col = first - direction * apart;
      const global input *elements = address_of(a, first, col);
      PREFETCH_FAR(elements + 2 * direction * LANES);
      add_products(parts, load_numbers(values + col), load_vector(elements));
    }
    store_numbers(values + first,
                  load_numbers(values + first) - join_parts(parts, false, a->conjugate_dotted));
    solve_rows(values, a, origin + done * direction, LANES, direction, LANES - 1);
  }
  solve_rows(values, a, origin + done * direction, n - done, direction, reach);
}

KERNEL(1)
trsv(LINES_ARGUMENTS, COLUMN_ARGUMENTS(b), global output *x, const layout x_at,
     global number *values, const int is_backward, const int by_diagonals) {
  const lines a = GIVEN_LINES;
  const column b = GIVEN_COLUMN(b);
  read_column(values, &b, 0, a.count);
  if (by_diagonals) {
    substitute_by_diagonals(values, &a, is_backward);
  } else {
    substitute(values, &a, is_backward);
  }
  UNROLL_BY(1) for (int i = 0; i < a.count; i++) x[position(x_at, 0, i, 0)] = narrow(values[i]);
}
