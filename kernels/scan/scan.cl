// A work-item folds one segment of a column. The first pass gives the segments' totals. By the
// final one those are running totals, and it writes each element's.

#include "reduce/fold.cl"

// The elements are the caller's, or else the totals of the level below.
INLINE partial load(const global input *x, const long at, const bool of_totals) {
  return of_totals ? ((const global partial *)x)[at] : as_partial(widen(x[at]));
}

INLINE void store(global input *x, const long at, const bool of_totals, const partial total) {
  if (of_totals) {
    ((global partial *)x)[at] = total;
  } else {
    x[at] = narrow(value_of(total));
  }
}

KERNEL(GROUP_SIZE)
scan(const long batch, const long rows, const long cols, global input *x, const long offset,
     global partial *totals, const int of_totals, const int is_final) {
  const long item = get_global_id(0), segments = CEIL_DIV(rows, SEGMENT);
  const long matrix = item / cols / segments, first = item / cols % segments * SEGMENT;
  if (matrix >= batch) return;
  long at = offset + (matrix * rows + first) * cols + item % cols;
  const partial before = is_final && first > 0 ? totals[item - cols] : nothing();
  partial total = nothing();
  for (int i = 0; i < min(rows - first, (long)SEGMENT); i++, at += cols) {
    const partial next = load(x, at, of_totals);
    total = i > 0 ? combine(total, next) : next;
    if (is_final) store(x, at, of_totals, first > 0 ? combine(before, total) : total);
  }
  if (!is_final) totals[item] = total;
}
