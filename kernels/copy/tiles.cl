// Turning a square tile in local memory, whose rows have PAD spare elements. Each of ITEMS x ITEMS
// work-items moves STEPS x STEPS elements, in vectors of WIDTH. With SHUFFLE, work-groups take the
// tiles along diagonals, which spreads them over the memory's channels.

#include "copy/copy.cl"

#define GROUP_SIZE (ITEMS * ITEMS)
#define SIDE (ITEMS * STEPS)
#define VECTORS (STEPS / WIDTH)
// Intel's CPU driver miscompiles the unrolled loops if this is divided in 64 bits.
#define ITEM ((uint)get_local_id(0))

typedef input tile_row[SIDE + PAD];

// Where a work-group's tile starts.
typedef struct {
  int batch, row, col;
} corner;

INLINE corner corner_in(const int m, const int n) {
  const uint across = CEIL_DIV(n, SIDE), down = CEIL_DIV(m, SIDE), group = get_group_id(0);
  const uint line = group / across + (SHUFFLE ? group % across : 0);
  const corner first = {group / across / down, line % down * SIDE, group % across * SIDE};
  return first;
}

// A work-item's vector starts `along` the contiguous axis, on one `line` of the tile.
INLINE int line_of(const int step) {
  return ITEM / ITEMS + step / VECTORS * ITEMS;
}

INLINE int along_of(const int step) {
  return (ITEM % ITEMS + step % VECTORS * ITEMS) * WIDTH;
}

// Reads down the columns of an m x n matrix, beyond which the tile gets zeros.
INLINE void read_tile(local tile_row *tile, global const input *a, const layout at,
                      const corner first, const int m, const int n, const bool is_aligned) {
  UNROLL_BY(16)
  for (int step = 0; step < STEPS * VECTORS; step++) {
    const int row = first.row + along_of(step), col = first.col + line_of(step);
    input elements[WIDTH];
    gather(elements, a + position(at, first.batch, row, col), at.row_stride, col < n ? m - row : 0,
           is_aligned, WIDTH);
    UNROLL
    for (int v = 0; v < WIDTH; v++) tile[along_of(step) + v][line_of(step)] = elements[v];
  }
}
