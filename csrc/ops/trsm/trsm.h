// The operation trsm, on one diagonal block of a triangular solve.
#pragma once

#include "problem/example.h"
#include "problem/family.h"

enum { CLB_TRSM_BLOCK = 128 };

// x = alpha a^-1 b, where b and x are m x n, and m is at most CLB_TRSM_BLOCK. Those two have a's
// widened dtype, are not conjugated, and are either one view or apart. a is apart from x.
typedef struct {
  clb_problem base;
  clb_view a, b, x;
  clb_scalar alpha;
  bool is_lower, has_unit_diagonal;
} clb_trsm_problem;

extern const clb_operation clb_trsm_operation;

static inline const clb_trsm_problem *clb_as_trsm(const clb_problem *problem) {
  return (const clb_trsm_problem *)problem;
}

void clb_trsm_example(const clb_problem *problem, clb_example *example);

clb_view clb_reverse_rows(clb_view view);
// Passes the sizes and operands. An upper triangle goes as a lower one, with both axes reversed.
void clb_begin_block_kernel(clb_kernel *kernel, const char *file, const char *entry,
                            const clb_trsm_problem *trsm);

// For a CPU: the rows of a tile that fills the registers as GemmCpu's does.
static inline int clb_cpu_block_rows(clb_dtype dtype) {
  return 6 / (int)clb_dtype_parts(dtype);
}

// x = alpha a^-1 b if it `solves`, else alpha a b, in tiles of `rows`. It leaves a temporary.
clb_status clb_run_block_on_cpu(clb_call *call, const clb_trsm_problem *trsm, int rows,
                                bool solves);
