// DotCpu. Each work-item reduces one long run, a block at a time. The last to finish combines their
// partial results, in order.

#include "common/cpu_tickets.cl"
#include "common/cpu_vectors.cl"
#include "reduce/reduce.cl"

#define CHAINS 4  // of sums that do not wait for each other
#define STEP (CHAINS * LANES)
// Stays in the first cache for a second look, and keeps each sum's chain of roundings short.
#define BLOCK 2048

#define FOR_VECTORS(i, chain, count)                         \
  for (int start = 0; start < (count); start += STEP) UNROLL \
  for (int chain = 0, i = start; chain < CHAINS; chain++, i += LANES)

typedef union {
  vector all;
  number at[LANES];
} lanes;

INLINE number add_lanes(const vector chains[CHAINS]) {
  lanes sums = {(chains[0] + chains[1]) + (chains[2] + chains[3])};
  UNROLL
  for (int step = LANES / 2; step > 0; step /= 2) {
    UNROLL
    for (int i = 0; i < step; i++) sums.at[i] += sums.at[i + step];
  }
  return sums.at[0];
}

// Each reduces `count` adjacent elements, a multiple of STEP.
#if KIND == DOT

INLINE partial reduce_block(const operands of, const long first, const int count) {
  vector straight[CHAINS] = {0}, crossed[CHAINS] = {0};
  FOR_VECTORS(i, chain, count) {
    const vector x = load_streaming(of.x + first + i), y = load_streaming(of.y + first + i);
    straight[chain] = MULTIPLY_ADD(x, y, straight[chain]);
#if COMPLEX
    crossed[chain] = MULTIPLY_ADD(x, times_i(y), crossed[chain]);
#endif
  }
#if COMPLEX
  // These are the sums of (Re x Re y, Im x Im y) and of (-Re x Im y, Im x Re y).
  const number a = add_lanes(straight), b = add_lanes(crossed);
  const real sign_x = of.options & CONJUGATE_X ? -1 : 1, sign_y = of.options & CONJUGATE_Y ? -1 : 1;
  return (number)(a.x - sign_x * sign_y * a.y, sign_x * b.y - sign_y * b.x);
#else
  return add_lanes(straight);
#endif
}

#elif KIND == SUM

INLINE partial reduce_block(const operands of, const long first, const int count) {
  vector sums[CHAINS] = {0};
  FOR_VECTORS(i, chain, count) {
    const vector x = load_streaming(of.x + first + i);
    sums[chain] += of.options & ABSOLUTE ? fabs(x) : x;
  }
  const number sum = add_lanes(sums);
  return of.options & ABSOLUTE ? sum : conjugate_if(of.options & CONJUGATE_X, sum);
}

#elif KIND == NORM

INLINE real add_block_squares(const global input *from, const int count, const real factor) {
  vector sums[CHAINS] = {0};
  FOR_VECTORS(i, chain, count) {
    const vector x = factor * load_streaming(from + i);
    sums[chain] = MULTIPLY_ADD(x, x, sums[chain]);
  }
  const number sum = add_lanes(sums);
  return ADD_PARTS(sum);
}

INLINE partial reduce_block(const operands of, const long first, const int count) {
  const real squares = add_block_squares(of.x + first, count, 1), factor = factor_for(squares);
  return from_squares(factor == 1 ? squares : add_block_squares(of.x + first, count, factor),
                      factor);
}

#else

// Both parts of a complex number get its key.
INLINE vector keys_of(const vector x, const int options) {
  vector keys = options & ABSOLUTE ? fabs(x) : x;
#if COMPLEX
  if (options & ABSOLUTE) {
    keys += swap_parts(keys);
  } else {
    keys.odd = keys.even;
  }
#endif
  return keys * (real)(options & LEAST ? -1 : 1);
}

// MAX is one instruction where fmax() is several, so NaNs are looked for apart.
INLINE partial reduce_block(const operands of, const long first, const int count) {
  vector tops[CHAINS] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  vector sizes[CHAINS] = {0};  // their sum is NaN only if a key is
  FOR_VECTORS(i, chain, count) {
    const vector keys = keys_of(load_streaming(of.x + first + i), of.options);
    tops[chain] = MAX(keys, tops[chain]);
    sizes[chain] += fabs(keys);
  }
  lanes top = {tops[0]};
  UNROLL
  for (int chain = 1; chain < CHAINS; chain++) top.all = MAX(tops[chain], top.all);
  real best = -INFINITY;
  for (int i = 0; i < LANES; i++) best = MAX(REAL_PART(top.at[i]), best);
  return (partial)(rank_of(isnan(REAL_PART(add_lanes(sizes))) ? NAN : best), first);
}

#endif

OUTLINE partial reduce_run(const operands of, const span run) {
  const bool is_dense = of.x_stride == 1 && of.y_stride == 1;
  const long end = run.first + run.count;
  partial total = nothing();
  for (long first = run.first; first < end; first += BLOCK) {
    const int count = min(end - first, (long)BLOCK);
    const int dense = is_dense ? count - count % STEP : 0;
    partial block = dense > 0 ? reduce_block(of, first, dense) : nothing();
    PRAGMA(clang loop vectorize(disable))  // Intel's vectoriser crashes on this loop
    for (int i = dense; i < count; i += 4) {
      block = combine(block, reduce_loose_piece(of, first + i, 4));
    }
    total = combine(total, block);
  }
  return total;
}

KERNEL(1)
reduce(REDUCE_ARGUMENTS, global partial *partials, const int runs, global uint *counter) {
  const operands of = OPERANDS;
  partial total = reduce_run(of, cut(n, BLOCK, runs, get_group_id(0)));
  if (runs > 1) {
    partials[get_group_id(0)] = total;
    if (!finishes_last(counter)) return;
    total = nothing();
    for (int i = 0; i < runs; i++) total = combine(total, partials[i]);
  }
  finish(total, of, result, result_at);
}
