// sums += a x for a part of a band, along its rows, its columns or its diagonals: whichever lie
// along memory. x is indexed by column, and sums by row.

#include "level2/cpu_lines.cl"

#define FEW_DIAGONALS (7 / PARTS)  // which would fill too little of a tile
// A compiler's own vectors would gather their elements, which is slower than none.
#define SCALAR_LOOP PRAGMA(clang loop vectorize(disable) unroll(disable))

typedef struct {
  const global input *origin;
  long row_stride, col_stride;
  int top, bottom, left, right;
  int low, high;  // col - row is from `low` up to `high`
  bool conjugate;
} band;

// The lines as rows or as columns, without those that store nothing. So the first and the last
// corner are stored, and if the strides are positive, the whole rectangle lies in the buffer.
INLINE band band_of(const lines *a, const bool as_rows) {
  const int count = min(a->count, a->length + a->before), length = min(a->length, count + a->after);
  const band rows = {a->origin,    a->stride,          a->step, 0, count, 0, length, -a->before,
                     a->after + 1, a->conjugate_dotted};
  const band columns = {a->origin, a->step,       a->stride,         0, length, 0, count,
                        -a->after, a->before + 1, a->conjugate_added};
  return as_rows ? rows : columns;
}

// Keeps only the diagonals from `near` up to `far` of a triangle, counted from the main one.
INLINE band between(band a, const int near, const int far) {
  const bool is_upper = a.high > 1;
  a.low = is_upper ? near : max(a.low, 1 - far);
  a.high = is_upper ? min(a.high, far) : 1 - near;
  return a;
}

INLINE band with_rows(band a, const int top, const int bottom) {
  a.top = max(a.top, top);
  a.bottom = min(a.bottom, bottom);
  return a;
}

INLINE band with_cols(band a, const int left, const int right) {
  a.left = max(a.left, left);
  a.right = min(a.right, right);
  return a;
}

INLINE const global input *address_in(const band *a, const int row, const int col) {
  return a->origin + row * a->row_stride + col * a->col_stride;
}

INLINE bool runs_diagonally(const band *a) {
  return a->row_stride + a->col_stride == 1;
}

INLINE bool has_tiles(const band *a) {
  return min(a->row_stride, a->col_stride) > 0 && (a->row_stride == 1 || a->col_stride == 1);
}

// One vector of rows, of neighbouring diagonals that lie `across` apart. Where a vector fills a
// cache line, nearly every load of x would straddle two, so it is cheaper to shift x in registers.
INLINE void add_neighbours(vector parts[PARTS], const global input *elements, const long across,
                           const int diagonals, const global number *x) {
  const bool shifts = !COMPLEX && sizeof(vector) == LINE_BYTES && diagonals <= LANES;
  const vector first = load_numbers(x), last = load_numbers(x + diagonals - 1);
  FOR_EACH_STREAM(diagonals) {
    lane_places places = lane_numbers() + s;
    places = places < LANES ? places : places + (LANES + 1 - diagonals);
    const vector factors =
        shifts ? shuffle2(first, last, JOIN(as_u, VECTOR_OF(WHOLE))(places)) : load_numbers(x + s);
    add_products(parts, factors, load_vector(elements + s * across));
  }
}

// The same for `count` rows, in whole vectors.
INLINE void add_vectors(const global input *elements, const long across, const int diagonals,
                        const bool conjugate, const long count, const global number *restrict x,
                        global number *restrict sums) {
  UNROLL_BY(1)
  for (long i = 0; i < count; i += LANES) {
    vector parts[PARTS] = {0};
    add_neighbours(parts, elements + i, across, diagonals, x + i);
    store_numbers(sums + i, load_numbers(sums + i) + join_parts(parts, false, conjugate));
  }
}

OUTLINE void add_streams(const global input *elements, const long across, const bool conjugate,
                         const long count, const global number *restrict x,
                         global number *restrict sums) {
  add_vectors(elements, across, STREAMS, conjugate, count, x, sums);
}

