// Xdot. In the first pass a team of work-items reduces some tiles to a partial result; in the
// second, a team combines those of one result. A lone team has nothing to wait for, and writes the
// result. Short lines have small teams, of which a work-group holds many.

#include "common/vectors.cl"
#include "reduce/reduce.cl"

// What a pass reads, and how.
#define ALONG 0
#define IN_VECTORS 1
#define ACROSS 2  // neighbouring work-items take neighbouring results, which lie closest
#define OF_PARTIALS 3

INLINE void load_piece(number to[VW], const global input *from, const long stride,
                       const bool in_vectors) {
  if (in_vectors) {
    load_numbers(to, from, VW);
  } else {
    UNROLL
    for (int j = 0; j < VW; j++) to[j] = widen(from[j * stride]);
  }
}

// A work-item's pieces lie `gap` apart. With no edge to look for, all loads are under way at once.
INLINE partial reduce_tile(const line of, const long first, const int gap, const bool in_vectors) {
  const long x_stride = in_vectors ? 1 : of.x_stride, y_stride = in_vectors ? 1 : of.y_stride;
  number xs[PIECES][VW], ys[PIECES][VW];
  UNROLL
  for (int i = 0; i < PIECES; i++) {
    load_piece(xs[i], of.x + first * x_stride + i * (gap * x_stride), x_stride, in_vectors);
    if (REPEATS_Y(of)) {
      UNROLL
      for (int j = 0; j < VW; j++) ys[i][j] = widen(*of.y);
    } else if (ARITY == 2) {
      load_piece(ys[i], of.y + first * y_stride + i * (gap * y_stride), y_stride, in_vectors);
    }
  }
  partial total = reduce_piece(of, xs[0], ys[0], VW, VW, first);
  UNROLL
  for (int i = 1; i < PIECES; i++) {
    total = combine(total, reduce_piece(of, xs[i], ys[i], VW, VW, first + i * gap));
  }
  return total;
}

// The same sums in the same order, so that a result's bits do not depend on alignment.
INLINE partial reduce_loose_tile(const line of, const long first, const int gap) {
  partial total = nothing();
  UNROLL_ON_GPU
  for (int i = 0; i < PIECES; i++) {
    const long at = first + i * gap;
    if (at < of.n) total = combine(total, reduce_loose_piece(of, at, VW));
  }
  return total;
}

// Each call has constant flags, so that it is compiled for its own way to read.
INLINE partial reduce_any_tile(const line of, const long first, const int gap, const bool is_whole,
                               const int way) {
  if (is_whole && way == IN_VECTORS) return reduce_tile(of, first, gap, true);
  if (is_whole && !FLAT && way == ACROSS) return reduce_tile(of, first, gap, false);
  return reduce_loose_tile(of, first, gap);
}

// The first lane gets the team's total. Barriers are dear, so each step takes eight values.
INLINE partial reduce_team(partial total, local partial *shared, const int lane, const int lanes) {
  shared[lane] = total;
  for (int count = lanes; count > 1; count = CEIL_DIV(count, 8)) {
    const int left = CEIL_DIV(count, 8);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < left) {
      for (int i = lane + left; i < count; i += left) total = combine(total, shared[i]);
      shared[lane] = total;
    }
  }
  return total;
}

// `form` is what the pass reads, and the size of a team.
KERNEL(WGS)
reduce(REDUCE_ARGUMENTS, const int2 form) {
  local partial shared[WGS];
  const uint item = get_local_id(0), group = get_group_id(0);
  const uint lanes = FLAT || WGS == 1 ? WGS : form.y, teams = WGS / lanes;
  const int lane = FLAT ? item : form.x == ACROSS ? item / teams : item % lanes;
  const int team = FLAT ? 0 : form.x == ACROSS ? item % teams : item / lanes;
  const uint shares = form.x == OF_PARTIALS ? 1 : parts, part = FLAT ? group : group % shares;
  const long index = FLAT ? 0 : (long)(group / shares) * teams + team;
  const distances start = LOCATE(offsets, kept, index);
  const int gap = lanes * VW;

  partial total = nothing();
  if (index < SIZE_OF(kept) && form.x == OF_PARTIALS) {
    UNROLL_BY(4)
    for (int i = lane; i < parts; i += lanes) total = combine(total, partials[index * parts + i]);
  } else if (index < SIZE_OF(kept)) {
    const ulong across = CEIL_DIV(n, PIECES * gap);
    for (ulong tile = part; tile < across * SIZE_OF(reduced); tile += parts) {
      const ulong down = SIZE_OF(reduced) == 1 ? 0 : tile / across;
      const line of = LINE_AT(LOCATE(start, reduced, down));
      const long corner = (tile - down * across) * (PIECES * gap), first = corner + lane * VW;
      const bool is_whole = n - corner >= PIECES * gap;
      total = combine(total, reduce_any_tile(of, first, gap, is_whole, form.x));
    }
  }
  total = reduce_team(total, shared + team * lanes, lane, lanes);
  if (lane > 0 || index >= SIZE_OF(kept)) return;
  if (shares > 1) {
    partials[index * parts + part] = total;
  } else {
    finish(LINE_AT(start), total, n * SIZE_OF(reduced));
  }
}
