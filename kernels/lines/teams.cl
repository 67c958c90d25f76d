// Results of a structured matrix times a vector, each summed by a team of work-items.
//
// A work-group of GROUP_SIZE makes GROUP_SIZE / lanes results. Its work-items fall into teams in
// whichever way lets neighbours read neighbouring memory. Each has IN_FLIGHT reads under way.
// With HAS_LONG_SUMS it sums in slices, so that rounding errors do not pile up.

#include "lines/lines.cl"

#define SLICE 2048

typedef struct {
  int first, end;  // of the results; the work-group starts at the first
  int from, to;    // the elements of x that count
  int lanes;
  bool runs_diagonally;
} task;

// Sums the terms start, start + lanes, ... that lie from `low` up to `high`.
INLINE number sum_terms(const lines *a, const column *x, const bool is_dot, const int result,
                        const int start, const int low, const int high, const int lanes) {
  const bool conjugate = is_dot ? a->conjugate_dotted : a->conjugate_added;
  number sum = 0, earlier_slices = 0;
  for (int next = start, step = 1; next < high; next += IN_FLIGHT * lanes, step++) {
    input elements[IN_FLIGHT], factors[IN_FLIGHT];
    UNROLL_ON_GPU
    for (int i = 0; i < IN_FLIGHT; i++) {
      const int term = next + i * lanes;
      const global input *element =
          line_start(a, is_dot ? result : term) + (is_dot ? term : result) * a->step;
      elements[i] = factors[i] = 0;
      if (term >= low && term < high)
        elements[i] = *element, factors[i] = x->start[term * x->stride];
    }
    UNROLL_ON_GPU
    for (int i = 0; i < IN_FLIGHT; i++) {
      sum = multiply_add(conjugate_if(conjugate, widen(elements[i])),
                         conjugate_if(x->conjugate, widen(factors[i])), sum);
    }
    if (HAS_LONG_SUMS && step % (SLICE / IN_FLIGHT) == 0) earlier_slices += sum, sum = 0;
  }
  return HAS_LONG_SUMS ? earlier_slices + sum : sum;
}

INLINE number dot_share(const lines *a, const column *x, const task *work, const int index,
                        const int lane) {
  const int line = work->first + index;
  if (!a->is_dotted || line >= work->end) return 0;
  const int low = max(work->from, first_place(a, line)), high = min(work->to, end_place(a, line));
  return sum_terms(a, x, true, line, low + lane, low, high, work->lanes);
}

// All teams walk the same line at once, or else the same diagonal.
INLINE number added_share(const lines *a, const column *x, const task *work, const int index,
                          const int lane) {
  const int place = work->first + index;
  if (!a->is_added || place >= work->end) return 0;
  const int low = max(work->from, place - a->after), high = min(work->to, place + a->before + 1);
  const int start = work->runs_diagonally ? low : max(work->from, work->first - a->after);
  return sum_terms(a, x, false, place, start + lane, low, high, work->lanes);
}

// Work-item i gets result `first` + i, if the group makes so many. `shares` has room for the group.
INLINE number team_sum(const lines *a, const column *x, const task *work, local number *shares) {
  const int item = get_local_id(0), lanes = work->lanes, results = GROUP_SIZE / lanes;
  const int index = work->runs_diagonally ? item % results : item / lanes;
  const int lane = work->runs_diagonally ? item / results : item % lanes;
  const number dotted = dot_share(a, x, work, index, lane);
  number sum = added_share(a, x, work, item % results, item / results);
#if HAS_TEAMS
  shares[lane * results + index] = dotted;
  barrier(CLK_LOCAL_MEM_FENCE);
  shares[item] += sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int other = 0; item < results && other < lanes; other++)
    sum += shares[other * results + item];
  return sum;
#else
  return sum + dotted;
#endif
}
