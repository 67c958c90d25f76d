// Xdot. In the first pass each work-group reduces some tiles to a partial result; in the second,
// one group combines those. A lone group has nothing to wait for, and writes the result.

#include "reduce/reduce.cl"
#include "common/vectors.cl"

#define TILE (WGS * PIECES * VW)

INLINE partial reduce_tile(const operands of, const long first) {
  number xs[PIECES][VW], ys[PIECES][VW];
  UNROLL
  for (int i = 0; i < PIECES; i++) {
    load_numbers(xs[i], of.x + first + i * (WGS * VW), VW);
    if (KIND == DOT) load_numbers(ys[i], of.y + first + i * (WGS * VW), VW);
  }
  partial total = reduce_piece(xs[0], ys[0], VW, VW, first, of.options);
  UNROLL
  for (int i = 1; i < PIECES; i++) {
    total = combine(total, reduce_piece(xs[i], ys[i], VW, VW, first + i * (WGS * VW), of.options));
  }
  return total;
}

// The same sums in the same order, so that a result's bits do not depend on alignment.
INLINE partial reduce_loose_tile(const operands of, const long first) {
  partial total = nothing();
  UNROLL_ON_GPU
  for (int i = 0; i < PIECES; i++) {
    const long at = first + i * (WGS * VW);
    if (at < of.n) total = combine(total, reduce_loose_piece(of, at, VW));
  }
  return total;
}

// The first work-item gets the group's total. Barriers are dear, so each step takes eight values.
INLINE partial reduce_group(partial total, local partial *shared) {
  const int item = get_local_id(0);
  shared[item] = total;
  for (int count = WGS; count > 1; count = CEIL_DIV(count, 8)) {
    const int kept = CEIL_DIV(count, 8);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < kept) {
      for (int i = item + kept; i < count; i += kept) total = combine(total, shared[i]);
      shared[item] = total;
    }
  }
  return total;
}

// `count` is that of the partial results to read, and zero in the first pass.
KERNEL(WGS)
reduce(REDUCE_ARGUMENTS, global partial *partials, const int count, const int is_aligned) {
  local partial shared[WGS];
  const operands of = OPERANDS;
  const int item = get_local_id(0);
  partial total = nothing();
  if (count > 0) {
    UNROLL_BY(4)
    for (int i = item; i < count; i += WGS) total = combine(total, partials[i]);
  } else {
    for (long tile = (long)get_group_id(0) * TILE; tile < n;
         tile += (long)get_num_groups(0) * TILE) {
      const long first = tile + item * VW;
      const bool is_whole = is_aligned && n - tile >= TILE;
      total = combine(total, is_whole ? reduce_tile(of, first) : reduce_loose_tile(of, first));
    }
  }
  total = reduce_group(total, shared);
  if (item > 0) return;
  if (get_num_groups(0) > 1) {
    partials[get_group_id(0)] = total;
  } else {
    finish(total, of, result, result_at);
  }
}
