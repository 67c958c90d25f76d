// rotg and rotmg: one work-item makes a rotation, as reference BLAS defines it.

#include "common/prelude.cl"

#define SCALAR(name) global input *name, const long name##_at

// A device's quotient may be a few units off.
INLINE real divide(const real a, const real b) {
  const real rough = a / b, rest = fma(-rough, b, a);
  return isfinite(rest) && rest != 0 ? rough + rest / b : rough;
}

// That of the larger, or 0 if scaling would not help.
INLINE int exponent_of(const real a, const real b) {
  const real larger = fmax(fabs(a), fabs(b));
  return isfinite(larger) && larger != 0 ? ilogb(larger) : 0;
}

// As hypot(), which may be four units off.
INLINE real length_of(const real a, const real b) {
  if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) return fabs(a) + fabs(b);
  const int exponent = exponent_of(a, b);
  const real x = ldexp(a, -exponent), y = ldexp(b, -exponent);
  const real squares = fma(x, x, y * y), rough = sqrt(squares);
  return ldexp(rough + fma(-rough, rough, squares) / (2 * rough), exponent);
}

// rotg works on numbers that are scaled to about 1, since c and s are in range even where r is not.
#if COMPLEX

INLINE number shifted(const number z, const int exponent) {
  return (number)(ldexp(z.x, exponent), ldexp(z.y, exponent));
}

INLINE number phase_of(number z) {
  z = shifted(z, -exponent_of(z.x, z.y));
  const real size = length_of(z.x, z.y);
  return size == 0 ? (number)(1, 0) : (number)(divide(z.x, size), divide(z.y, size));
}

KERNEL(1)
rotg(SCALAR(a), SCALAR(b), SCALAR(c), SCALAR(s)) {
  const number f = a[a_at], g = b[b_at];
  const int exponent = exponent_of(fmax(fabs(f.x), fabs(f.y)), fmax(fabs(g.x), fabs(g.y)));
  const number x = shifted(f, -exponent), y = shifted(g, -exponent), phase = phase_of(f);
  const real x_size = length_of(x.x, x.y), size = length_of(x_size, length_of(y.x, y.y));
  const bool stays = g.x == 0 && g.y == 0;
  ((global real *)c)[c_at] = stays ? 1 : divide(x_size, size);
  s[s_at] = stays ? 0 : scale(phase, (number)(divide(y.x, size), divide(-y.y, size)));
  a[a_at] = stays ? f : shifted(phase * size, exponent);
}

#else

KERNEL(1)
rotg(SCALAR(a), SCALAR(b), SCALAR(c), SCALAR(s)) {
  const real f = widen(a[a_at]), g = widen(b[b_at]);
  const bool is_f_larger = fabs(f) > fabs(g);
  const int exponent = exponent_of(f, g);
  const real x = ldexp(f, -exponent), y = ldexp(g, -exponent);
  const real r = copysign(length_of(x, y), is_f_larger ? f : g);
  const real cosine = g == 0 ? 1 : f == 0 ? 0 : divide(x, r);
  const real sine = g == 0 ? 0 : f == 0 ? 1 : divide(y, r);
  a[a_at] = narrow(g == 0 ? f : ldexp(r, exponent));
  b[b_at] = narrow(is_f_larger || g == 0 ? sine : cosine != 0 ? divide(1, cosine) : 1);
  c[c_at] = narrow(cosine);
  s[s_at] = narrow(sine);
}

// The weights are kept between GAMMA^-2 and GAMMA^2, which float16 has to hold.
#define GAMMA ((real)(INPUT == FLOAT16 ? 16 : 4096))

typedef struct {
  real flag, h11, h21, h12, h22;  // with the entries that the flag implies filled in
  real d1, d2, x1;
} rotation;

INLINE rotation eliminate(const real d1, const real d2, const real x1, const real y1) {
  const rotation none = {-1, 0, 0, 0, 0, 0, 0, 0};
  const real p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
  if (d1 < 0) return none;
  if (p2 == 0) return (rotation){-2, 1, 0, 0, 1, d1, d2, x1};
  if (fabs(q1) > fabs(q2)) {
    const real h21 = divide(-y1, x1), h12 = divide(p2, p1), u = 1 - h12 * h21;
    return u <= 0 ? none : (rotation){0, 1, h21, h12, 1, divide(d1, u), divide(d2, u), x1 * u};
  }
  const real h11 = divide(p1, p2), h22 = divide(x1, y1), u = 1 + h11 * h22;
  return q2 < 0 ? none : (rotation){1, h11, -1, 1, h22, divide(d2, u), divide(d1, u), y1 * u};
}

// Brings a weight into range, and returns the factor that its row of H needs.
INLINE real rescale(real *d) {
  real factor = 1;
  for (; *d != 0 && fabs(*d) <= 1 / (GAMMA * GAMMA); *d *= GAMMA * GAMMA) factor *= 1 / GAMMA;
  for (; isfinite(*d) && fabs(*d) >= GAMMA * GAMMA; *d *= 1 / (GAMMA * GAMMA)) factor *= GAMMA;
  return factor;
}

KERNEL(1)
rotmg(SCALAR(d1), SCALAR(d2), SCALAR(x1), SCALAR(y1), global input *param, const layout param_at) {
  rotation h = eliminate(widen(d1[d1_at]), widen(d2[d2_at]), widen(x1[x1_at]), widen(y1[y1_at]));
  const real top = h.flag == -2 ? 1 : rescale(&h.d1), bottom = h.flag == -2 ? 1 : rescale(&h.d2);
  const real flag = top == 1 && bottom == 1 ? h.flag : -1;
  d1[d1_at] = narrow(h.d1);
  d2[d2_at] = narrow(h.d2);
  x1[x1_at] = narrow(top * h.x1);
  param[position(param_at, 0, 0, 0)] = narrow(flag);
  if (flag == -1 || flag == 1) {
    param[position(param_at, 0, 1, 0)] = narrow(top * h.h11);
    param[position(param_at, 0, 4, 0)] = narrow(bottom * h.h22);
  }
  if (flag == -1 || flag == 0) {
    param[position(param_at, 0, 2, 0)] = narrow(bottom * h.h21);
    param[position(param_at, 0, 3, 0)] = narrow(top * h.h12);
  }
}

#endif
