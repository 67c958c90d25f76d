// c = alpha a, with zeros where c is larger, for an a whose columns lie as c's rows do.
//
// ITEMS x ITEMS work-items turn one square tile in local memory, whose rows have PAD spare
// elements. A work-item moves STEPS x STEPS elements, in vectors of WIDTH. With SHUFFLE,
// work-groups take the tiles along diagonals, which spreads them over the memory's channels.

#include "copy/copy.cl"

#define GROUP_SIZE (ITEMS * ITEMS)
#define SIDE (ITEMS * STEPS)
#define VECTORS (STEPS / WIDTH)
// Intel's CPU driver miscompiles the unrolled loops below if this is divided in 64 bits.
#define ITEM ((uint)get_local_id(0))

// A work-item's vector starts `along` the contiguous axis, on one `line` of the tile.
INLINE int line_of(const int step) {
  return ITEM / ITEMS + step / VECTORS * ITEMS;
}

INLINE int along_of(const int step) {
  return (ITEM % ITEMS + step % VECTORS * ITEMS) * WIDTH;
}

KERNEL(GROUP_SIZE)
transpose(const int m, const int n, const int a_m, const int a_n, const number alpha,
          global const input *restrict a, const layout a_at, global output *restrict c,
          const layout c_at, const int conjugate, const int is_aligned) {
  local input tile[SIDE][SIDE + PAD];
  const uint across = CEIL_DIV(n, SIDE), down = CEIL_DIV(m, SIDE), group = get_group_id(0);
  const int batch = group / across / down;
  const int first_col = group % across * SIDE;
#if SHUFFLE
  const int first_row = (group / across + group % across) % down * SIDE;
#else
  const int first_row = group / across % down * SIDE;
#endif

  UNROLL_BY(16)
  for (int step = 0; step < STEPS * VECTORS; step++) {
    const int row = first_row + along_of(step), col = first_col + line_of(step);
    input elements[WIDTH];
    gather(elements, a + position(a_at, batch, row, col), a_at.row_stride,
           col < a_n ? a_m - row : 0, is_aligned, WIDTH);
    UNROLL
    for (int v = 0; v < WIDTH; v++) tile[along_of(step) + v][line_of(step)] = elements[v];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL_BY(16)
  for (int step = 0; step < STEPS * VECTORS; step++) {
    const int row = first_row + line_of(step), col = first_col + along_of(step);
    output results[WIDTH];
    UNROLL
    for (int v = 0; v < WIDTH; v++) {
      results[v] = convert(tile[line_of(step)][along_of(step) + v], alpha, conjugate);
    }
    scatter(c + position(c_at, batch, row, col), c_at.col_stride, results, row < m ? n - col : 0,
            is_aligned, WIDTH);
  }
}
