// a = (1 - v t v^H) r, by Householder's reflections.
//
// Row j of the square holds column j's products with all columns. Those left of its diagonal end as
// v^H v, from which t is made in the rest.

#include "factor/panel.cl"
#include "factor/reflection.cl"

// Divides column j by a power of two, and returns the exponent. With a length just under 1, its
// products with other columns stay in range as long as those columns do. A subnormal column's power
// is out of range, so it is applied in halves.
INLINE int normalise(const panel p, const int j) {
  const real size = magnitude(AT(p.a, find_largest(p, j, j), j));
  const int of_size = clamp(ilogb(size), LIMIT(MIN_EXP) - LIMIT(MANT_DIG), LIMIT(MAX_EXP));
  const int exponent = of_size + 1 + CEIL_DIV(32 - clz(p.rows), 2);
  const real first = ldexp((real)1, -exponent / 2);
  const real second = ldexp((real)1, exponent / 2 - exponent);
  SYNC;
  SHARED_FOR(i, j, p.rows) AT(p.a, i, j) = AT(p.a, i, j) * first * second;
  SYNC;
  return exponent;
}

// Of what lies below row j. Each column's sum is cut into slices, to keep all work-items busy.
INLINE void multiply_columns(const panel p, const int j) {
  const int slices = GROUP_SIZE > 1 ? max(1, GROUP_SIZE / p.cols) : 1;
  SHARED_FOR(task, 0, p.cols * slices) {
    const SPACE number *x = &AT(p.a, 0, j), *y = &AT(p.a, 0, task / slices);
    number sum = 0;
#if GROUP_SIZE == 1 && !COMPLEX && defined(__x86_64__)
    PRAGMA(clang loop vectorize(enable) interleave_count(4))  // which allows it to reorder the sum
#endif
    for (int i = j + 1 + task % slices; i < p.rows; i += slices) {
      sum += times(conjugate(x[i]), y[i]);
    }
    p.spare[task] = sum;
  }
  SYNC;
  SHARED_FOR(col, 0, p.cols) {
    number sum = 0;
    for (int i = 0; i < slices; i++) sum += p.spare[col * slices + i];
    AT(p.square, j, col) = sum;
  }
  SYNC;
}

// v^H times a column.
INLINE number projection(const panel p, const reflection h, const int j, const int col) {
  return multiply_add(conjugate(h.gain), AT(p.square, j, col), AT(p.a, j, col));
}

INLINE void reflect(const panel p, const int j) {
  const int exponent = normalise(p, j);
  multiply_columns(p, j);
  const reflection h = reflection_for(AT(p.a, j, j), real_part(AT(p.square, j, j)));
  SPACE number *v = &AT(p.a, 0, j);
  SHARED_FOR(i, j + 1, p.rows) v[i] = times(h.gain, v[i]);
  for (int col = j + 1; col < p.cols; col++) {
    const number by = -times(conjugate(h.tau), projection(p, h, j, col));
    SHARED_FOR(i, j + 1, p.rows) AT(p.a, i, col) = multiply_add(v[i], by, AT(p.a, i, col));
  }
  SYNC;
  SHARED_FOR(col, 0, p.cols) {
    const number along = projection(p, h, j, col);
    AT(p.square, j, col) = col == j ? h.tau : conjugate(along);
    if (col > j) AT(p.a, j, col) -= times(conjugate(h.tau), along);
    if (col == j) AT(p.a, j, j) = from_real(ldexp(h.beta, exponent));
  }
  SYNC;
}

INLINE void store_row_of_t(const panel p, const int i) {
  for (int j = 0; j < p.cols; j++) {
    number sum = 0;
    for (int c = i; c < j; c++) sum = multiply_add(AT(p.square, i, c), AT(p.square, j, c), sum);
    if (j > i) AT(p.square, i, j) = -times(AT(p.square, j, j), sum);
    STORED_AT(p.t, i, j) = j < i ? 0 : AT(p.square, i, j);
  }
}

static void factorise(const panel p) {
  for (int j = 0; j < p.cols; j++) reflect(p, j);
  SHARED_FOR(i, 0, p.cols) store_row_of_t(p, i);
  SHARED_FOR(i, 0, p.rows) {
    for (int j = 0; j < p.cols; j++) {
      STORED_AT(p.factors, i, j) = i <= j ? AT(p.a, i, j) : 0;
      STORED_AT(p.v, i, j) = i > j ? AT(p.a, i, j) : from_real(i == j);
    }
  }
}
