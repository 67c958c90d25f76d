// Random operands for a problem, and its exact result, worked out on the host.
#pragma once

#include "families/problem.h"
#include "tuner/pattern.h"

typedef struct {
  clb_host_pattern a, b;
  clb_host_pattern c_before;  // NaN where the operation must not read it
  clb_host_pattern c_after;
} clb_example;

// For a problem from clb_problem_make. The example starts as zeros.
void clb_example_make(const clb_problem *problem, clb_example *example);
