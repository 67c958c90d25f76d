// a = l l^H, from the lower triangle and a column at a time. A pivot that is not positive gives a
// NaN, which spreads to every later one.

#include "factor/panel.cl"

static void factorise(const panel p) {
  for (int j = 0; j < p.cols; j++) {
    subtract_earlier(p, j, &AT(p.a, j, 0), p.a.pitch, true);
    SYNC;
    const real pivot = real_part(AT(p.a, j, j)), root = pivot > 0 ? sqrt(pivot) : NAN;
    SYNC;
    SHARED_FOR(i, j, p.rows) AT(p.a, i, j) = i == j ? from_real(root) : AT(p.a, i, j) / root;
    SYNC;
  }
  SHARED_FOR(i, 0, p.rows) {
    for (int j = 0; j < p.cols; j++) STORED_AT(p.factors, i, j) = j <= i ? AT(p.a, i, j) : 0;
  }
}
