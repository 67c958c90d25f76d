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
#define DEPTH 128L  // the same for the terms of results that are taken side by side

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

#if SIMD
INLINE vector load_y(const line of, const long at) {
  return REPEATS_Y(of) ? repeated(widen(*of.y)) : ARITY == 2 ? load_streaming(of.y + at) : 0;
}
#endif

#if SIMD && !(METHOD == INNER && COMPLEX)
INLINE vector evaluate_vectors(const line of, const vector a, const long at) {
  const vector x = conjugate_vector_if(IS_CONJUGATED(of, X), load_streaming(of.x + at));
  const vector y = conjugate_vector_if(IS_CONJUGATED(of, Y), load_y(of, at));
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
    const vector x = load_streaming(of.x + first + i), y = load_y(of, first + i);
    straight[chain] = MULTIPLY_ADD(x, y, straight[chain]);
    crossed[chain] = MULTIPLY_ADD(x, times_i(y), crossed[chain]);
  }
  // These are the sums of (Re x Re y, Im x Im y) and of (-Re x Im y, Im x Re y).
  const number a = add_lanes(straight), b = add_lanes(crossed);
  const real sign_x = IS_CONJUGATED(of, X) ? -1 : 1, sign_y = IS_CONJUGATED(of, Y) ? -1 : 1;
  return (number)(a.x - sign_x * sign_y * a.y, sign_x * b.y - sign_y * b.x);
}

#elif CARRIES_EXPONENT

// Plain products serve unless one of them leaves the range.
INLINE partial reduce_block(const line of, const long first, const int count) {
  const vector one = repeated(IDENTITY);
  vector totals[CHAINS] = {one, one, one, one}, least = 1, sum = 0;
  FOR_VECTORS(i, chain, count) {
    totals[chain] = evaluate_vectors(of, totals[chain], first + i);
    const vector sizes = add_parts(fabs(totals[chain]));
    least = MIN(sizes, least), sum += sizes;  // a maximum would miss a NaN
  }
  partial total = nothing();
  if (!all(IS_IN_RANGE(least) && IS_IN_RANGE(sum))) {
    for (int i = 0; i < count; i += 4) total = combine(total, reduce_loose_piece(of, first + i, 4));
    return total;
  }
  for (int i = 0; i < LANES; i++) {
    partial lane = nothing();
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++) {
      lane = combine(lane, as_partial((lanes){totals[chain]}.at[i]));
    }
    total = combine(total, lane);
  }
  return total;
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
  const bool is_dense =
      SIMD && of.x_stride == 1 && (ARITY == 1 || of.y_stride == 1 || REPEATS_Y(of));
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

#if ACROSS
// Takes four terms of each of `count` neighbouring results, which lie `apart`. The compiler makes
// vectors of this where they are adjacent.
INLINE void reduce_four(const line of, const distances apart, const long first, const int inside,
                        partial *totals, const int count) {
  for (int j = 0; j < count; j++) {
    number x[4], y[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
      const long at = first + min(i, inside - 1);
      x[i] = widen(of.x[at * of.x_stride + j * apart.x]);
      y[i] = ARITY == 2 ? widen(of.y[at * of.y_stride + j * apart.y]) : 0;
    }
    totals[j] = combine(totals[j], reduce_piece(of, x, y, 4, inside, first));
  }
}

// From an element of their lines to the end.
OUTLINE void reduce_across(const line of, const distances apart, long first, partial *totals,
                           const int count) {
  const distances adjacent = {1, 1};
  for (partial some[ACROSS]; first < of.n;) {
    for (int j = 0; j < count; j++) some[j] = nothing();
    for (const long end = min(of.n, first + DEPTH); first < end; first += 4) {
      if (end - first >= 4 && apart.x == 1 && (ARITY == 1 || apart.y == 1)) {
        reduce_four(of, adjacent, first, 4, some, count);
      } else {
        reduce_four(of, apart, first, min(end - first, 4L), some, count);
      }
    }
    for (int j = 0; j < count; j++) totals[j] = combine(totals[j], some[j]);
  }
}
#endif

// A task is a run of one result, or if ACROSS is not zero, of up to so many that are neighbours.
KERNEL(1)
reduce(REDUCE_ARGUMENTS, global uint *counter) {
#if ACROSS
  const long row = kept.at[0].size, strips = CEIL_DIV(row, ACROSS);
  const distances apart = kept.at[0].strides;
#else
  const long row = 1, strips = 1;
  const distances apart = {0};
#endif
  const long terms = n * SIZE_OF(reduced), unit = clamp(n, 1L, ACROSS ? DEPTH : (long)BLOCK);
  const span tasks =
      cut(SIZE_OF(kept) / row * strips * parts, 1, get_num_groups(0), get_group_id(0));
  for (long task = tasks.first; task < tasks.first + tasks.count; task++) {
    const long strip = parts == 1 ? task : task / parts, part = task - strip * parts;
    const span results = cut(row, 1, strips, strip % strips);
    const long first_result = strip / strips * row + results.first;
    const distances start = LOCATE(offsets, kept, first_result);
    const span run = parts == 1 ? (span){0, terms} : cut(terms, unit, parts, part);
    const long end = run.first + run.count;
    partial totals[MAX(ACROSS, 1)];
    for (int j = 0; j < results.count; j++) totals[j] = nothing();
    for (long index = run.first ? run.first / n : 0; index * n < end; index++) {
      line of = LINE_AT(LOCATE(start, reduced, index));
      of.n = min(n, end - index * n);
      const long first = max(run.first - index * n, 0L);
#if ACROSS
      reduce_across(of, apart, first, totals, results.count);
#else
      totals[0] = combine(totals[0], reduce_rest(of, first));
#endif
    }
    for (int j = 0; j < results.count; j++) {
      if (parts > 1) {
        partials[(first_result + j) * parts + part] = totals[j];
      } else {
        finish(LINE_AT(advanced(start, j, apart)), totals[j], terms);
      }
    }
  }
  if (parts == 1 || !finishes_last(counter)) return;
  for (long i = 0; i < SIZE_OF(kept); i++) {
    const partial total = combine_all(partials + i * parts, parts);
    finish(LINE_AT(LOCATE(offsets, kept, i)), total, terms);
  }
}
