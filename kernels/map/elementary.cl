// What the rows of csrc/ops/map/array_functions.h call, where OpenCL's own function is missing or
// differs from NumPy's.

#include "map/functions.cl"

#if IS_DOUBLE(INPUT)
#define CONSTANT(name) name
#else
#define CONSTANT(name) name##_F
#endif

#if COMPLEX
#include "map/complex.cl"

#elif IS_INTEGER(INPUT)

// The sign of x - y. Where uint64 meets a signed dtype, it holds that one's bits.
#define IS_WRAPPED(x, dtype) (INPUT == UINT64 && !IS_UNSIGNED(dtype) && (long)(x) < 0)
#define ORDER                                                                           \
  (IS_WRAPPED(x, X_DTYPE) != IS_WRAPPED(y, Y_DTYPE) ? (IS_WRAPPED(x, X_DTYPE) ? -1 : 1) \
                                                    : (x > y) - (x < y))

// OpenCL would take a longer shift modulo the width.
INLINE bool is_shift(const real count) {
  return (ulong)count < 8 * sizeof(real);
}

// A division by 0 traps on some devices, and so does that of the lowest integer by -1.
INLINE bool is_minus_one(const real y) {
  return !IS_UNSIGNED(INPUT) && y == (real)-1;
}

INLINE real truncated_remainder(const real x, const real y) {
  return y == 0 || is_minus_one(y) ? 0 : x % y;
}

INLINE real floor_quotient(const real x, const real y) {
  if (y == 0 || is_minus_one(y)) return x * y;
  return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

// A negative exponent gives the power's whole part.
INLINE real integer_pow(const real x, const long exponent) {
  if (exponent < 0 && !IS_UNSIGNED(INPUT) && x != 1 && !is_minus_one(x)) return 0;
  ulong power = 1, square = x;
  for (ulong bits = exponent; bits != 0; bits >>= 1, square *= square) {
    if (bits & 1) power *= square;
  }
  return power;
}

#else

#define truncated_remainder fmod
#define CIRCULAR(function) function(x)

#if USES_NATIVE
// Near zero the difference would cancel, and x itself is right in float16.
INLINE float quick_tanh(const float x) {
  const float far = fma(-2, native_recip(native_exp2(2 * M_LOG2E_F * x) + 1), 1);
  return fabs(x) < 0x1p-7f ? x : far;
}
#define TANH quick_tanh
#else
#define TANH tanh
#endif

// These roots are rounded correctly as they are.
#if IS_DOUBLE(INPUT) || defined(__x86_64__) || defined(__aarch64__)
#define ROUNDED_SQRT sqrt
#else
#define ROUNDED_SQRT CORRECTED_SQRT
#endif

// The constant exponents that programs use most need no logarithm.
#define HAS_EXPONENT(value) (ARRAYS == 1 && alpha == (value))
#define REAL_POWER                                                               \
  (HAS_EXPONENT(2)      ? x * x                                                  \
   : HAS_EXPONENT(3)    ? x * x * x                                              \
   : HAS_EXPONENT(0.5f) ? (x == -INFINITY || x == 0 ? fabs(x) : ROUNDED_SQRT(x)) \
                        : pow(x, y))

// The remainder is exact, so the rest is within a rounding of a multiple of y.
INLINE real floor_quotient(const real x, const real y) {
  if (y == 0) return x / y;
  const real rest = fmod(x, y);
  const real whole = rint(divide(x - rest, y)) - (rest != 0 && (rest < 0) != (y < 0));
  return whole == 0 ? copysign((real)0, x / y) : whole;
}

// As nextafter(), among the numbers of the output's dtype.
INLINE real next_element(const real x, const real y) {
#if IS_16_BIT(OUTPUT)
  if (x == y || isnan(x) || isnan(y)) return x == y ? y : NAN;
  if (x == 0) return copysign(widen_output(1), y);
  return widen_output(narrow(x) + ((x < y) == (x > 0) ? 1 : -1));
#else
  return x == y ? y : nextafter(x, y);  // Mesa's keeps the sign of x's zero
#endif
}

#endif

#if !COMPLEX
// It has the divisor's sign, as in Python.
INLINE real floor_remainder(const real x, const real y) {
  const real rest = truncated_remainder(x, y);
  if (rest == 0) return y < 0 ? -(real)0 : 0;
  return (rest < 0) != (y < 0) ? rest + y : rest;
}
#endif
