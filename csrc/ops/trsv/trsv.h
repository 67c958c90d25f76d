// The operation trsv: a triangular solve with one vector.
#pragma once

#include "ops/lines/lines.h"
#include "problem/example.h"

// Solves a x = b, where a is n x n, and apart from x. A family may assume that x is not conjugated,
// and is apart from b or that very view.
typedef struct {
  clb_problem base;
  clb_view a, b, x;
  clb_structure structure;  // of a
} clb_trsv_problem;

extern const clb_operation clb_trsv_operation;

static inline const clb_trsv_problem *clb_as_trsv(const clb_problem *problem) {
  return (const clb_trsv_problem *)problem;
}

void clb_trsv_example(const clb_problem *problem, clb_example *example);
