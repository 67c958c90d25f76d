// The rows of functions.h that Python calls on Arrays. Each has the name of its ufunc in NumPy or
// SciPy. What they call is in kernels/map/elementary.cl and kernels/map/complex.cl.
#pragma once

// clang-format off
#define CLB_OPERATOR (CLB_ARITHMETIC | CLB_SIMD)
#define CLB_TEST (CLB_PREDICATE | CLB_LOGICAL)

#define CLB_ARITHMETIC_FUNCTIONS(ROW) \
  ROW(CLB_MAP_ADD, "add", 2, CLB_NUMBERS("x + y"), .traits = CLB_OPERATOR | CLB_LOGICAL) \
  ROW(CLB_MAP_SUBTRACT, "subtract", 2, CLB_NUMBERS("x - y"), .traits = CLB_OPERATOR) \
  ROW(CLB_MAP_MULTIPLY, "multiply", 2, CLB_NUMBERS("times(y, x)"), .traits = CLB_OPERATOR | CLB_LOGICAL) \
  ROW(CLB_MAP_DIVIDE, "divide", 2, CLB_FLOATS("quotient(x, y)"), .traits = CLB_OPERATOR) \
  ROW(CLB_MAP_FLOOR_DIVIDE, "floor_divide", 2, CLB_ORDERED("floor_quotient(x, y)")) \
  ROW(CLB_MAP_REMAINDER, "remainder", 2, CLB_ORDERED("floor_remainder(x, y)")) \
  ROW(CLB_MAP_FMOD, "fmod", 2, CLB_ORDERED("truncated_remainder(x, y)")) \
  ROW(CLB_MAP_POWER, "power", 2, {"REAL_POWER", "complex_pow(x, y)", "integer_pow(x, y)"}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_POSITIVE, "positive", 1, CLB_NUMBERS("x"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_NEGATIVE, "negative", 1, CLB_NUMBERS("-x"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_CONJUGATE, "conjugate", 1, CLB_NUMBERS("conjugate_if(true, x)")) \
  ROW(CLB_MAP_SQUARE, "square", 1, CLB_NUMBERS("times(x, x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_RECIPROCAL, "reciprocal", 1, {"quotient(1, x)", "quotient(from_real(1), x)", "integer_pow(x, -1)"}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ABSOLUTE, "absolute", 1, {"fabs(x)", "from_real(hypot(x.x, x.y))", "x < 0 ? -x : x"}, .traits = CLB_REAL_SIMD | CLB_LOGICAL | CLB_REAL_RESULT) \
  ROW(CLB_MAP_FABS, "fabs", 1, CLB_REALS("fabs(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_SIGN, "sign", 1, {"x == 0 ? 0 : x != x ? x : x > 0 ? 1 : -1", "complex_sign(x)", "(x > 0) - (x < 0)"}) \
  ROW(CLB_MAP_COPYSIGN, "copysign", 2, CLB_REALS("copysign(x, y)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_NEXTAFTER, "nextafter", 2, CLB_REALS("next_element(x, y)")) \
  ROW(CLB_MAP_FLOOR, "floor", 1, {"floor(x)", NULL, "x"}, .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_CEIL, "ceil", 1, {"ceil(x)", NULL, "x"}, .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_TRUNC, "trunc", 1, {"trunc(x)", NULL, "x"}, .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_RINT, "rint", 1, CLB_FLOATS("rint(x)"), .traits = CLB_SIMD)

#define CLB_ELEMENTARY_FUNCTIONS(ROW) \
  ROW(CLB_MAP_SQRT, "sqrt", 1, {"ROUNDED_SQRT(x)", "complex_sqrt(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_CBRT, "cbrt", 1, CLB_REALS("cbrt(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_HYPOT, "hypot", 2, CLB_REALS("hypot(x, y)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_EXP, "exp", 1, {"exp(x)", "complex_exp(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_EXP2, "exp2", 1, CLB_REALS("exp2(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_EXPM1, "expm1", 1, {"expm1(x)", "complex_expm1(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_LOG, "log", 1, {"log(x)", "complex_log(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_LOG2, "log2", 1, {"log2(x)", "complex_log(x) * CONSTANT(M_LOG2E)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_LOG10, "log10", 1, {"log10(x)", "complex_log(x) * CONSTANT(M_LOG10E)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_LOG1P, "log1p", 1, {"log1p(x)", "complex_log1p(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_LOGADDEXP, "logaddexp", 2, CLB_REALS("x == y ? x + CONSTANT(M_LN2) : fmax(x, y) + log1p(exp(-fabs(x - y)))"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_SIN, "sin", 1, {"CIRCULAR(sin)", "complex_sinh(x.yx).yx", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_COS, "cos", 1, {"CIRCULAR(cos)", "complex_cosh((number)(-x.y, x.x))", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_TAN, "tan", 1, {"CIRCULAR(tan)", "complex_tanh(x.yx).yx", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_SINH, "sinh", 1, {"sinh(x)", "complex_sinh(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_COSH, "cosh", 1, {"cosh(x)", "complex_cosh(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_TANH, "tanh", 1, {"TANH(x)", "complex_tanh(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCSIN, "arcsin", 1, {"asin(x)", "complex_asin(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCCOS, "arccos", 1, {"acos(x)", "complex_acos(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCTAN, "arctan", 1, {"atan(x)", "complex_atanh(x.yx).yx", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCTAN2, "arctan2", 2, CLB_REALS("atan2(x, y)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_ARCSINH, "arcsinh", 1, {"asinh(x)", "complex_asin(x.yx).yx", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCCOSH, "arccosh", 1, {"acosh(x)", "complex_acosh(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_ARCTANH, "arctanh", 1, {"atanh(x)", "complex_atanh(x)", NULL}, .traits = CLB_REAL_SIMD) \
  ROW(CLB_MAP_DEG2RAD, "deg2rad", 1, CLB_REALS("radians(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_RAD2DEG, "rad2deg", 1, CLB_REALS("degrees(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_ERF, "erf", 1, CLB_REALS("erf(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_ERFC, "erfc", 1, CLB_REALS("erfc(x)"), .traits = CLB_SIMD) \
  ROW(CLB_MAP_EXPIT, "expit", 1, CLB_REALS("1 / (1 + exp(-x))"), .traits = CLB_SIMD)

#define CLB_LOGICAL_FUNCTIONS(ROW) \
  ROW(CLB_MAP_EQUAL, "equal", 2, {"x == y", "all(x == y)", "ORDER == 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_NOT_EQUAL, "not_equal", 2, {"x != y", "any(x != y)", "ORDER != 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_LESS, "less", 2, {"x < y", NULL, "ORDER < 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_LESS_EQUAL, "less_equal", 2, {"x <= y", NULL, "ORDER <= 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_GREATER, "greater", 2, {"x > y", NULL, "ORDER > 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_GREATER_EQUAL, "greater_equal", 2, {"x >= y", NULL, "ORDER >= 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_ISNAN, "isnan", 1, {"isnan(x)", "any(isnan(x))", "0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_ISINF, "isinf", 1, {"isinf(x)", "any(isinf(x))", "0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_ISFINITE, "isfinite", 1, {"isfinite(x)", "all(isfinite(x))", "1"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_SIGNBIT, "signbit", 1, {"signbit(x)", NULL, "x < 0"}, .traits = CLB_TEST) \
  ROW(CLB_MAP_LOGICAL_NOT, "logical_not", 1, CLB_NUMBERS("equals(x, 0)"), .traits = CLB_TEST) \
  ROW(CLB_MAP_LOGICAL_AND, "logical_and", 2, CLB_NUMBERS("!equals(x, 0) && !equals(y, 0)"), .traits = CLB_TEST) \
  ROW(CLB_MAP_LOGICAL_OR, "logical_or", 2, CLB_NUMBERS("!equals(x, 0) || !equals(y, 0)"), .traits = CLB_TEST) \
  ROW(CLB_MAP_LOGICAL_XOR, "logical_xor", 2, CLB_NUMBERS("equals(x, 0) != equals(y, 0)"), .traits = CLB_TEST) \
  ROW(CLB_MAP_INVERT, "invert", 1, CLB_INTEGERS("INPUT == BOOL ? x ^ 1 : ~x"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_BITWISE_AND, "bitwise_and", 2, CLB_INTEGERS("x & y"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_BITWISE_OR, "bitwise_or", 2, CLB_INTEGERS("x | y"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_BITWISE_XOR, "bitwise_xor", 2, CLB_INTEGERS("x ^ y"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_LEFT_SHIFT, "left_shift", 2, CLB_INTEGERS("is_shift(y) ? x << y : 0")) \
  ROW(CLB_MAP_RIGHT_SHIFT, "right_shift", 2, CLB_INTEGERS("is_shift(y) ? x >> y : -(x < 0)")) \
  ROW(CLB_MAP_MAXIMUM, "maximum", 2, CLB_ORDERED("MAXIMUM(x, y)"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_MINIMUM, "minimum", 2, CLB_ORDERED("MINIMUM(x, y)"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_FMAX, "fmax", 2, CLB_ORDERED("x > y || y != y ? x : y"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_FMIN, "fmin", 2, CLB_ORDERED("x < y || y != y ? x : y"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_CLIP, "clip", 3, CLB_ORDERED("MINIMUM(MAXIMUM(x, y), w)"), .traits = CLB_SIMD | CLB_LOGICAL) \
  ROW(CLB_MAP_WHERE, "where", 3, {"w != 0 ? x : y", "w.x != 0 ? x : y", "w != 0 ? x : y"}, .traits = CLB_REAL_SIMD | CLB_LOGICAL)

#define CLB_ARRAY_FUNCTIONS(ROW) \
  CLB_ARITHMETIC_FUNCTIONS(ROW) CLB_ELEMENTARY_FUNCTIONS(ROW) CLB_LOGICAL_FUNCTIONS(ROW)
// clang-format on
