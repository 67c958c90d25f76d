// Saves the cells that would take multiply-adds only because their lines span too many exponents,
// as those of (a D)(D^-1 b) do. Scaling a column of a down and its row of b up changes no term, so
// the bfloat16 split may then scale all lines alike. docs/emulation.md derives the test.

#include "gemm/matrix/keys.cl"
#include "gemm/matrix/guard.cl"

// A work-group takes PLACES along k at a time, each of which a TEAM of work-items shares.
#define TEAM (GROUP_SIZE / PLACES)

#define LARGEST_UNBALANCED (125 - FIXED_SHIFT)  // exponent, which rounding may raise by one
#define BALANCING_SHIFT (127 - LARGEST_UNBALANCED)

// Raises the key of each place to that of its largest real in `side` lines, from `corner` on.
INLINE void survey(local int *keys, global const input *corner, const layout at, const int side,
                   const int places_left) {
  // Neighbouring work-items read along the contiguous axis.
  const bool along_k = abs(at.col_stride) <= abs(at.row_stride);
  const int item = get_local_id(0), place = along_k ? item % PLACES : item / TEAM;
  if (place >= places_left) return;
  int most = 0;
  UNROLL_BY(8)
  for (int line = along_k ? item / PLACES : item % TEAM; line < side; line += TEAM) {
    const input element = corner[line * at.row_stride + place * at.col_stride];
    for (int i = 0; i < PARTS; i++) {
      const int key = key_of(part_of(element, i));
      most = max(most, key < INFINITE_KEY ? key : key_of(1));  // the first plane of Inf or NaN is 1
    }
  }
  atomic_max(keys + place, most);
}

// From the largest exponents of a column of a and of its row of b.
INLINE bool may_overflow(const int2 most, const int depth) {
  return most.x + most.y + 2 * FIXED_SHIFT > 2 * safe_exponent(depth);
}

INLINE int balancing_shift(const int2 most) {
  return most.x > LARGEST_UNBALANCED   ? -BALANCING_SHIFT
         : most.y > LARGEST_UNBALANCED ? BALANCING_SHIFT
                                       : 0;
}

// Whether all work-groups have found their places safe, and this one last. Only those are counted,
// so none needs to see what another wrote.
INLINE bool completes_proof(const guard by, local const int *is_refuted, local int *is_last) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    *is_last = !*is_refuted && atomic_inc(&by.header->safe_groups) == get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  return *is_last;
}

// Gives the bfloat16 split all the cells that were to take multiply-adds. Those that it already had
// share their lines, and so are scaled alike too.
INLINE void overturn_verdicts(const guard by, const int batches) {
  const int item = get_local_id(0);
  for (long line = item; line < by.all_lines; line += GROUP_SIZE) {
    shifts_from(by, BFLOAT16_SPLIT, false, 0, 0)[line] = FIXED_SHIFT;
  }
  for (int cell = item; cell < batches * by.down * by.across; cell += GROUP_SIZE) {
    if (by.verdicts[cell].method != DIRECT) continue;
    by.verdicts[cell].method = BFLOAT16_SPLIT;
    const int3 at = corner_of(by, cell);
    want(by, BFLOAT16_SPLIT, at.z, at.x, at.y);
  }
  if (item == 0) by.header->is_balanced = true;
}

KERNEL(GROUP_SIZE)
balance(const int m, const int n, const int k, const int batches, global const input *restrict a,
        const layout a_at, global const input *restrict b, const layout b_at GUARD_ARGUMENTS) {
  local int columns[PLACES], rows[PLACES];
  local int is_refuted, is_last;
  const guard by = GIVEN_GUARD;
  if (!is_used(by, DIRECT)) return;
  const int item = get_local_id(0), turns_each = CEIL_DIV(k, PLACES);
  if (item == 0) is_refuted = false;
  for (long turn = get_group_id(0); turn < (long)batches * turns_each; turn += get_num_groups(0)) {
    const int batch = turn / turns_each, first = turn % turns_each * PLACES;
    if (item < PLACES) columns[item] = rows[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    survey(columns, a + position(a_at, batch, 0, first), a_at, m, k - first);
    survey(rows, b + position(b_at, batch, 0, first), b_at, n, k - first);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < min(PLACES, k - first)) {
      const int2 most = (int2)(exponent_of(columns[item]), exponent_of(rows[item]));
      if (may_overflow(most, PARTS * k)) is_refuted = true;
      by.balancing_shifts[(long)batch * k + first + item] = balancing_shift(most);
    }
  }
  if (completes_proof(by, &is_refuted, &is_last)) overturn_verdicts(by, batches);
}
