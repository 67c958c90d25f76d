// Work on whole rows that no panel holds.

#include "factor/common.cl"

// Makes AT_ONCE swaps in some columns. All reads come first, so that their latencies overlap.
INLINE void permute(const stored x, const int *rows, const long first, const long end) {
  int sources[2 * AT_ONCE];
  UNROLL
  for (int i = 0; i < 2 * AT_ONCE; i++) {
    sources[i] = AT_ONCE == 1 ? rows[1 - i] : rows[i];
    UNROLL
    for (int k = AT_ONCE - 1; k >= 0 && AT_ONCE > 1; k--) {
      sources[i] = swapped(sources[i], rows[2 * k], rows[2 * k + 1]);
    }
  }
  for (long j = first; j < end; j++) {
    number held[2 * AT_ONCE];
    UNROLL
    for (int i = 0; i < 2 * AT_ONCE; i++) held[i] = STORED_AT(x, sources[i], j);
    UNROLL
    for (int i = 0; i < 2 * AT_ONCE; i++) STORED_AT(x, rows[i], j) = held[i];
  }
}

// A work-item takes `span` columns of one matrix. `swaps` is the first pivot and their count, and
// `skipped` some columns'.
KERNEL(GROUP_SIZE)
swap_rows(const long rows, const long cols, const long batch, global number *x, const layout x_at,
          const global int *pivots, const layout pivots_at, const int2 swaps, const int2 skipped,
          const int is_backward, const int span) {
  const long spans = CEIL_DIV(cols, span), index = get_global_id(0) / spans;
  const long first = (get_global_id(0) - index * spans) * span, end = min(cols, first + span);
  for (int done = 0; done < swaps.y && index < batch; done += AT_ONCE) {
    int pairs[2 * AT_ONCE];
    UNROLL
    for (int k = 0; k < AT_ONCE; k++) {
      const int turn = min(done + k, swaps.y - 1);
      const int i = swaps.x + (is_backward ? swaps.y - 1 - turn : turn);
      const int other = pivots[position(pivots_at, index, i, 0)];
      pairs[2 * k] = i;
      pairs[2 * k + 1] = turn == done + k && other >= 0 && other < rows ? other : i;
    }
    permute(member(x, x_at, index), pairs, first, min(end, (long)skipped.x));
    permute(member(x, x_at, index), pairs, max(first, (long)skipped.x + skipped.y), end);
  }
}

// x = a^-1 x, for a small lower triangle. `options` are its conjugation and its unit diagonal. A
// work-item takes one column of one matrix.
KERNEL(GROUP_SIZE)
substitute(const long rows, const long cols, const long batch, global number *x, const layout x_at,
           const global number *a, const layout a_at, const int2 options) {
  const long index = get_global_id(0) / cols;
  if (index >= batch) return;
  x += position(x_at, index, 0, get_global_id(0) - index * cols);
  for (int i = 0; i < rows; i++) {
    const global number *row = a + position(a_at, index, i, 0);
    number sum = x[i * x_at.row_stride];
    for (int c = 0; c < i; c++) {
      const number factor = conjugate_if(options.x, row[c * a_at.col_stride]);
      sum = multiply_add(-factor, x[c * x_at.row_stride], sum);
    }
    if (!options.y) sum = divide(sum, conjugate_if(options.x, row[i * a_at.col_stride]));
    x[i * x_at.row_stride] = sum;
  }
}

// The same, but a column has a team, with a work-item for each unknown.
KERNEL(GROUP_SIZE)
substitute_in_teams(const long rows, const long cols, const long batch, global number *x,
                    const layout x_at, const global number *a, const layout a_at,
                    const int2 options, const int team_size) {
  local number solved[GROUP_SIZE];
  const int i = ITEM % team_size;
  const long team = get_global_id(0) / team_size, index = team / cols;
  const int reach = index < batch && i < rows ? i + 1 : 0;  // the elements of a that it needs
  x += position(x_at, index, i, team - index * cols);
  a += position(a_at, index, i, 0);
  number sum = reach ? *x : 0;
  int first = 0;
  do {
    number factors[AT_ONCE];
    UNROLL_ON_GPU
    for (int k = 0; k < AT_ONCE; k++) {
      factors[k] = first + k < reach ? a[(first + k) * a_at.col_stride] : 0;
    }
    UNROLL_ON_GPU
    for (int k = 0; k < AT_ONCE; k++) {
      const number factor = conjugate_if(options.x, factors[k]);
      if (first + k == i) solved[ITEM] = sum = options.y ? sum : divide(sum, factor);
      GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
      if (first + k < i) sum = multiply_add(-factor, solved[ITEM - i + first + k], sum);
    }
  } while ((first += AT_ONCE) < rows);
  if (reach) *x = sum;
}
