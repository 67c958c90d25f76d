// The table of reductions. docs/maps.md says how to add a row.
#pragma once

#include "ops/map/functions.h"

// kernels/reduce/reduce.cl numbers them alike.
typedef enum {
  CLB_FOLD,    // `step` takes x and y into a total `a`, which starts as the identity
  CLB_INNER,   // the fold of a dot, whose complex sums a CPU keeps as real ones
  CLB_NORM,    // the 2-norm of `step`, with no needless overflow or underflow
  CLB_SEARCH,  // the index of the first greatest `step`. A NaN beats all, and an empty search is 0
} clb_method;

typedef struct {
  const char *name;
  int arity;  // the inputs are x and y
  clb_expression step;
  clb_method method;
  bool is_simd;           // `step` also holds for a CPU's vectors
  bool is_real;           // the result, even of complex inputs
  bool carries_exponent;  // a product of floats does, beside each total: see fold.cl
  // For a fold that is more than a sum: the total of nothing, that of two totals a and b, and the
  // result, from the total a of `count` elements.
  const char *identity, *combine, *result;
} clb_reduction_row;

// clang-format off
#define CLB_REDUCTIONS(ROW) \
  ROW(CLB_DOT, "dot", 2, CLB_FLOATS("multiply_add(x, y, a)"), CLB_INNER, .is_simd = true) \
  ROW(CLB_SUM, "sum", 1, CLB_NUMBERS("a + x"), CLB_FOLD, .is_simd = true) \
  ROW(CLB_INTEGER_DOT, "integer_dot", 2, CLB_INTEGERS("a + x * y"), CLB_FOLD, .is_simd = true) \
  ROW(CLB_MEAN, "mean", 1, CLB_FLOATS("a + x"), CLB_FOLD, .is_simd = true, \
      .result = "quotient(a, from_real(count))") \
  ROW(CLB_SQUARED_DISTANCE, "squared_distance", 2, CLB_FLOATS("a + (x - y) * (x - y)"), CLB_FOLD, \
      .is_simd = true, .is_real = true, .result = "add_parts(a)") \
  ROW(CLB_PROD, "prod", 1, CLB_NUMBERS("times(a, x)"), CLB_FOLD, .is_simd = true, \
      .carries_exponent = true, .identity = "from_real(1)", .combine = "times(a, b)") \
  ROW(CLB_MAX, "max", 1, CLB_ORDERED("MAXIMUM(a, x)"), CLB_FOLD, .is_simd = true, \
      .identity = "INPUT == BOOL ? 0 : LOWEST", .combine = "MAXIMUM(a, b)") \
  ROW(CLB_MIN, "min", 1, CLB_ORDERED("MINIMUM(a, x)"), CLB_FOLD, .is_simd = true, \
      .identity = "HIGHEST", .combine = "MINIMUM(a, b)") \
  ROW(CLB_ASUM, "asum", 1, CLB_FLOATS("a + fabs(x)"), CLB_FOLD, .is_simd = true, .is_real = true, \
      .result = "add_parts(a)") \
  ROW(CLB_NRM2, "nrm2", 1, CLB_FLOATS("x"), CLB_NORM, .is_simd = true, .is_real = true) \
  ROW(CLB_IMAX, "imax", 1, CLB_NUMBERS("real_part(x)"), CLB_SEARCH, .is_simd = true) \
  ROW(CLB_IMIN, "imin", 1, {"-x", "-real_part(x)", "~x"}, CLB_SEARCH, .is_simd = true) \
  ROW(CLB_IAMAX, "iamax", 1, CLB_FLOATS("add_parts(fabs(x))"), CLB_SEARCH, .is_simd = true) \
  ROW(CLB_IAMIN, "iamin", 1, CLB_FLOATS("-add_parts(fabs(x))"), CLB_SEARCH, .is_simd = true)
// clang-format on

typedef enum { CLB_REDUCTIONS(CLB_ROW_ID) CLB_REDUCTION_COUNT } clb_reduction;
extern const clb_reduction_row clb_reductions[CLB_REDUCTION_COUNT];
