// Householder's QR, in strips. A finished column holds r and v as in LAPACK, and then its tau.

#define ADD_PRODUCT(sum, x, y) multiply_add(x, y, sum)
#define UNROLLS_STEPS 0
#define SUMS MAX(COLS, 4)
#define LANES MIN(GROUP_SIZE, 32)
#define SHARED_NUMBERS (SUMS * (GROUP_SIZE + LANES + 2))

#include "common/squares.cl"
#include "factor/panel_strips.cl"
#include "factor/reflection.cl"

// All work-items get the totals. Each of the three stages has its own place, so none has to wait
// for the last call's readers.
INLINE void sum_over_group(const panel p, number *sums, const int count) {
  local number *terms = p.shared, *parts = terms + SUMS * GROUP_SIZE;
  local number *totals = parts + SUMS * (LANES + 1);
  UNROLL_ON_GPU
  for (int c = 0; c < SUMS; c++) {
    if (c < count) terms[c * GROUP_SIZE + ITEM] = sums[c];
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  SHARED_FOR(task, 0, count * LANES) {
    const int c = task / LANES, lane = task % LANES;
    number sum = 0;
    UNROLL_ON_GPU
    for (int i = 0; i < GROUP_SIZE; i += LANES) sum += terms[c * GROUP_SIZE + i + lane];
    parts[c * (LANES + 1) + lane] = sum;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  SHARED_FOR(c, 0, count) {
    number sum = 0;
    UNROLL_ON_GPU
    for (int lane = 0; lane < LANES; lane++) sum += parts[c * (LANES + 1) + lane];
    totals[c] = sum;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  UNROLL_ON_GPU
  for (int c = 0; c < SUMS; c++) {
    if (c < count) sums[c] = totals[c];
  }
}

// u = conj(tau) v^H x, in the first `count` columns.
INLINE void project(const panel p, strip x, const number v[ROWS], const number tau, number u[COLS],
                    const int count) {
  EACH_COL(c) u[c] = 0;
  EACH_ROW(r) {
    EACH_COL(c) u[c] = multiply_add(conjugate(v[r]), x[r][c], u[c]);
  }
  sum_over_group(p, u, count);
  EACH_COL(c) u[c] = times(conjugate(tau), u[c]);
}

INLINE void follow(const panel p, strip x, const int j) {
  number v[ROWS], u[COLS];
  load_below(v, p, j, 1);
  project(p, x, v, column_at(p, j)[p.rows], u, COLS);
  if (!HAS_SPARE_COLUMN) load_below(v, p, j, 1);
  subtract_outer(x, v, u, COLS);
}

INLINE number add_square(const number sum, const number x) {
  return sum + from_real(real_part(times(conjugate(x), x)));
}

// The reflection of the first column times `factor`. Its squares are summed at all three scales,
// which costs less than a search for the right one.
INLINE reflection find_reflection(const panel p, strip x, const int j, real *factor) {
  enum { SMALL, MEDIUM, LARGE, ALPHA };
  number sums[4] = {0};
  EACH_ROW(r) {
    const number below = IS_BELOW(r, j) ? x[r][0] : 0;
    sums[SMALL] = add_square(sums[SMALL], below * FACTOR);
    sums[MEDIUM] = add_square(sums[MEDIUM], below);
    sums[LARGE] = add_square(sums[LARGE], below * (1 / FACTOR));
    sums[ALPHA] = choose(IS_ON(r, j), x[r][0], sums[ALPHA]);
  }
  sum_over_group(p, sums, 4);
  const real small = real_part(sums[SMALL]), medium = real_part(sums[MEDIUM]);
  const real large = real_part(sums[LARGE]);
  *factor = factor_for(real_part(add_square(sums[MEDIUM], sums[ALPHA])));
  return reflection_for(*factor * sums[ALPHA], *factor > 1 ? small : *factor < 1 ? large : medium);
}

INLINE void lead(const panel p, strip x, const int j, const int count) {
  number v[ROWS], u[COLS];
  real factor;
  const reflection h = find_reflection(p, x, j, &factor);
  const number diagonal = from_real(h.beta / factor);
  if (ITEM == 0) column_at(p, j)[p.rows] = h.tau;
  EACH_ROW(r) {
    v[r] = IS_BELOW(r, j) ? times(h.gain, factor * x[r][0]) : from_real(IS_ON(r, j));
    x[r][0] = choose(IS_BELOW(r, j), v[r], choose(IS_ON(r, j), diagonal, x[r][0]));
  }
  retire_column(p, x, j);
#if COLS > 1
  project(p, x, v, h.tau, u, count - 1);
  subtract_outer(x, v, u, count - 1);
#endif
}
