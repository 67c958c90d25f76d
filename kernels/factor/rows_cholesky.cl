// a = l l^H, a row to each work-item. A pivot that is not positive gives a NaN, which spreads to
// every later one.
//
// Each step rotates the row: the next column comes to the front, and the finished one goes to the
// back. So registers have constant indices, though the loop is not unrolled. After STEPS steps the
// finished columns are stored, and the row is that much shorter.

#include "factor/panel_rows.cl"

#define STEPS MIN(WIDTH, 8)
#define READ_EARLY MIN(WIDTH, 8 * VW)  // of a column, while the root is taken

// One reciprocal root serves both the pivot's root and the quotients, each corrected by its
// remainder. A root and a division would set the pace of the whole panel.
INLINE real root_of(const real pivot, const real inverse) {
  const real guess = pivot * inverse;
  return pivot == INFINITY ? pivot : fma(fma(-guess, guess, pivot), inverse / 2, guess);
}

INLINE number quotient_of(const number x, const real pivot, const real inverse) {
  const number guess = x * inverse * inverse;
  return guess + fma(-guess, (number)fmin(pivot, LIMIT(MAX)), x) * inverse * inverse;
}

INLINE void load_column(number *u, const local number *column, const int first, const int end) {
  UNROLL_ON_GPU
  for (int c = first; c < end; c += VW) load_local(u + c, column + c, VW);
}

// Steps take turns with two places for their column, to save a barrier. It rotates as the rows do.
// Columns past the last are those of the identity, so that a step has no branch to wait for.
INLINE void take_step(const team t, number *x, const int length, const int j) {
  local number *column = t.shared + j % 2 * GROUP_SIZE;
  const number own = j < t.cols && t.lane >= j ? x[0] : from_real(t.lane == j);
  column[t.lane < WIDTH ? (uint)(t.lane - j) % WIDTH : t.lane] = conjugate(own);
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  number u[WIDTH];
  load_column(u, column, 0, MIN(READ_EARLY, length));
  const real pivot = real_part(u[0]), inverse = rsqrt(pivot), root = root_of(pivot, inverse);
  const number ratio = quotient_of(t.lane == j ? 0 : own, pivot, inverse);
  UNROLL_ON_GPU
  for (int c = 1; c < length; c++) {
    if (c >= READ_EARLY && c % VW == 0) load_column(u, column, c, c + VW);
    x[c - 1] = multiply_add(-ratio, u[c], x[c]);
  }
  x[length - 1] = t.lane == j ? from_real(root) : ratio * fmin(root, LIMIT(MAX));
}

INLINE void factorise(const team t, number x[WIDTH]) {
  UNROLL_ON_GPU
  for (int first = 0; first < WIDTH; first += STEPS) {
    const int length = WIDTH - first;
    UNROLL_BY(1)
    for (int j = first; j < first + STEPS; j++) take_step(t, x, length, j);
    store_row(t, t.row, first, x + length - STEPS, STEPS);
  }
}
