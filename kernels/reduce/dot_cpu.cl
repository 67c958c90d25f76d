// DotCpu. A work-item reduces long runs, a block at a time. Where a result has several runs, the
// last work-item to finish combines their partial results, in order.

#include "common/cpu_tickets.cl"
#include "reduce/reduce.cl"
// After the above, which needs the functions on numbers:
#include "map/functions_cpu.cl"

#define CHAINS 4  // of sums that do not wait for each other
#define STRIDE (CHAINS * LANES)
// Stays in the first cache for a second look, and keeps each sum's chain of roundings short.
#define BLOCK 2048

#define FOR_VECTORS(i, chain, count)                           \
  for (int start = 0; start < (count); start += STRIDE) UNROLL \
  for (int chain = 0, i = start; chain < CHAINS; chain++, i += LANES)

// Adds them, unless the row combines in another way.
INLINE number add_lanes(const vector chains[CHAINS]) {
  const lanes a = {chains[0]}, b = {chains[1]}, c = {chains[2]}, d = {chains[3]};
  lanes sums;
  UNROLL
  for (int i = 0; i < LANES; i++) {
    sums.at[i] =
        combine_numbers(combine_numbers(a.at[i], b.at[i]), combine_numbers(c.at[i], d.at[i]));
  }
  UNROLL
  for (int step = LANES / 2; step > 0; step /= 2) {
    UNROLL
    for (int i = 0; i < step; i++) sums.at[i] = combine_numbers(sums.at[i], sums.at[i + step]);
  }
  return sums.at[0];
}

#if SIMD && !(METHOD == INNER && COMPLEX)
INLINE vector evaluate_vectors(const line of, const vector a, const long at) {
  const vector x = conjugate_vector_if(IS_CONJUGATED(of, X), load_streaming(of.x + at));
  const vector y =
      ARITY == 2 ? conjugate_vector_if(IS_CONJUGATED(of, Y), load_streaming(of.y + at)) : 0;
  return STEP;
}
#endif

// Each reduces `count` adjacent elements, a multiple of STRIDE.
#if !SIMD
#define reduce_block(of, first, count) nothing()

#elif METHOD == INNER && COMPLEX

INLINE partial reduce_block(const line of, const long first, const int count) {
  vector straight[CHAINS] = {0}, crossed[CHAINS] = {0};
  FOR_VECTORS(i, chain, count) {
    const vector x = load_streaming(of.x + first + i), y = load_streaming(of.y + first + i);
    straight[chain] = MULTIPLY_ADD(x, y, straight[chain]);
    crossed[chain] = MULTIPLY_ADD(x, times_i(y), crossed[chain]);
  }
  // These are the sums of (Re x Re y, Im x Im y) and of (-Re x Im y, Im x Re y).
  const number a = add_lanes(straight), b = add_lanes(crossed);
  const real sign_x = IS_CONJUGATED(of, X) ? -1 : 1, sign_y = IS_CONJUGATED(of, Y) ? -1 : 1;
  return (number)(a.x - sign_x * sign_y * a.y, sign_x * b.y - sign_y * b.x);
}

#elif METHOD == FOLD || METHOD == INNER

INLINE partial reduce_block(const line of, const long first, const int count) {
  const vector start = repeated(nothing());
  vector totals[CHAINS] = {start, start, start, start};
  FOR_VECTORS(i, chain, count) totals[chain] = evaluate_vectors(of, totals[chain], first + i);
  return add_lanes(totals);
}

#elif METHOD == NORM

INLINE real add_block_squares(const line of, const long first, const int count, const real factor) {
  vector sums[CHAINS] = {0};
  FOR_VECTORS(i, chain, count) {
    const vector x = factor * evaluate_vectors(of, 0, first + i);
    sums[chain] = MULTIPLY_ADD(x, x, sums[chain]);
  }
  const number sum = add_lanes(sums);
  return part_of(sum, 0) + (COMPLEX ? part_of(sum, 1) : 0);
}

INLINE partial reduce_block(const line of, const long first, const int count) {
  const real squares = add_block_squares(of, first, count, 1), factor = factor_for(squares);
  return from_squares(factor == 1 ? squares : add_block_squares(of, first, count, factor), factor);
}

#else

// MAX is one instruction where fmax() is several, so NaNs are looked for apart.
INLINE partial reduce_block(const line of, const long first, const int count) {
  vector tops[CHAINS] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  vector sizes[CHAINS] = {0};  // their sum is NaN only if a key is
  FOR_VECTORS(i, chain, count) {
    const vector keys = evaluate_vectors(of, 0, first + i);
    tops[chain] = MAX(keys, tops[chain]);
    sizes[chain] += fabs(keys);
  }
  lanes top = {tops[0]};
  UNROLL
  for (int chain = 1; chain < CHAINS; chain++) top.all = MAX(tops[chain], top.all);
  real best = -INFINITY;
  for (int i = 0; i < LANES; i++) best = MAX(part_of(top.at[i], 0), best);
  return (partial)(rank_of(isnan(part_of(add_lanes(sizes), 0)) ? NAN : best), first);
}

#endif

// From an element of a line to its end.
OUTLINE partial reduce_rest(const line of, long first) {
  const bool is_dense = SIMD && of.x_stride == 1 && (ARITY == 1 || of.y_stride == 1);
  partial total = nothing();
  for (; first < of.n; first += BLOCK) {
    const int count = min(of.n - first, (long)BLOCK);
    const int dense = is_dense ? count - count % STRIDE : 0;
    partial block = dense > 0 ? reduce_block(of, first, dense) : nothing();
    PRAGMA(clang loop vectorize(disable))  // Intel's vectoriser crashes on this loop
    for (int i = dense; i < count; i += 4) {
      block = combine(block, reduce_loose_piece(of, first + i, 4));
    }
    total = combine(total, block);
  }
  return total;
}

// In two levels, as long sums lose digits.
INLINE partial combine_all(const global partial *partials, const int count) {
  partial total = nothing();
  for (int first = 0; first < count; first += BLOCK / 4) {
    partial some = nothing();
    for (int i = first; i < min(count, first + BLOCK / 4); i++) some = combine(some, partials[i]);
    total = combine(total, some);
  }
  return total;
}

KERNEL(1)
reduce(REDUCE_ARGUMENTS, global uint *counter) {
  const long terms = n * SIZE_OF(reduced);
  const span tasks = cut(SIZE_OF(kept) * parts, 1, get_num_groups(0), get_group_id(0));
  for (long task = tasks.first; task < tasks.first + tasks.count; task++) {
    const distances start = LOCATE(offsets, kept, task / parts);
    const span run = cut(terms, n < BLOCK ? max(n, 1L) : BLOCK, parts, task % parts);
    const long end = run.first + run.count;
    partial total = nothing();
    for (long index = run.first / max(n, 1L); index * n < end; index++) {
      line of = LINE_AT(LOCATE(start, reduced, index));
      of.n = min(n, end - index * n);
      total = combine(total, reduce_rest(of, max(run.first - index * n, 0L)));
    }
    if (parts > 1) {
      partials[task] = total;
    } else {
      finish(LINE_AT(start), total, terms);
    }
  }
  if (parts == 1 || !finishes_last(counter)) return;
  for (long i = 0; i < SIZE_OF(kept); i++) {
    const partial total = combine_all(partials + i * parts, parts);
    finish(LINE_AT(LOCATE(offsets, kept, i)), total, terms);
  }
}
