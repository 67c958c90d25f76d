// The operation ger: updates of rank one and two.
#pragma once

#include "ops/lines/lines.h"

// a += alpha x y^T, where x and y are single columns that are apart from a, which is m x n and no
// band. A family may assume that a is not conjugated, and that alpha is not zero.
typedef struct {
  clb_problem base;
  clb_view x, y, a;
  clb_scalar alpha;
  clb_structure structure;  // of a
  int rank;                 // with 2, the mirror image is added too
} clb_ger_problem;

extern const clb_operation clb_ger_operation;

static inline const clb_ger_problem *clb_as_ger(const clb_problem *problem) {
  return (const clb_ger_problem *)problem;
}

// Passes RANK_ARGUMENTS, given the lines of a.
void clb_pass_ger(clb_kernel *kernel, const clb_ger_problem *ger, const clb_lines *lines);
