// sums += a x along a band's diagonals: in vectors if they lie along memory, else by elements.

#include "lines/cpu_band.cl"

// A compiler's own vectors would gather their elements, which is slower than none.
#define SCALAR_LOOP PRAGMA(clang loop vectorize(disable) unroll(disable))

// One vector of rows, of neighbouring diagonals that lie `across` apart. Where a vector fills a
// cache line, nearly every load of x would straddle two, so it is cheaper to shift x in registers.
INLINE void add_neighbours(vector parts[PARTS], const global input *elements, const long across,
                           const int diagonals, const global number *x) {
  const bool shifts = !COMPLEX && sizeof(vector) == LINE_BYTES && diagonals <= LANES;
  const vector first = load_numbers(x), last = load_numbers(x + diagonals - 1);
  FOR_EACH_STREAM(diagonals) {
    lane_places places = lane_numbers() + s;
    places = places < LANES ? places : places + (LANES + 1 - diagonals);
    const vector factors = shifts ? pick_reals(first, last, places) : load_numbers(x + s);
    add_products(parts, factors, load_vector(elements + s * across));
    PREFETCH(elements + s * across + NEAR_AHEAD);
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
