// c = alpha_x x + alpha_y y + beta c, where each of the three exists only within a band of
// diagonals. See csrc/ops/map/band_update.h.
//
// ITEMS_X x ITEMS_Y work-items take one square tile. They bring x and y to local memory along
// whichever axis is contiguous, and write c along its rows. A tile that no edge crosses moves in
// vectors of WIDTH.

#include "common/vectors.cl"

#define GROUP_SIZE (ITEMS_X * ITEMS_Y)
#define PITCH (SIDE + 1)
#define ITEM_X ((int)get_local_id(0) % ITEMS_X)
#define ITEM_Y ((int)get_local_id(0) / ITEMS_X)

#define DIAGONAL_REAL 1
#define DIAGONAL_ONE 2

// The elements of a tile that lie in the matrix and have least <= col - row <= most.
typedef struct {
  int rows, cols;
  int least, most;
} region;

INLINE region region_of(const int2 band, const int2 corner, const int m, const int n) {
  const int shift = corner.y - corner.x;
  const region part = {MIN(SIDE, m - corner.x), MIN(SIDE, n - corner.y),
                       clamp((long)band.x - shift, (long)-SIDE, (long)SIDE),
                       clamp((long)band.y - shift, (long)-SIDE, (long)SIDE)};
  return part;
}

INLINE region turned(const region r) {
  const region swapped = {r.cols, r.rows, -r.most, -r.least};
  return swapped;
}

INLINE bool is_empty(const region r) {
  return MAX(r.least, 1 - r.rows) > MIN(r.most, r.cols - 1);
}

INLINE bool is_whole(const region r) {
  return r.rows == SIDE && r.cols == SIDE && r.least <= 1 - SIDE && r.most >= SIDE - 1;
}

INLINE bool holds(const region r, const int row, const int col) {
  return col - row >= r.least && col - row <= r.most;
}

// Puts element (line, along) of `from` at tile[line * line_step + along * step].
INLINE void read_lines(local input *tile, const int line_step, const int step,
                       const global input *from, const layout at, const region r,
                       const bool is_aligned) {
#if GROUP_SIZE > 1
  if (is_aligned && is_whole(r)) {
    UNROLL_ON_GPU
    for (int i = 0; i < SIDE / ITEMS_Y; i++) {
      const int line = ITEM_Y + i * ITEMS_Y, along = ITEM_X * WIDTH;
      input elements[WIDTH];
      load_inputs(elements, from + line * at.row_stride + along, WIDTH);
      UNROLL
      for (int v = 0; v < WIDTH; v++) tile[line * line_step + (along + v) * step] = elements[v];
    }
    return;
  }
#endif
  for (int line = ITEM_Y; line < r.rows; line += ITEMS_Y) {
    const int end = MIN(r.cols, line + r.most + 1);
    for (int along = MAX(0, line + r.least) + ITEM_X; along < end; along += ITEMS_X) {
      tile[line * line_step + along * step] = from[line * at.row_stride + along * at.col_stride];
    }
  }
}

INLINE void read_tile(local input *tile, const global input *from, const layout at, const region r,
                      const bool is_aligned) {
  if (is_empty(r)) return;
  if (abs(at.col_stride) <= abs(at.row_stride)) {
    read_lines(tile, PITCH, 1, from, at, r, is_aligned);
  } else {
    read_lines(tile, 1, PITCH, from, transposed(at), turned(r), is_aligned);
  }
}

typedef struct {
  local const input *tile;
  region part;
  number alpha;
  bool conjugate;
} term;

INLINE number value_of(const term t, const int row, const int col) {
  return scale(t.alpha, conjugate_if(t.conjugate, widen(t.tile[row * PITCH + col])));
}

INLINE number on_diagonal(number x, const int diagonal) {
#if COMPLEX
  if (diagonal == DIAGONAL_ONE) x.x = 1;
  if (diagonal != 0) x.y = 0;
  return x;
#else
  return diagonal == DIAGONAL_ONE ? 1 : x;
#endif
}

// For a tile that the diagonal misses, and where each term is whole or empty.
INLINE void write_vector(global output *c, const int row, const int col, const term x, const term y,
                         const number beta) {
  number sums[WIDTH];
  output results[WIDTH];
  if (!equals(beta, 0)) load_outputs(results, c, WIDTH);
  UNROLL
  for (int v = 0; v < WIDTH; v++) {
    sums[v] = is_whole(x.part) ? value_of(x, row, col + v) : 0;
    if (is_whole(y.part)) sums[v] += value_of(y, row, col + v);
    if (!equals(beta, 0)) sums[v] += scale(beta, widen_output(results[v]));
    results[v] = narrow(sums[v]);
  }
  store_outputs(c, results, WIDTH);
}

