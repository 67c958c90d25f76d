// GemvCpu: y = alpha a x + beta y.
//
// A work-item takes a part of the rows and a slice of the columns, and streams through STREAMS rows
// or columns of a at once. With several slices it leaves its sums in `partial`, and a second launch
// adds those up in order.

#include "cpu/vectors.cl"

// A piece of x or of the sums, which stays in the cache.
typedef union {
  number numbers[BLOCK_SIZE];
  vector vectors[BLOCK_SIZE / LANES];
} piece;

INLINE number add_lanes(const vector x) {
#if VECTOR_WIDTH == 16
  const quad four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif VECTOR_WIDTH == 8
  const quad four = x.lo + x.hi;
#elif VECTOR_WIDTH == 4
  const quad four = x;
#else
  const quad four = (quad)(x, 0, 0);
#endif
#if COMPLEX
  return four.lo + four.hi;
#else
  return (four.x + four.z) + (four.y + four.w);
#endif
}

// Each number's real or imaginary part, in both of its places.
INLINE vector spread_part(vector x, const int part) {
#if COMPLEX
  if (part) {
    x.even = x.odd;
  } else {
    x.odd = x.even;
  }
#endif
  return x;
}

INLINE real part_of(const number x, const int part) {
#if COMPLEX
  return part ? x.y : x.x;
#else
  return x;
#endif
}

// Adds to the sums of `count` rows, which start at `first` and lie `gap` apart, their dot products.
INLINE void dot_rows(piece *sums, const block a, const piece *x, const int count, const int first,
                     const int gap) {
  const global input *row = a.start + first * a.row_stride;
  const long stride = gap * a.row_stride;
  const int vectors = a.col_stride == 1 ? a.cols / LANES : 0;
  number totals[STREAMS];
  UNROLL
  for (int i = 0; i < count; i++) totals[i] = sums->numbers[first + i * gap];
  if (vectors > 0) {
    vector parts[STREAMS][PARTS];
    UNROLL
    for (int i = 0; i < count; i++) parts[i][0] = parts[i][PARTS - 1] = 0;
    for (int v = 0; v < vectors; v++) {
      UNROLL
      for (int i = 0; i < count; i++) {
        const vector elements = load_vector(row + i * stride + v * LANES);
        UNROLL
        for (int part = 0; part < PARTS; part++) {
          parts[i][part] = fma(spread_part(x->vectors[v], part), elements, parts[i][part]);
        }
      }
    }
    UNROLL
    for (int i = 0; i < count; i++) {
      totals[i] += add_lanes(join_parts(parts[i], false, false));
    }
  }
  for (int j = vectors * LANES; j < a.cols; j++) {
    UNROLL
    for (int i = 0; i < count; i++) {
      totals[i] = multiply_add(widen(row[i * stride + j * a.col_stride]), x->numbers[j], totals[i]);
    }
  }
  UNROLL
  for (int i = 0; i < count; i++) sums->numbers[first + i * gap] = totals[i];
}

// Adds to the sums `count` columns, which start at `first` and lie `gap` apart, times their x.
INLINE void add_columns(piece *sums, const block a, const piece *x, const int count,
                        const int first, const int gap) {
  const global input *col = a.start + first * a.col_stride;
  const long stride = gap * a.col_stride;
  const int vectors = a.row_stride == 1 ? a.rows / LANES : 0;
  number factors[STREAMS];
  UNROLL
  for (int j = 0; j < count; j++) factors[j] = x->numbers[first + j * gap];
  for (int v = 0; v < vectors; v++) {
    vector parts[PARTS];
    parts[0] = parts[PARTS - 1] = 0;
    UNROLL
    for (int j = 0; j < count; j++) {
      const vector elements = load_vector(col + j * stride + v * LANES);
      UNROLL
      for (int part = 0; part < PARTS; part++) {
        parts[part] = fma((vector)part_of(factors[j], part), elements, parts[part]);
      }
    }
    sums->vectors[v] += join_parts(parts, false, false);
  }
  for (int i = vectors * LANES; i < a.rows; i++) {
    number total = 0;
    UNROLL
    for (int j = 0; j < count; j++) {
      total = multiply_add(widen(col[j * stride + i * a.row_stride]), factors[j], total);
    }
    sums->numbers[i] += total;
  }
}

