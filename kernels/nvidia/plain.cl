// A task done with plain multiply-adds, for operands that a split would not serve. The split
// product decides on this itself, so that the host never waits. Only the first WORKERS work-items
// multiply.

#include "nvidia/product.cl"

#define PLAIN_K 32
#define PLAIN_ACROSS MIN(16, TASK_N)
#define PLAIN_DOWN MIN(TILE_M, WORKERS / PLAIN_ACROSS)
#define PLAIN_M (TILE_M / PLAIN_DOWN)
#define PLAIN_N (TASK_N / PLAIN_ACROSS)
#define PLAIN_PITCH(side) ((side) + 4)
#define PLAIN_SIZE (PLAIN_K * (PLAIN_PITCH(TILE_M) + PLAIN_PITCH(TASK_N)) * (int)sizeof(number))

// In local memory, a tile has one row for each k. `left` counts up to the operand's edges.
INLINE void stage_plainly(local number *tile, const int side, global const input *corner,
                          const layout at, const int2 left, const bool conjugate) {
  const bool along_k = abs(at.col_stride) <= abs(at.row_stride);
  UNROLL_BY(8)
  for (int i = get_local_id(0); i < side * PLAIN_K; i += GROUP_SIZE) {
    const int row = along_k ? i / PLAIN_K : i % side, p = along_k ? i % PLAIN_K : i / side;
    const number x =
        row < left.x && p < left.y ? corner[row * at.row_stride + p * at.col_stride] : 0;
    tile[p * PLAIN_PITCH(side) + row] = conjugate_if(conjugate, x);
  }
}

// b comes transposed.
INLINE void multiply_plainly(const task mine, local number *tiles, const int m, const int n,
                             const number alpha, const number beta, global const input *a,
                             const layout a_at, global const input *b, const layout b_at,
                             global output *c, const layout c_at, const int2 conjugate) {
  local number *a_tile = tiles, *b_tile = tiles + PLAIN_K * PLAIN_PITCH(TILE_M);
  const int row = get_local_id(0) / PLAIN_ACROSS * PLAIN_M, col = get_local_id(0) % PLAIN_ACROSS;
  number sums[PLAIN_M * PLAIN_N] = {0};
  for (int done = 0; done < mine.depth; done += PLAIN_K) {
    const int first_k = mine.first_k + done, k_left = mine.depth - done;
    barrier(CLK_LOCAL_MEM_FENCE);
    stage_plainly(a_tile, TILE_M, a + position(a_at, mine.batch, mine.row, first_k), a_at,
                  (int2)(m - mine.row, k_left), conjugate.x);
    stage_plainly(b_tile, TASK_N, b + position(b_at, mine.batch, mine.col, first_k), b_at,
                  (int2)(n - mine.col, k_left), conjugate.y);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL_BY(4)
    for (int p = 0; p < PLAIN_K && row < TILE_M; p++) {
      local const number *x = a_tile + p * PLAIN_PITCH(TILE_M) + row;
      local const number *y = b_tile + p * PLAIN_PITCH(TASK_N) + col;
      UNROLL
      for (int i = 0; i < PLAIN_M * PLAIN_N; i++) {
        sums[i] = multiply_add(x[i / PLAIN_N], y[i % PLAIN_N * PLAIN_ACROSS], sums[i]);
      }
    }
  }
  UNROLL
  for (int i = 0; i < PLAIN_M * PLAIN_N; i++) {
    const int2 at =
        (int2)(mine.row + row + i / PLAIN_N, mine.col + col + i % PLAIN_N * PLAIN_ACROSS);
    if (row < TILE_M && at.x < m && at.y < n) {
      update(c + position(c_at, mine.c_batch, at.x, at.y), alpha, sums[i], beta);
    }
  }
}