// The same for up to STREAMS diagonals of any stride, an element at a time.
OUTLINE void add_elements(const band *restrict a, const global input *elements, const int diagonals,
                          const long count, const global number *restrict x,
                          global number *restrict sums) {
  const long along = a->row_stride + a->col_stride;
  SCALAR_LOOP
  for (long i = 0; i < count; i++, elements += along) {
    number sum = sums[i];
    FOR_EACH_STREAM(STREAMS) {
      if (s == diagonals) break;
      const number element = widen(elements[s * a->col_stride]);
      sum = multiply_add(conjugate_if(a->conjugate, element), x[i + s], sum);
    }
    sums[i] = sum;
  }
}

OUTLINE void add_diagonal(const band *restrict a, const int offset, int top, int bottom,
                          const global number *restrict x, global number *restrict sums) {
  top = max(top, a->left - offset);
  bottom = min(bottom, a->right - offset);
  if (top >= bottom) return;
  const long count = runs_diagonally(a) ? (bottom - top) & -LANES : 0;
  const global input *elements = address_in(a, top, top + offset);
  x += top + offset;
  sums += top;
  add_vectors(elements, 0, 1, a->conjugate, count, x, sums);
  if (top + count < bottom)
    add_elements(a, elements + count, 1, bottom - top - count, x + count, sums + count);
}

// STREAMS diagonals go together through the rows that they all have, and the rest one by one.
OUTLINE void add_diagonals(const band *a, const global number *x, global number *sums) {
  const int end = min(a->high, a->right - a->top);
  int offset = max(a->low, a->left - a->bottom + 1);
  for (; offset + (runs_diagonally(a) ? STREAMS : 1) <= end; offset += STREAMS) {
    const int diagonals = min(STREAMS, end - offset), top = max(a->top, a->left - offset);
    const global input *elements = address_in(a, top, top + offset);
    const int count = max(0, min(a->bottom, a->right - offset - (diagonals - 1)) - top);
    const int whole = runs_diagonally(a) ? count & -LANES : 0;
    if (whole > 0)
      add_streams(elements, a->col_stride, a->conjugate, whole, x + top + offset, sums + top);
    if (whole < count) {
      add_elements(a, elements + whole, diagonals, count - whole, x + top + whole + offset,
                   sums + top + whole);
    }
    if (count == a->bottom - a->top) continue;
    UNROLL_BY(1)
    for (int s = 0; s < diagonals; s++) {
      add_diagonal(a, offset + s, a->top, top, x, sums);
      add_diagonal(a, offset + s, top + count, a->bottom, x, sums);
    }
  }
  for (; offset < end; offset++) add_diagonal(a, offset, a->top, a->bottom, x, sums);
}

// Rows and columns go in square tiles of LANES. One may overhang the band, and is then masked.
INLINE bool is_whole_tile(const int first, const int end) {
  return first + LANES - 1 <= 0 && end >= LANES;
}

// The lanes of a tile's row or column s that lie in the band: from `first` + s up to `end` + s.
INLINE lane_places lanes_within(const int first, const int end, const int s) {
  const lane_places places = lane_numbers() - s;
  return places >= first & places < end;
}

INLINE void dot_tile(vector parts[LANES][PARTS], const global input *elements, const long stride,
                     const vector x, const bool is_whole, const int first, const int end) {
  FOR_EACH_STREAM(LANES) {
    const lane_places counts = is_whole ? -1 : lanes_within(first, end, s);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
      const vector sum = fma(spread_part(x, part), load_vector(elements), parts[s][part]);
      parts[s][part] = counts ? sum : parts[s][part];
    }
    elements += stride;
  }
}

// Lane s gets the sum of all lanes of dots[s]. Each round interleaves the vectors in pairs.
INLINE vector add_each(vector dots[LANES]) {
#if COMPLEX
  number totals[LANES] __attribute__((aligned(sizeof(vector))));
  FOR_EACH_STREAM(LANES) totals[s] = add_lanes(dots[s]);
  return *(const vector *)totals;
#else
  UNROLL
  for (int count = LANES / 2; count > 0; count /= 2) {
    FOR_EACH_STREAM(LANES / 2) {
      if (s >= count) continue;
      vector low, high;
      low.even = dots[s].lo, low.odd = dots[s + count].lo;
      high.even = dots[s].hi, high.odd = dots[s + count].hi;
      dots[s] = low + high;
    }
  }
  return dots[0];
#endif
}

