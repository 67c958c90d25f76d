// Substitution in a band whose rows or columns lie along memory, which is read as one stream.
//
// Each unknown waits for the last one's division. The NEAR diagonals next to the main one stay in
// registers, so that the vectors of the far ones have that many divisions' time to finish.

#include "trsv/cpu_band_order.cl"

#define NEAR 2

// A line's far elements. Every vector of them stays between the piece's top and bottom.
typedef struct {
  const global input *start;  // where place 0 would be
  int first, end;
} far_line;

INLINE far_line far_line_of(const band *a, const course *way, const global input *diagonal,
                            const int place, const bool lies_after) {
  const far_line after = {diagonal - place, place + NEAR + 1,
                          min(a->bottom, place + way->reach + 1)};
  const far_line before = {diagonal - place, max(a->top, place - way->reach), place - NEAR};
  return lies_after ? after : before;
}

// The vectors end at the nearest far element, since a load that took in a later unknown would wait
// for it. So only the outermost is masked.
INLINE number dot_far(const band *a, const far_line line, const global number *found,
                      const bool is_backward) {
  if (line.first >= line.end) return 0;
  const int whole = (line.end - line.first - 1) & -LANES;
  const int first = is_backward ? line.first + whole : line.first;
  const int end = is_backward ? line.end : line.end - whole;
  const int outer = is_backward ? min(first, a->bottom - LANES) : max(end - LANES, a->top);
  vector even[PARTS] = {0}, odd[PARTS] = {0};
  add_products(odd, load_numbers(found + outer), load_vector(line.start + outer));
  FOR_EACH_STREAM(PARTS) odd[s] = lanes_within(first, end, -outer) ? odd[s] : 0;

  const long step = is_backward ? -LANES : LANES;
  long at = is_backward ? first - LANES : end;
  UNROLL_BY(1)
  for (int pairs = whole / (2 * LANES); pairs > 0; pairs--, at += 2 * step) {
    add_products(even, load_numbers(found + at), load_vector(line.start + at));
    add_products(odd, load_numbers(found + at + step), load_vector(line.start + at + step));
  }
  if (whole & LANES) add_products(even, load_numbers(found + at), load_vector(line.start + at));
  return add_lanes(join_parts(even, false, a->conjugate) + join_parts(odd, false, a->conjugate));
}

// Each row gathers the unknowns that were found before it.
INLINE void solve_by_rows(const band a, const course way, global number *restrict found,
                          const global number *restrict sums, const bool is_backward) {
  int row = is_backward ? a.bottom - 1 : a.top;
  const global input *diagonal = address_in(&a, row, row);
  number last[NEAR] = {0};
  UNROLL_BY(1)
  for (int done = 0; done < a.bottom - a.top; done++) {
    const far_line line = far_line_of(&a, &way, diagonal, row, is_backward);
    number rest = found[row] - sums[row] - dot_far(&a, line, found, is_backward);
    UNROLL
    for (int s = NEAR - 1; s >= 0; s--) {
      if (s < done) rest = multiply_add(-element_of_row(&way, diagonal, s + 1), last[s], rest);
      if (s > 0) last[s] = last[s - 1];
    }
    found[row] = last[0] = unknown_of(&way, diagonal, rest);
    row += is_backward ? -1 : 1, diagonal += way.along;
  }
}

INLINE vector with_multiple(const band *a, const vector sums, const number factor,
                            const global input *elements) {
  vector parts[PARTS] = {conjugate_vector_if(a->conjugate, sums)};
  add_multiple(parts, factor, load_vector(elements));
  return join_parts(parts, false, a->conjugate);
}

// Adds to the sums of the vector at `at` that lie from `first` up to `end`.
INLINE void add_some(const band *a, const far_line line, const int at, const int first,
                     const int end, const number factor, global number *sums) {
  const vector old = load_numbers(sums + at),
               added = with_multiple(a, old, factor, line.start + at);
  store_numbers(sums + at, lanes_within(first, end, -at) ? added : old);
}

// The vectors of sums keep their places from one column to the next, since a load of parts of two
// stores would stall. So both ends are masked.
INLINE void add_far(const band *a, const far_line line, const number factor, global number *sums,
                    const bool is_backward) {
  if (line.first >= line.end) return;
  const int head = line.first & -LANES, tail = (line.end - 1) & -LANES;
  const int last = min(tail, a->bottom - LANES), last_first = max(line.first, tail);
  if (is_backward) add_some(a, line, last, last_first, line.end, factor, sums);
  if (!is_backward && head < tail) add_some(a, line, head, line.first, line.end, factor, sums);
  UNROLL_BY(1)
  for (long i = LANES; i < tail - head; i += LANES) {
    const long at = is_backward ? tail - i : head + i;
    store_numbers(sums + at, with_multiple(a, load_numbers(sums + at), factor, line.start + at));
  }
  if (is_backward && head < tail) add_some(a, line, head, line.first, line.end, factor, sums);
  if (!is_backward) add_some(a, line, last, last_first, line.end, factor, sums);
}

// Each column passes its unknown on to the rows to come. `rests` are those of the next rows.
INLINE void solve_by_columns(const band a, const course way, global number *restrict found,
                             global number *restrict sums, const bool is_backward) {
  const int direction = is_backward ? -1 : 1;
  int col = is_backward ? a.bottom - 1 : a.top;
  const global input *diagonal = address_in(&a, col, col);
  number rests[NEAR + 1] = {0};
  FOR_EACH_STREAM(NEAR) rests[s] = found[col + s * direction] - sums[col + s * direction];
  UNROLL_BY(1)
  for (int left = a.bottom - a.top; left > 0; left--) {
    const number unknown = found[col] = unknown_of(&way, diagonal, rests[0]);
    if (left > NEAR) rests[NEAR] = found[col + NEAR * direction] - sums[col + NEAR * direction];
    FOR_EACH_STREAM(NEAR) {
      if (s + 1 >= left) break;
      const number element = conjugate_if(way.conjugate, widen(diagonal[(s + 1) * direction]));
      rests[s] = multiply_add(-element, unknown, rests[s + 1]);
    }
    add_far(&a, far_line_of(&a, &way, diagonal, col, !is_backward), unknown, sums, is_backward);
    col += direction, diagonal += way.along;
  }
}

INLINE bool suits_lines(const band *a, const course *way) {
  return runs_in_lines(a) && way->reach >= BLOCK && a->bottom - a->top >= MAX(LANES, NEAR);
}

// Each way has a loop of its own, in which the direction is a constant.
OUTLINE void solve_by_lines(const band *restrict a, const course *restrict way,
                            global number *restrict found, global number *restrict sums) {
  const bool by_rows = a->col_stride == 1, is_backward = way->direction < 0;
  if (by_rows && is_backward) solve_by_rows(*a, *way, found, sums, true);
  if (by_rows && !is_backward) solve_by_rows(*a, *way, found, sums, false);
  if (!by_rows && is_backward) solve_by_columns(*a, *way, found, sums, true);
  if (!by_rows && !is_backward) solve_by_columns(*a, *way, found, sums, false);
}
