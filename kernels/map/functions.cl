// What the expressions of the maps and reductions may call, besides OpenCL's and the prelude's.

#include "common/prelude.cl"

#if COMPLEX
#define real_part(z) (z).x
#define add_parts(z) ((z).x + (z).y)
#else
#define real_part(z) (z)
#define add_parts(z) (z)
#endif

// The product of two elements. As in scale(), a real one on the left scales each part alone.
#define times scale

// alpha x + beta z, where a zero scalar keeps its operand's NaNs out.
#define AXPBY(x) \
  (!equals(alpha, 0) ? scale(alpha, x) + scale(beta, z) : equals(beta, 0) ? 0 : scale(beta, z))

// As in NumPy, a NaN wins.
#define MAXIMUM(x, y) ((x) > (y) || (x) != (x) ? (x) : (y))
#define MINIMUM(x, y) ((x) < (y) || (x) != (x) ? (x) : (y))

#if !IS_INTEGER(INPUT)
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#else
#define LOWEST (real)((real)-1 > 0 ? 0 : sizeof(real) == 8 ? LONG_MIN : INT_MIN)
#define HIGHEST (~LOWEST)
#endif

// A device's square root may be a few units off, which would show in sqrt(25). Its remainder tells
// by how much. This is for a real, or a vector of them.
#define CORRECTED_SQRT(x) \
  ((x) > 0 && isfinite(x) ? sqrt(x) + fma(-sqrt(x), sqrt(x), x) / (2 * sqrt(x)) : sqrt(x))

#if !IS_INTEGER(INPUT)
#include "common/divide.cl"

// Arithmetic, not memory, bounds some functions of float16. NVIDIA's native functions are within
// two units of a float, and float16 never reaches the ends of their range.
#ifdef __NV_CL_C_VERSION
#define USES_NATIVE (INPUT == FLOAT16)
#else
#define USES_NATIVE 0
#endif

// The corrections lose the sign of a zero.
INLINE number quotient(const number x, const number y) {
#if COMPLEX
  return divide(x, y);
#elif USES_NATIVE
  const float inverse = native_recip(y), guess = x * inverse;
  const float better = fma(fma(-guess, y, x), inverse, guess);
  return fabs(better) > 0 ? better : guess;
#else
  return copysign(divide(x, y), x / y);
#endif
}
#endif