// One row of tiles, of `count` columns. Its first row has those from `first` up to `end`.
OUTLINE void add_rows(const global input *elements, const long stride, const bool conjugate,
                      const int count, const int first, const int end,
                      const global number *restrict x, global number *restrict sums) {
  vector parts[LANES][PARTS] = {{0}}, dots[LANES];
  for (long i = 0; i < count; i += LANES) {
    if (is_whole_tile(first - i, end - i)) {
      dot_tile(parts, elements + i, stride, load_numbers(x + i), true, 0, 0);
    } else {
      dot_tile(parts, elements + i, stride, load_numbers(x + i), false, first - i, end - i);
    }
  }
  FOR_EACH_STREAM(LANES) dots[s] = join_parts(parts[s], false, conjugate);
  store_numbers(sums, load_numbers(sums) + add_each(dots));
}

// Odd and even columns have sums of their own, which halves the chain of additions.
INLINE vector sum_tile(const global input *elements, const long stride, const bool conjugate,
                       const number factors[LANES], const bool is_whole, const int first,
                       const int end) {
  vector parts[2][PARTS] = {{0}};
  FOR_EACH_STREAM(LANES) {
    const lane_places counts = is_whole ? -1 : lanes_within(first, end, s);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
      const vector factor = part_of(factors[s], part), before = parts[s % 2][part];
      parts[s % 2][part] = counts ? fma(factor, load_vector(elements), before) : before;
    }
    elements += stride;
  }
  return join_parts(parts[0], false, conjugate) + join_parts(parts[1], false, conjugate);
}

// As add_rows(), for one column of tiles.
OUTLINE void add_columns(const global input *elements, const long stride, const bool conjugate,
                         const int count, const int first, const int end,
                         const global number *restrict x, global number *restrict sums) {
  number factors[LANES];
  FOR_EACH_STREAM(LANES) factors[s] = x[s];
  for (long i = 0; i < count; i += LANES) {
    const vector added =
        is_whole_tile(first - i, end - i)
            ? sum_tile(elements + i, stride, conjugate, factors, true, 0, 0)
            : sum_tile(elements + i, stride, conjugate, factors, false, first - i, end - i);
    store_numbers(sums + i, load_numbers(sums + i) + added);
  }
}

INLINE void add_tiles(const band *a, const global number *x, global number *sums) {
  if (a->col_stride == 1) {
    for (int row = a->top; row + LANES <= a->bottom; row += LANES) {
      const int first = row + a->low, end = row + a->high, col = max(a->left, first & -LANES);
      add_rows(address_in(a, row, col), a->row_stride, a->conjugate,
               min(a->right & -LANES, end + LANES - 1) - col, first - col, end - col, x + col,
               sums + row);
    }
  } else {
    for (int col = a->left; col + LANES <= a->right; col += LANES) {
      const int first = col + 1 - a->high, end = col + 1 - a->low,
                row = max(a->top, first & -LANES);
      add_columns(address_in(a, row, col), a->col_stride, a->conjugate,
                  min(a->bottom & -LANES, end + LANES - 1) - row, first - row, end - row, x + col,
                  sums + row);
    }
  }
}

// `top` and `left` must be multiples of LANES.
INLINE void add_band(const band a, const global number *x, global number *sums) {
  if (a.low >= a.high) return;
  if (!has_tiles(&a) || a.high - a.low <= FEW_DIAGONALS) {
    add_diagonals(&a, x, sums);
    return;
  }
  add_tiles(&a, x, sums);
  if ((a.bottom | a.right) % LANES == 0) return;
  const band below = with_rows(a, a.bottom & -LANES, a.bottom);
  const band beside = with_cols(with_rows(a, a.top, below.top), a.right & -LANES, a.right);
  if (below.top < below.bottom) add_diagonals(&below, x, sums);
  if (beside.left < beside.right) add_diagonals(&beside, x, sums);
}
