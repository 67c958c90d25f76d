// a = l l^H, a row to each work-item. A pivot that is not positive gives a NaN, which spreads to
// every later one.
//
// Each step rotates the row: the next column comes to the front, and the finished one goes to the
// back. So registers have constant indices, though the loop is not unrolled. After STEPS steps the
// finished columns are stored, and the row is that much shorter.

#include "factor/panel_rows.cl"

#define STEPS MIN(WIDTH, 8)

// One reciprocal root serves both the pivot's root and the quotients, each corrected by its
// remainder. A root and a division would set the pace of the whole panel.
INLINE real root_of(const real pivot, const real inverse) {
  const real guess = pivot * inverse;
  return isinf(pivot) ? pivot : fma(fma(-guess, guess, pivot), inverse / 2, guess);
}

INLINE number quotient_of(const number x, const real pivot, const real inverse) {
  const number guess = x * inverse * inverse;
  return isinf(pivot) ? guess : guess + fma(-guess, (number)pivot, x) * inverse * inverse;
}

// Steps take turns with two places for their column, to save a barrier.
INLINE void take_step(const team t, number *x, const int length, const int j) {
  local number *column = t.shared + j % 2 * GROUP_SIZE;
  const bool takes_part = t.lane >= j && j < t.cols;
  if (t.lane >= WIDTH - length && t.lane < WIDTH) {
    column[t.lane - j + (t.lane < j ? length : 0)] = takes_part ? conjugate(x[0]) : 0;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  const real pivot = real_part(column[0]) > 0 ? real_part(column[0]) : NAN;
  const real inverse = rsqrt(pivot), root = root_of(pivot, inverse);
  const number quotient = quotient_of(x[0], pivot, inverse),
               ratio = takes_part && t.lane > j ? quotient : 0;
  const number finished = !takes_part   ? 0
                          : t.lane == j ? from_real(root)
                                        : ratio * fmin(root, LIMIT(MAX));
  UNROLL_ON_GPU
  for (int c = 0; c < length; c += VW) {
    number u[VW];
    load_local(u, column + c, VW);
    UNROLL
    for (int k = 0; k < VW; k++) {
      if (c + k > 0) x[c + k - 1] = multiply_add(-ratio, u[k], x[c + k]);
    }
  }
  x[length - 1] = finished;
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
