// c = alpha a, with zeros where c is larger, for an a whose rows lie as c's do.
//
// A work-group of ITEMS_X x ITEMS_Y work-items copies one tile. A work-item takes STEPS_X x STEPS_Y
// vectors of WIDTH elements.

#include "copy/copy.cl"

#define GROUP_SIZE (ITEMS_X * ITEMS_Y)
#define TILE_COLS (ITEMS_X * STEPS_X * WIDTH)
#define TILE_ROWS (ITEMS_Y * STEPS_Y)

KERNEL(GROUP_SIZE)
copy(const int m, const int n, const int a_m, const int a_n, const number alpha,
     global const input *a, const layout a_at, global output *c, const layout c_at,
     const int conjugate, const int is_aligned) {
  const uint across = CEIL_DIV(n, TILE_COLS), down = CEIL_DIV(m, TILE_ROWS);
  const uint group = get_group_id(0), item = get_local_id(0);
  const int batch = group / across / down;
  const int first_row = group / across % down * TILE_ROWS + item / ITEMS_X;
  const int first_col = group % across * TILE_COLS + item % ITEMS_X * WIDTH;

  // Every load comes before the first store, which could otherwise alias it.
  input elements[STEPS_Y * STEPS_X][WIDTH];
  UNROLL
  for (int step = 0; step < STEPS_Y * STEPS_X; step++) {
    const int row = first_row + step / STEPS_X * ITEMS_Y;
    const int col = first_col + step % STEPS_X * ITEMS_X * WIDTH;
    gather(elements[step], a + position(a_at, batch, row, col), a_at.col_stride,
           row < a_m ? a_n - col : 0, is_aligned, WIDTH);
  }
  UNROLL
  for (int step = 0; step < STEPS_Y * STEPS_X; step++) {
    const int row = first_row + step / STEPS_X * ITEMS_Y;
    const int col = first_col + step % STEPS_X * ITEMS_X * WIDTH;
    output results[WIDTH];
    UNROLL
    for (int v = 0; v < WIDTH; v++) results[v] = convert(elements[step][v], alpha, conjugate);
    scatter(c + position(c_at, batch, row, col), c_at.col_stride, results, row < m ? n - col : 0,
            is_aligned, WIDTH);
  }
}
