// c = alpha_x x + alpha_y y + beta c, where each of the three exists only within a band of
// diagonals. y is transposed through the tile, and x lies as c does. A tile that no edge crosses
// moves in vectors. See clb_update_band in csrc/ops/copy/copy.h.

#include "copy/tiles.cl"

#define DIAGONAL_REAL 1
#define DIAGONAL_ONE 2

// A term exists where least <= col - row <= most.
typedef struct {
  int least, most, conjugate, is_aligned;
} form;

// A term within one tile, from whose corner the diagonals count.
typedef struct {
  number factor;
  bool conjugate;
  int rows, cols, least, most;
} term;

INLINE term term_at(const corner first, const int m, const int n, const number factor,
                    const form is) {
  const long shift = first.col - first.row, side = SIDE;
  const term part = {factor,
                     is.conjugate,
                     MIN(SIDE, m - first.row),
                     MIN(SIDE, n - first.col),
                     clamp(is.least - shift, -side, side),
                     clamp(is.most - shift, -side, side)};
  return part;
}

INLINE bool is_empty(const term t) {
  return MAX(t.least, 1 - t.rows) > MIN(t.most, t.cols - 1);
}

INLINE bool is_whole(const term t) {
  return t.rows == SIDE && t.cols == SIDE && t.least <= 1 - SIDE && t.most >= SIDE - 1;
}

INLINE bool holds(const term t, const int row, const int col) {
  return col - row >= t.least && col - row <= t.most;
}

INLINE number value_of(const term t, const input element) {
  return scale(t.factor, conjugate_if(t.conjugate, widen(element)));
}

INLINE number on_diagonal(const number x, const int rule) {
#if COMPLEX
  if (rule == DIAGONAL_REAL) return from_real(x.x);
#endif
  return rule == DIAGONAL_ONE ? from_real(1) : x;
}

// Neighbouring work-items take neighbouring elements of a line, from `least` to `most`.
#define FOR_EACH(i, least, most, count) \
  for (int i = MAX(0, least) + ITEM % ITEMS, end = MIN(count, (most) + 1); i < end; i += ITEMS)
#define FOR_EACH_COLUMN(col, t, row) FOR_EACH(col, row + t.least, row + t.most, t.cols)

// For a vector that the diagonal misses, and where each term is whole or empty.
INLINE void write_vector(global output *c, const number beta, const global input *x, const term tx,
                         const local input *y, const term ty) {
  input xs[WIDTH];
  output results[WIDTH];
  if (is_whole(tx)) load_inputs(xs, x, WIDTH);
  if (!equals(beta, 0)) load_outputs(results, c, WIDTH);
  UNROLL
  for (int v = 0; v < WIDTH; v++) {
    number sum = is_whole(tx) ? value_of(tx, xs[v]) : 0;
    if (is_whole(ty)) sum += value_of(ty, y[v]);
    if (!equals(beta, 0)) sum += scale(beta, widen_output(results[v]));
    results[v] = narrow(sum);
  }
  store_outputs(c, results, WIDTH);
}

// A lone work-item takes a row with no gaps a term at a time, in loops that can be vectorised.
INLINE void write_row(global output *c, const term tc, const global input *x, const term tx,
                      const local input *y, const term ty, const int row, const int diagonal,
                      const int rule) {
  number sums[SIDE] = {0};
  FOR_EACH_COLUMN(col, tx, row) sums[col] = value_of(tx, x[col]);
  FOR_EACH_COLUMN(col, ty, row) sums[col] += value_of(ty, y[col]);
  if (!equals(tc.factor, 0)) {
    FOR_EACH_COLUMN(col, tc, row) sums[col] += scale(tc.factor, widen_output(c[col]));
  }
  const int at = row + diagonal;
  if (rule && at >= 0 && at < SIDE) sums[at] = on_diagonal(sums[at], rule);
  FOR_EACH_COLUMN(col, tc, row) c[col] = narrow(sums[col]);
}

KERNEL(GROUP_SIZE)
update_band(const int m, const int n, const number alpha_x, const global input *restrict x,
            const layout x_at, const form x_is, const number alpha_y,
            const global input *restrict y, const layout y_at, const form y_is, const number beta,
            global output *restrict c, const layout c_at, const form c_is, const int rule,
            const int diagonal_at) {
  local tile_row tile[SIDE];
  const corner first = corner_in(m, n);
  const term tx = term_at(first, m, n, alpha_x, x_is), ty = term_at(first, m, n, alpha_y, y_is);
  const term tc = term_at(first, m, n, beta, c_is);
  const int diagonal = clamp((long)diagonal_at + first.row - first.col, (long)-SIDE, (long)SIDE);

  if (GROUP_SIZE > 1 && y_is.is_aligned && is_whole(ty)) {
    read_tile(tile, y, y_at, first, m, n, true);
  } else if (!is_empty(ty)) {
    y += position(y_at, first.batch, first.row, first.col);
    for (int col = ITEM / ITEMS; col < ty.cols; col += ITEMS) {
      FOR_EACH(row, col - ty.most, col - ty.least, ty.rows) {
        tile[row][col] = y[row * y_at.row_stride + col * y_at.col_stride];
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  x += position(x_at, first.batch, first.row, first.col);
  c += position(c_at, first.batch, first.row, first.col);
  if (x_is.is_aligned && c_is.is_aligned && is_whole(tc) && abs(diagonal) == SIDE &&
      (is_whole(tx) || is_empty(tx)) && (is_whole(ty) || is_empty(ty))) {
    UNROLL_ON_GPU
    for (int i = 0; i < STEPS; i++) {
      for (int j = 0; j < VECTORS; j++) {
        const int row = line_of(i * VECTORS), col = along_of(j);
        write_vector(c + row * c_at.row_stride + col, beta, x + row * x_at.row_stride + col, tx,
                     &tile[row][col], ty);
      }
    }
    return;
  }
  for (int row = ITEM / ITEMS; row < tc.rows; row += ITEMS) {
    global output *to = c + row * c_at.row_stride;
    const global input *from = x + row * x_at.row_stride;
    if (GROUP_SIZE == 1 && c_at.col_stride == 1 && x_at.col_stride == 1) {
      write_row(to, tc, from, tx, tile[row], ty, row, diagonal, rule);
      continue;
    }
    FOR_EACH_COLUMN(col, tc, row) {
      number sum = holds(tx, row, col) ? value_of(tx, from[col * x_at.col_stride]) : 0;
      if (holds(ty, row, col)) sum += value_of(ty, tile[row][col]);
      if (!equals(beta, 0)) sum += scale(beta, widen_output(to[col * c_at.col_stride]));
      to[col * c_at.col_stride] = narrow(col - row == diagonal ? on_diagonal(sum, rule) : sum);
    }
  }
}
