// The variants of CLB_AXPY: formulas on the elements of single columns.
#pragma once

#include "families/family.h"

// kernels/formulas.cl numbers them alike. Views that are written may be conjugated. In the
// first two, a b that is not empty holds alpha, in the type that a is computed in.
typedef enum {
  CLB_MAP_ADD,       // c += alpha a
  CLB_MAP_SCALE,     // c *= alpha; a is the same view
  CLB_MAP_COPY,      // c = a
  CLB_MAP_MULTIPLY,  // c = alpha a b + beta c, where a zero beta never reads c
  CLB_MAP_SWAP,      // (a, c) = (c, a)
  // (a, c) = (alpha a + beta c, alpha c - conj(beta) a), or, if b is not empty, as rotm does with
  // those five real numbers
  CLB_MAP_ROTATE,
} clb_formula;

// Starts a launch of the file's `map`, with the arguments that kernels/formulas.cl lists.
void clb_map_kernel_init(clb_kernel *kernel, const char *file, const clb_problem *problem);
