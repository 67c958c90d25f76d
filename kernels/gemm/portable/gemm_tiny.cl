// GemmTiny: c = alpha a b + beta c, where the matrices are too small to fill a work-group's tile.
//
// Each work-item computes OWN_M x OWN_N results, and reads its operands through the cache. A
// work-group takes as many matrices as it needs.

#include "gemm/epilogue.cl"

#define FOR_EACH(i, count) \
  UNROLL                   \
  for (int i = 0; i < count; i++)

KERNEL(GROUP_SIZE)
gemm_tiny(const int m, const int n, const int k, const int batches, EPILOGUE_ARGUMENTS,
          global const input *restrict a, const layout a_at, global const input *restrict b,
          const layout b_at, global output *restrict c, const layout c_at, const int conjugate_a,
          const int conjugate_b) {
  const uint down = CEIL_DIV(m, OWN_M), across = CEIL_DIV(n, OWN_N), item = get_global_id(0);
  const uint strip = item / across, batch = strip / down;
  if (batch >= (uint)batches) return;
  // Its columns are spread out, so that neighbouring work-items take neighbouring ones.
  const int row = strip % down * OWN_M, col = item % across;

  // Past an edge it repeats the last row or column, and stores nothing.
  global const input *rows[OWN_M], *cols[OWN_N];
  FOR_EACH(i, OWN_M) rows[i] = a + position(a_at, batch, min(row + i, m - 1), 0);
  FOR_EACH(j, OWN_N) cols[j] = b + position(b_at, batch, 0, min(col + j * (int)across, n - 1));

  number sums[OWN_M][OWN_N];
  FOR_EACH(i, OWN_M) FOR_EACH(j, OWN_N) sums[i][j] = 0;
  UNROLL_BY(UNROLL_K)
  for (int p = 0; p < k; p++) {
    number x[OWN_M], y[OWN_N];
    FOR_EACH(i, OWN_M) x[i] = conjugate_if(conjugate_a, widen(rows[i][p * a_at.col_stride]));
    FOR_EACH(j, OWN_N) y[j] = conjugate_if(conjugate_b, widen(cols[j][p * b_at.row_stride]));
    FOR_EACH(i, OWN_M) FOR_EACH(j, OWN_N) sums[i][j] = multiply_add(x[i], y[j], sums[i][j]);
  }

  FOR_EACH(i, OWN_M) FOR_EACH(j, OWN_N) {
    const int2 at = (int2)(row + i, col + j * across);
    if (at.x < m && at.y < n)
      update(c + position(c_at, batch, at.x, at.y), GIVEN_EPILOGUE, sums[i][j]);
  }
}
