// Sums up each row of a and each column of b for the guard. A work-group takes LINES whole lines,
// which a TEAM of work-items shares.

#include "gemm/matrix/guard.cl"
#include "gemm/matrix/keys.cl"
#include "gemm/matrix/moduli.cl"
#include "gemm/matrix/operands.cl"

#define TEAM (GROUP_SIZE / LINES)
#define FETCHED (64 / (int)sizeof(input))  // elements that a work-item has in flight

// The exponent of a line's largest, under which subnormals would blur its sums.
#define LEAST_FIT (IS_DOUBLE(INPUT) ? -900 : -100)

enum { HAS_FRACTION = 1, HAS_INFINITE = 2 };

// Of some finite reals. The sums count in the power of two of the largest, lest they overflow.
typedef struct {
  int most;
  uint least;  // less one, so that zero comes last
  float sum, squares;
  int flags;
} tally;

INLINE void raise_most(tally *of, const int most) {
  const float factor = power_of_two(max(-127, exponent_of(of->most) - exponent_of(most)));
  of->most = most;
  of->sum *= factor;
  of->squares *= factor * factor;
}

INLINE tally merged(tally x, tally y) {
  const int most = max(x.most, y.most);
  raise_most(&x, most);
  raise_most(&y, most);
  return (tally){most, min(x.least, y.least), x.sum + y.sum, x.squares + y.squares,
                 x.flags | y.flags};
}

// The keys of some elements' reals, with zero for Inf and NaN. Returns the largest.
INLINE int read_keys(int *keys, const input *elements, tally *to) {
  int most = 0;
  UNROLL
  for (int i = 0; i < FETCHED * PARTS; i++) {
    keys[i] = key_of(part_of(elements[i / PARTS], i % PARTS));
    most = max(most, keys[i]);
  }
  if (most < INFINITE_KEY) return most;
  if (IS_DOUBLE(INPUT)) to->flags |= HAS_INFINITE;
  most = 0;
  UNROLL
  for (int i = 0; i < FETCHED * PARTS; i++) {
    if (keys[i] >= INFINITE_KEY) keys[i] = 0;
    most = max(most, keys[i]);
  }
  return most;
}

INLINE void add_elements(tally *to, const input *elements) {
  int keys[FETCHED * PARTS];
  const int most = read_keys(keys, elements, to);
  raise_most(to, max(most, to->most));
  const int unit = (exponent_of(to->most) + BIAS - 127) * (1 << FRACTION_BITS);
  UNROLL
  for (int i = 0; i < FETCHED * PARTS; i++) {
    const float size = as_float(max(0, keys[i] - unit) << (23 - FRACTION_BITS));
    to->sum += size;
    to->squares = fma(size, size, to->squares);
    if (!IS_DOUBLE(INPUT)) to->least = min(to->least, (uint)keys[i] - 1);
  }
  if (IS_DOUBLE(INPUT) || to->flags & HAS_FRACTION) return;
  UNROLL
  for (int i = 0; i < FETCHED * PARTS; i++) {
    if (as_float(keys[i]) != rint(as_float(keys[i]))) to->flags |= HAS_FRACTION;
  }
}

// A member of a team takes every TEAM-th element.
INLINE tally tally_share(global const input *line, const long stride, const int member,
                         const int k) {
  tally own = {0, UINT_MAX};
  line += member * stride;
  UNROLL_BY(1)
  for (int left = k - member; left > 0; left -= FETCHED * TEAM, line += FETCHED * TEAM * stride) {
    input elements[FETCHED];
    if (left > (FETCHED - 1) * TEAM) {
      UNROLL
      for (int i = 0; i < FETCHED; i++) elements[i] = line[i * TEAM * stride];
    } else {
      UNROLL
      for (int i = 0; i < FETCHED; i++) elements[i] = i * TEAM < left ? line[i * TEAM * stride] : 0;
    }
    add_elements(&own, elements);
  }
  return own;
}

// Every line is sampled at the same places: short runs, which the golden ratio spreads over k so
// that no period hides from them. The imaginary parts' bits follow those of the real parts.
#define SAMPLES (128 / PARTS)
#define SAMPLE_RUN 8
#define LARGE_WITHIN 6  // powers of two of the largest

#define OWN_SAMPLES (IS_DOUBLE(INPUT) ? 0 : SAMPLES / TEAM)

