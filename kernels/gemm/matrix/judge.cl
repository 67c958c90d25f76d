// Gives each cell of c the fastest method that keeps every promise for all of its elements. A
// work-group takes a cell, and each work-item holds one column against the worst of the rows.
// docs/emulation.md derives the tests.

#include "gemm/matrix/guard.cl"
#include "gemm/matrix/moduli.cl"

// The extremes among a cell's rows.
typedef struct {
  int density;  // a float's bits
  int most;
  int least_integer, most_integer;  // of `most`, among the rows of integers
  int fewest_large;
  uint4 large[CELL_M];
} worst_row;

// Without is_wanted, which other work-groups are writing.
INLINE line_summary read_summary(const guard by, const bool is_b, const int batch, const int line) {
  const global line_summary *of = summary_of(by, is_b, batch, line);
  return (line_summary){of->large, of->most, of->spread, of->density, of->norm, of->is_integer};
}

INLINE int count_bits(const uint4 x) {
  return popcount(x.x) + popcount(x.y) + popcount(x.z) + popcount(x.w);
}

INLINE void add_row(local worst_row *worst, const line_summary row) {
  atomic_min(&worst->density, as_int(row.density));
  atomic_max(&worst->most, (int)row.most);
  if (IS_DOUBLE(INPUT)) return;
  atomic_min(&worst->fewest_large, count_bits(row.large));
  if (row.is_integer) atomic_min(&worst->least_integer, (int)row.most);
  if (row.is_integer) atomic_max(&worst->most_integer, (int)row.most);
}

#if IS_DOUBLE(INPUT)

INLINE int safe_method(local const worst_row *rows, const line_summary col, const int depth) {
  // A density is the cosine of the angle between a line's magnitudes and a line of ones.
  const float x = as_float(rows->density), y = col.density;
  if (x * y - sqrt((1 - x * x) * (1 - y * y)) >= LEAST_COSINE) return RESIDUES;
  // x y is the cosine between unrelated lines. Only where that would pass is a product worth it.
  return x * y >= 1.25f * LEAST_COSINE ? MAGNITUDES : DIRECT;
}

#else

#define LEAST_TERMS 64

// Whether every sum has a term of two large factors, beside which underflow is negligible.
INLINE bool has_large_terms(local const worst_row *rows, const uint4 col) {
  if (rows->fewest_large + count_bits(col) > 128) return true;
  uint least = UINT_MAX;
  UNROLL_BY(8)
  for (int i = 0; i < CELL_M; i++) {
    const uint4 both = rows->large[i] & col, crossed = rows->large[i] & col.zwxy;
    least = min(least, both.x | both.y | both.z | both.w);
    if (COMPLEX) least = min(least, crossed.x | crossed.y | crossed.z | crossed.w);
  }
  return least != 0;
}

// Terms under 2^22 are exact. With a large term of 2^24, nothing is promised.
INLINE bool may_round_integers(local const worst_row *rows, const line_summary col) {
  return col.is_integer && rows->most_integer + col.most > 20 &&
         rows->least_integer + col.most < 36;
}

INLINE int safe_method(local const worst_row *rows, const line_summary col, const int depth) {
  const float cosine = as_float(rows->density) * col.density;
  const bool allows_halves = depth * cosine * cosine >= LEAST_TERMS &&
                             !may_round_integers(rows, col) && has_large_terms(rows, col.large);
  return allows_halves ? FLOAT16_SPLIT : BFLOAT16_SPLIT;
}

#endif

// Whether the last bit of a line's smallest element stays above that of the smallest bfloat16.
INLINE bool splits_exactly(const int spread, const int depth) {
  return spread + 23 <= safe_exponent(depth) + 133;
}

// Methods are numbered from the most cautious on, so a cell takes its columns' least.
KERNEL(CELL_N)
judge(const int m, const int n, const int k, const int batches GUARD_ARGUMENTS) {
  local worst_row rows;
  local int method, is_exact;
  const guard by = GIVEN_GUARD;
  const int item = get_local_id(0), depth = PARTS * k;
  const int3 corner = corner_of(by, get_group_id(0));
  const int row = corner.x, col = corner.y, batch = corner.z;
  const line_summary own_row = read_summary(by, false, batch, min(row + item % CELL_M, m - 1));
  const line_summary own_col = read_summary(by, true, batch, min(col + item, n - 1));
  if (item == 0) {
    rows.density = rows.least_integer = rows.fewest_large = INT_MAX / 2;
    rows.most = rows.most_integer = INT_MIN / 2;
    method = METHOD;
    is_exact = true;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < CELL_M) add_row(&rows, own_row), rows.large[item] = own_row.large;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int own_spread = max(own_row.spread, own_col.spread);
  if (!splits_exactly(own_spread, depth)) is_exact = false;
  const bool may_overflow = rows.most + own_col.most > 2 * safe_exponent(depth);
  const int safe = may_overflow ? DIRECT : safe_method(&rows, own_col, depth);
  if (safe != METHOD) atomic_min(&method, safe);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    if (method == BFLOAT16_SPLIT && !is_exact) method = DIRECT;
    *verdict_of(by, batch, row, col) = (verdict){method, false};
    want(by, method, batch, row, col);
  }
}