#if GROUP_SIZE == 1
#define FOR_EACH_COLUMN(col, r, row) \
  for (int col = MAX(0, row + r.least), end = MIN(r.cols, row + r.most + 1); col < end; col++)

// A lone work-item takes a row with no gaps a term at a time, in loops that can be vectorised.
INLINE void write_row(global output *c, const int row, const region r, const term x, const term y,
                      const number beta, const region special, const int diagonal) {
  number sums[SIDE] = {0};
  FOR_EACH_COLUMN(col, x.part, row) sums[col] = value_of(x, row, col);
  FOR_EACH_COLUMN(col, y.part, row) sums[col] += value_of(y, row, col);
  if (!equals(beta, 0)) FOR_EACH_COLUMN(col, r, row) sums[col] += scale(beta, widen_output(c[col]));
  const int at = row + special.least;
  const bool changes = COMPLEX ? diagonal != 0 : diagonal == DIAGONAL_ONE;
  if (changes && at >= 0 && at < SIDE) sums[at] = on_diagonal(sums[at], diagonal);
  FOR_EACH_COLUMN(col, r, row) c[col] = narrow(sums[col]);
}
#endif

// The three bits of `alignments` are for x, y and c, and the two of `conjugations` for x and y.
KERNEL(GROUP_SIZE)
update_band(const int m, const int n, const number alpha_x, const global input *x,
            const layout x_at, const int2 x_band, const number alpha_y, const global input *y,
            const layout y_at, const int2 y_band, const number beta, global output *c,
            const layout c_at, const int2 c_band, const int conjugations, const int alignments,
            const int diagonal, const int diagonal_at) {
  local input x_tile[SIDE * PITCH], y_tile[SIDE * PITCH];
  const uint across = CEIL_DIV(n, SIDE), down = CEIL_DIV(m, SIDE), group = get_group_id(0);
  const int batch = group / across / down;
  const int2 corner = (int2)(group / across % down, group % across) * SIDE;
  const term first = {x_tile, region_of(x_band, corner, m, n), alpha_x, conjugations & 1};
  const term second = {y_tile, region_of(y_band, corner, m, n), alpha_y, conjugations & 2};
  const region r = region_of(c_band, corner, m, n);
  const region special = region_of((int2)diagonal_at, corner, m, n);

  read_tile(x_tile, x + position(x_at, batch, corner.x, corner.y), x_at, first.part,
            alignments & 1);
  read_tile(y_tile, y + position(y_at, batch, corner.x, corner.y), y_at, second.part,
            alignments & 2);
  barrier(CLK_LOCAL_MEM_FENCE);

  c += position(c_at, batch, corner.x, corner.y);
  if ((alignments & 4) && is_whole(r) && is_empty(special) &&
      (is_whole(first.part) || is_empty(first.part)) &&
      (is_whole(second.part) || is_empty(second.part))) {
    UNROLL_ON_GPU
    for (int i = 0; i < SIDE / ITEMS_Y; i++) {
      const int row = ITEM_Y + i * ITEMS_Y;
      for (int j = 0; j < SIDE; j += ITEMS_X * WIDTH) {
        const int col = j + ITEM_X * WIDTH;
        write_vector(c + row * c_at.row_stride + col, row, col, first, second, beta);
      }
    }
    return;
  }
  for (int row = ITEM_Y; row < r.rows; row += ITEMS_Y) {
#if GROUP_SIZE == 1
    if (c_at.col_stride == 1) {
      write_row(c + row * c_at.row_stride, row, r, first, second, beta, special, diagonal);
      continue;
    }
#endif
    const int end = MIN(r.cols, row + r.most + 1);
    for (int col = MAX(0, row + r.least) + ITEM_X; col < end; col += ITEMS_X) {
      global output *element = c + row * c_at.row_stride + col * c_at.col_stride;
      number sum = holds(first.part, row, col) ? value_of(first, row, col) : 0;
      if (holds(second.part, row, col)) sum += value_of(second, row, col);
      if (!equals(beta, 0)) sum += scale(beta, widen_output(*element));
      *element = narrow(holds(special, row, col) ? on_diagonal(sum, diagonal) : sum);
    }
  }
}
