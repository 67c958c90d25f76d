// Random operands for a problem, and the means to tell whether its result is right.
#pragma once

#include "families/problem.h"
#include "tuner/pattern.h"

typedef struct clb_example {
  clb_host_pattern a, b;      // b is unused if the problem's is empty
  clb_host_pattern c_before;  // NaN where the operation must not read it
  clb_host_pattern c_after;
  // For a result that is no pattern: is given all of c, in row-major order, in c_after's stead.
  bool (*is_right)(const clb_problem *problem, const struct clb_example *example,
                   const double complex *c);
} clb_example;

// For a problem from clb_problem_make. The example starts as zeros.
void clb_example_make(const clb_problem *problem, clb_example *example);

// Each operation has a maker, which example.c lists. It finds c_before all NaN, and uses what
// follows.
void clb_make_symv_example(const clb_problem *problem, clb_example *example);
void clb_make_rank_update_example(const clb_problem *problem, clb_example *example);
void clb_make_trsv_example(const clb_problem *problem, clb_example *example);
void clb_make_reduce_example(const clb_problem *problem, clb_example *example);
void clb_make_invert_example(const clb_problem *problem, clb_example *example);
void clb_make_convolution_example(const clb_problem *problem, clb_example *example);

// Each axis has a prime of its own, so that a kernel which confuses axes, or misplaces a tile,
// reads other values.
enum { CLB_M_PERIOD = 31, CLB_N_PERIOD = 29, CLB_K_PERIOD = CLB_MAX_PERIOD };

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
// Sets c_after, over these periods, to the product of a and b, which repeat by CLB_K_PERIOD.
void clb_example_multiply(const clb_problem *problem, clb_periods periods, clb_example *example);