// Each stream takes a run of neighbouring rows, so that it reads in order even if they are short.
OUTLINE void multiply_by_rows(piece *restrict sums, const block *from, const piece *restrict x) {
  const block a = *from;
  const int gap = a.rows / STREAMS;
  for (int i = 0; i < gap; i++) dot_rows(sums, a, x, STREAMS, i, gap);
  for (int i = gap * STREAMS; i < a.rows; i++) dot_rows(sums, a, x, 1, i, 0);
}

OUTLINE void multiply_by_columns(piece *restrict sums, const block *from, const piece *restrict x) {
  const block a = *from;
  const int gap = a.cols / STREAMS;
  for (int j = 0; j < gap; j++) add_columns(sums, a, x, STREAMS, j, gap);
  for (int j = gap * STREAMS; j < a.cols; j++) add_columns(sums, a, x, 1, j, 0);
}

OUTLINE void read_piece(piece *restrict to, const global input *x, const long stride,
                        const int count, const bool conjugate) {
  const int vectors = stride == 1 && !conjugate ? count / LANES : 0;
  for (int v = 0; v < vectors; v++) to->vectors[v] = load_vector(x + v * LANES);
  UNROLL_BY(1) for (int i = vectors * LANES; i < count; i++) {
    to->numbers[i] = conjugate_if(conjugate, widen(x[i * stride]));
  }
}

OUTLINE void update_piece(global output *y, const long stride, const int count, const number alpha,
                          const piece *sums, const bool conjugate, const number beta) {
  const int vectors = stride == 1 && !conjugate ? count / LANES : 0;
  for (int v = 0; v < vectors; v++) update_vector(y + v * LANES, alpha, sums->vectors[v], beta);
  UNROLL_BY(1) for (int i = vectors * LANES; i < count; i++) {
    update(y + i * stride, alpha, conjugate_if(conjugate, sums->numbers[i]), beta);
  }
}

OUTLINE void add_slices(piece *restrict sums, const global number *partial, const long stride,
                        const int slices, const int count) {
  for (int slice = 0; slice < slices; slice++) {
    for (int i = 0; i < count; i++) sums->numbers[i] += partial[slice * stride + i];
  }
}

// conj(a) x = conj(a conj(x)), so the loops over a never conjugate.
KERNEL(1)
gemv(const int m, const long n, const number alpha, const number beta, const global input *a,
     const layout a_at, const global input *x, const layout x_at, global output *y,
     const layout y_at, const int conjugate_a, const int conjugate_x, const int by_columns,
     const int row_parts, const int slices, global number *partial, const int is_second_launch) {
  const int slice = get_group_id(0) / row_parts;
  const span rows = cut(m, LANES, row_parts, get_group_id(0) % row_parts);
  const span cols = cut(is_second_launch ? 0 : n, LANES, slices, slice);
  piece sums, x_piece;
  block part = {.row_stride = a_at.row_stride, .col_stride = a_at.col_stride};

  for (long row = rows.first; row < rows.first + rows.count; row += BLOCK_SIZE) {
    part.rows = MIN(BLOCK_SIZE, rows.first + rows.count - row);
    for (int v = 0; v < CEIL_DIV(part.rows, LANES); v++) sums.vectors[v] = 0;
    for (long col = cols.first; col < cols.first + cols.count; col += BLOCK_SIZE) {
      part.start = a + position(a_at, 0, row, col);
      part.cols = MIN(BLOCK_SIZE, cols.first + cols.count - col);
      read_piece(&x_piece, x + position(x_at, 0, col, 0), x_at.row_stride, part.cols,
                 conjugate_a != conjugate_x);
      if (by_columns) {
        multiply_by_columns(&sums, &part, &x_piece);
      } else {
        multiply_by_rows(&sums, &part, &x_piece);
      }
    }
    if (is_second_launch) add_slices(&sums, partial + row, m, slices, part.rows);
    if (is_second_launch || slices == 1) {
      update_piece(y + position(y_at, 0, row, 0), y_at.row_stride, part.rows, alpha, &sums,
                   conjugate_a, beta);
    } else {
      for (int i = 0; i < part.rows; i++) partial[(long)slice * m + row + i] = sums.numbers[i];
    }
  }
}
