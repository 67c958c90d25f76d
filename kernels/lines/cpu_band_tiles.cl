// sums += a x along a band's rows or columns, whichever lie along memory, in square tiles of LANES.
// A tile may overhang the band, and is then masked.

#include "lines/cpu_band.cl"

// Stand-ins for an edge of the band that lies outside a tile. Their comparisons compile away.
#define FAR_BEFORE (-LANES)
#define FAR_AFTER LANES

// Whether the band starts or ends inside a tile, given where it does in the tile's first line.
INLINE bool starts_inside(const int first) {
  return first + LANES - 1 > 0;
}

INLINE bool ends_inside(const int end) {
  return end < LANES;
}

INLINE void dot_tile(vector parts[LANES][PARTS], const global input *elements, const long stride,
                     const vector x, const int first, const int end) {
  FOR_EACH_STREAM(LANES) {
    const lane_places counts = lanes_within(first, end, s);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
      const vector sum = MULTIPLY_ADD(spread_part(x, part), load_vector(elements), parts[s][part]);
      parts[s][part] = counts ? sum : parts[s][part];
    }
    elements += stride;
  }
}

// Lane s gets the sum of all lanes of dots[s]. Each round folds two vectors into one, whose runs of
// `count` lanes belong to them in turn.
INLINE vector add_each(vector dots[LANES]) {
  UNROLL
  for (int count = LANES / 2; count > 0; count /= 2) {
    const lane_places is_second = (lane_numbers() & count) != 0;
    const lane_places partners = (real_places() ^ count * PARTS) + (is_second & VECTOR_WIDTH);
    FOR_EACH_STREAM(LANES / 2) {
      if (s >= count) continue;
      const vector a = dots[s], b = dots[s + count];
      dots[s] = (is_second ? b : a) + pick_reals(a, b, partners);
    }
  }
  return dots[0];
}

// One row of tiles, of `count` columns. Its first row has those from `first` up to `end`.
OUTLINE void add_rows(const global input *elements, const long stride, const bool conjugate,
                      const int count, const int first, const int end,
                      const global number *restrict x, global number *restrict sums) {
  vector parts[LANES][PARTS] = {{0}}, dots[LANES];
  for (long i = 0; i < count; i += LANES) {
    const vector factors = load_numbers(x + i);
    if (!ends_inside(end - i) && !starts_inside(first - i)) {
      dot_tile(parts, elements + i, stride, factors, FAR_BEFORE, FAR_AFTER);
    } else if (!ends_inside(end - i)) {
      dot_tile(parts, elements + i, stride, factors, first - i, FAR_AFTER);
    } else if (!starts_inside(first - i)) {
      dot_tile(parts, elements + i, stride, factors, FAR_BEFORE, end - i);
    } else {
      dot_tile(parts, elements + i, stride, factors, first - i, end - i);
    }
  }
  FOR_EACH_STREAM(LANES) dots[s] = join_parts(parts[s], false, conjugate);
  store_numbers(sums, load_numbers(sums) + add_each(dots));
}

// Odd and even columns have sums of their own, which halves the chain of additions.
INLINE vector sum_tile(const global input *elements, const long stride, const bool conjugate,
                       const number factors[LANES], const int first, const int end) {
  vector parts[2][PARTS] = {{0}};
  FOR_EACH_STREAM(LANES) {
    const lane_places counts = lanes_within(first, end, s);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
      const vector factor = part_of(factors[s], part), before = parts[s % 2][part];
      parts[s % 2][part] = counts ? MULTIPLY_ADD(factor, load_vector(elements), before) : before;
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
        !ends_inside(end - i) && !starts_inside(first - i)
            ? sum_tile(elements + i, stride, conjugate, factors, FAR_BEFORE, FAR_AFTER)
            : sum_tile(elements + i, stride, conjugate, factors, first - i, end - i);
    store_numbers(sums + i, load_numbers(sums + i) + added);
  }
}

// Leaves out the last rows and columns, which fill no tile.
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