INLINE void read_samples(input *samples, global const input *line, const long stride,
                         const int member, const int k) {
  UNROLL
  for (int i = 0; i < OWN_SAMPLES; i++) {
    const uint sample = i * TEAM + member;
    const uint run = mul_hi(sample / SAMPLE_RUN * 0x9e3779b9U, (uint)k / SAMPLE_RUN);
    samples[i] = line[(run * SAMPLE_RUN + sample % SAMPLE_RUN) * stride];
  }
}

// Clears the bits of the samples that are not large. Those are fewer.
INLINE void drop_small_samples(local uint *large, const input *samples, const int member,
                               const int most) {
  UNROLL
  for (int i = 0; i < OWN_SAMPLES * PARTS; i++) {
    const uint bit = i % PARTS * SAMPLES + i / PARTS * TEAM + member;
    const int key = key_of(part_of(samples[i / PARTS], i % PARTS));
    if (exponent_of(key) < exponent_of(most) - LARGE_WITHIN) {
      atomic_and(large + bit / 32, ~(1U << bit % 32));
    }
  }
}

// The exponent of a line's largest element, once it is scaled for its residues.
INLINE int headroom_of(const tally of) {
  return (int)floor(NORM_BITS - log2(of.squares) / 2);
}

INLINE line_summary summarise(const tally of, const uint4 large, const int depth) {
  const bool is_fit = !(of.flags & HAS_INFINITE);
  // Every method is exact on zeros, so they pass every test.
  if (of.most == 0) return (line_summary){UINT_MAX, .most = -2 * BIAS, .density = is_fit};

  const int most = exponent_of(of.most);
  const float norm = sqrt(of.squares);
  line_summary line = {large, .most = most, .is_integer = !(of.flags & HAS_FRACTION)};
  // The margin covers the rounding of the sums.
  if (is_fit && most >= LEAST_FIT) line.density = 0.999f * of.sum / (norm * sqrt((float)depth));
  line.norm = norm * power_of_two(headroom_of(of));
  line.spread = most - max(exponent_of(of.least + 1), 1 - BIAS);
  return line;
}

INLINE int shift_for(const int method, const tally of, const int depth) {
  if (of.most == 0) return 0;
  if (method == RESIDUES) return headroom_of(of) - exponent_of(of.most);
  return min((method == FLOAT16_SPLIT ? 14 : safe_exponent(depth)) - exponent_of(of.most), 126);
}

// Field by field, as Intel's compiler would build a whole struct in memory.
INLINE void clear_header(global guard_header *header) {
  for (int i = 0; i < METHOD_COUNT; i++) header->is_used[i] = false;
  header->safe_groups = header->is_balanced = 0;
}

KERNEL(GROUP_SIZE)
scan(OPERAND_ARGUMENTS GUARD_ARGUMENTS) {
  local tally tallies[LINES][TEAM + 1];
  local uint large[LINES][4];
  const piece own = FIND_PIECE(get_group_id(0), (int2)(LINES, 0), 1);
  const guard by = GIVEN_GUARD;
  // Neighbouring work-items read along the contiguous axis.
  const int item = get_local_id(0);
  const int line = own.along_k ? item / TEAM : item % LINES;
  const int member = own.along_k ? item % TEAM : item / LINES;
  const bool is_inside = line < own.left.x;
  global const input *start = own.corner + (is_inside ? line : 0) * own.at.row_stride;

  if (get_group_id(0) == 0 && item == 0) clear_header(by.header);
  if (member < 4) large[line][member] = UINT_MAX;
  local tally *team = tallies[line];
  team[member] = tally_share(start, own.at.col_stride, member, is_inside ? k : 0);
  input samples[MAX(1, OWN_SAMPLES)];
  read_samples(samples, start, own.at.col_stride, member, k);
  for (int apart = TEAM / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < apart) team[member] = merged(team[member], team[member + apart]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  drop_small_samples(large[line], samples, member, team->most);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member > 0 || !is_inside) return;
  const int index = own.first_line + line, depth = PARTS * k;
  *summary_of(by, own.is_b, own.batch, index) = summarise(*team, vload4(0, large[line]), depth);
  *shifts_from(by, METHOD, own.is_b, own.batch, index) = shift_for(METHOD, *team, depth);
  *shifts_from(by, BFLOAT16_SPLIT, own.is_b, own.batch, index) =
      shift_for(BFLOAT16_SPLIT, *team, depth);
}
