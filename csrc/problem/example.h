// Random operands for a problem, and the means to tell whether its result is right. Each operand
// repeats a small table, so that the host neither moves nor checks large matrices.
#pragma once

#include <complex.h>

#include "problem/problem.h"

enum { CLB_MAX_PERIOD = 37 };

// Element (b, i, j) is values[(i + b row_shift) % rows][(j + b col_shift) % cols].
typedef struct {
  int rows, cols;
  int row_shift, col_shift;
} clb_periods;

typedef struct {
  clb_periods periods;
  double complex values[CLB_MAX_PERIOD][CLB_MAX_PERIOD];
  double bounds[CLB_MAX_PERIOD][CLB_MAX_PERIOD];  // on the error of each part, in a comparison
} clb_host_pattern;

static inline double complex clb_pattern_at(const clb_host_pattern *pattern, int64_t batch,
                                            int64_t row, int64_t col) {
  const clb_periods *is = &pattern->periods;
  return pattern
      ->values[(row + batch * is->row_shift) % is->rows][(col + batch * is->col_shift) % is->cols];
}

typedef struct clb_example {
  clb_host_pattern a, b;      // the inputs; b is unused if the problem has no second one
  clb_host_pattern c_before;  // the output: NaN where the operation must not read it
  clb_host_pattern c_after;
  // For a result that is no pattern: is given all of c, in row-major order, in c_after's stead.
  bool (*is_right)(const clb_problem *problem, const struct clb_example *example,
                   const double complex *c);
} clb_example;

// For a problem from clb_problem_make. The example starts as zeros.
void clb_example_make(const clb_problem *problem, clb_example *example);

// The rest is for an operation's `example`, which finds c_before all NaN.

// Each axis has a prime of its own, so that a kernel which confuses axes, or misplaces a tile,
// reads other values.
enum { CLB_M_PERIOD = 31, CLB_N_PERIOD = 29, CLB_K_PERIOD = CLB_MAX_PERIOD };
enum { CLB_M_SHIFT = 7, CLB_N_SHIFT = 11 };  // from one matrix of a batch to the next

typedef struct {
  uint64_t state;
  double grain;  // values are multiples of it in [-1, 1], and so exact in the operands' format
  double scale;  // a power of two
  bool is_complex;
} clb_generator;

clb_generator clb_generator_for(clb_dtype dtype);
// With values so small that a sum of their products stays within float16's range.
clb_generator clb_generator_for_sum(clb_dtype dtype, int64_t terms);
void clb_randomise(clb_generator *from, clb_periods periods, clb_host_pattern *pattern);
double clb_magnitude(double complex x);  // the sum of the parts' absolute values
