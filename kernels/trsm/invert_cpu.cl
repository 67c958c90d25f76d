// c = alpha a b for a small triangular a, or with SOLVES, c = alpha a^-1 b by substitution, which
// is Invert on a CPU. b may be c itself.
//
// A work-item packs the triangle, and then takes one strip of COLS columns after another. It goes
// down a copy of the strip in GemmCpu's register tiles.

#include "gemm/cpu/pack.cl"
#include "trsm/trsm.cl"

// Each band of ROWS rows lies column by column, up to the end of its diagonal block.
OUTLINE void pack_triangle(global number *restrict to, const triangle *from) {
  const triangle t = *from;
  for (int first = 0; first < t.side; first += ROWS) {
    const int whole = first + ROWS <= t.side ? first : 0;
    UNROLL_BY(1) for (int col = 0; col < whole; col++) {
      UNROLL
      for (int i = 0; i < ROWS; i++) *to++ = stored_at(t, first + i, col);
    }
    UNROLL_BY(1) for (int i = whole * ROWS; i < (first + ROWS) * ROWS; i++) {
      *to++ = element_at(t, first + i % ROWS, i / ROWS);
    }
  }
}

// The sums of a band of a times the first `depth` rows of x.
INLINE void sum_tile(tile_sums sums, const global number *band, const global vector *x,
                     const long stride, const int depth) {
  clear_tile(sums);
  for (int k = 0; k < depth; k++, band += ROWS, x += stride) {
    FOR_EACH_VECTOR(ROWS, TILE_VECTORS) {
      UNROLL
      for (int part = 0; part < PARTS; part++) {
        sums[i][v][part] = MULTIPLY_ADD((vector)part_of(band[i], part), x[v], sums[i][v][part]);
      }
    }
  }
}

// Adds the product of row k of x and a column of the diagonal block to the sums below that row.
INLINE void add_below(tile_sums sums, const int k, const int v, const global number *column,
                      const vector x) {
  UNROLL
  for (int i = 0; i < ROWS * PARTS; i++) {
    const int row = i / PARTS, part = i % PARTS;
    if (row <= k) continue;
    sums[row][v][part] = MULTIPLY_ADD((vector)part_of(column[row], part), x, sums[row][v][part]);
  }
}

INLINE void finish_tile(global vector *x, const long stride, const number alpha, tile_sums sums,
                        const global number *column) {
  UNROLL
  for (int k = 0; k < ROWS; k++, x += stride, column += ROWS) {
    const number diagonal = column[k];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
      const vector sum = join_parts(sums[k][v], false, false);
#if SOLVES
      const divisor by = divisor_of(diagonal);
      x[v] = scale_vector(by.factor, scale_vector(alpha, x[v]) - sum) / by.denominator;
      add_below(sums, k, v, column, x[v]);
#else
      add_below(sums, k, v, column, x[v]);
      x[v] = scale_vector(alpha, sum + scale_vector(diagonal, x[v]));
#endif
    }
  }
}

// A solve needs the rows above once they are done, and a product needs them as they were.
OUTLINE void transform_strip(global vector *x, const long stride, const int m, const number alpha,
                             const global number *packed) {
  const int bands = CEIL_DIV(m, ROWS);
  for (int i = 0; i < bands; i++) {
    const int first = (SOLVES ? i : bands - 1 - i) * ROWS;
    const global number *band = packed + first * (first + ROWS) / 2;
    tile_sums sums;
    sum_tile(sums, band, x, stride, first);
    finish_tile(x + first * stride, stride, alpha, sums, band + first * ROWS);
  }
}

OUTLINE void clear_rows(global number *to, const int count) {
  for (int i = 0; i < count * TILE_VECTORS; i++) ((global vector *)to)[i] = 0;
}

OUTLINE void store_strip(global number *to, const long row_stride, const long col_stride,
                         const global number *strip, const int rows, const int cols) {
  const bool is_near = abs(row_stride) * rows + abs(col_stride) * cols < INT_MAX;
  const block as_rows = {strip, COLS, 1, rows, cols}, as_columns = {strip, 1, COLS, cols, rows};
  if (is_near && col_stride == 1) {
    pack_rows(to, row_stride, &as_rows);
  } else if (is_near && row_stride == 1) {
    pack_rows(to, col_stride, &as_columns);
  } else {
    UNROLL_BY(1) for (int i = 0; i < rows * cols; i++) {
      to[i / cols * row_stride + i % cols * col_stride] = strip[i / cols * COLS + i % cols];
    }
  }
}

// An upper triangle comes reversed, and b and c do not. A share of the scratch holds a strip with
// ROWS spare rows at each end, and then the triangle.
KERNEL(1)
diagonal_block(const int m, const int n, const number alpha, const global stored *a,
               const layout a_at, const int conjugate, const int unit_diagonal,
               const global number *b, const layout b_at, global number *c, const layout c_at,
               const int is_upper, global number *scratch, const long share) {
  global number *strip = scratch + get_group_id(0) * share + ROWS * COLS;
  global number *packed = strip + (m + ROWS) * COLS;
  global vector *first_row = (global vector *)(strip + (is_upper ? m - 1 : 0) * COLS);
  const triangle t = {a + a_at.offset, a_at.row_stride, a_at.col_stride, m,
                      conjugate,       unit_diagonal};
  pack_triangle(packed, &t);

  const span run = cut(n, COLS, get_num_groups(0), get_group_id(0));
  for (int col = run.first; col < run.first + run.count; col += COLS) {
    const block given = {b + position(b_at, 0, 0, col), b_at.row_stride, b_at.col_stride, m,
                         MIN(COLS, n - col)};
    // Stale values would reach no result, but they could be subnormal, and slow.
    clear_rows(is_upper ? strip - ROWS * COLS : strip + m * COLS, ROWS);
    if (given.cols < COLS) clear_rows(strip, m);
    pack_rows(strip, COLS, &given);
    transform_strip(first_row, is_upper ? -TILE_VECTORS : TILE_VECTORS, m, alpha, packed);
    store_strip(c + position(c_at, 0, 0, col), c_at.row_stride, c_at.col_stride, strip, m,
                given.cols);
  }
}
