// c = alpha a, with zeros where c is larger, for an a whose columns lie as c's rows do.

#include "copy/tiles.cl"

KERNEL(GROUP_SIZE)
transpose(const int m, const int n, const int a_m, const int a_n, const number alpha,
          global const input *restrict a, const layout a_at, global output *restrict c,
          const layout c_at, const int conjugate, const int is_aligned) {
  local tile_row tile[SIDE];
  const corner first = corner_in(m, n);
  read_tile(tile, a, a_at, first, a_m, a_n, is_aligned);
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL_BY(16)
  for (int step = 0; step < STEPS * VECTORS; step++) {
    const int row = first.row + line_of(step), col = first.col + along_of(step);
    output results[WIDTH];
    UNROLL
    for (int v = 0; v < WIDTH; v++) {
      results[v] = convert(tile[line_of(step)][along_of(step) + v], alpha, conjugate);
    }
    scatter(c + position(c_at, first.batch, row, col), c_at.col_stride, results,
            row < m ? n - col : 0, is_aligned, WIDTH);
  }
}
