// The operation gemv, on a matrix of any structure.
#pragma once

#include "ops/gemm/gemm.h"
#include "ops/lines/lines.h"

// A product whose b and c are single columns, with no batch. Its matrix is m x n. A family may
// assume what a gemm's does, but that n may be of any size.
typedef struct {
  clb_gemm_problem product;
  clb_structure structure;  // of a
  bool is_in_place;         // b is the very view c; only a family that `accepts` this meets it
} clb_gemv_problem;

extern const clb_operation clb_gemv_operation;

static inline const clb_gemv_problem *clb_as_gemv(const clb_problem *problem) {
  return (const clb_gemv_problem *)problem;
}

static inline bool clb_gemv_is_structured(const clb_problem *problem) {
  return !clb_structure_is_plain(&clb_as_gemv(problem)->structure);
}

// y = alpha a x + beta y, with a full matrix.
clb_gemv_problem clb_gemv_problem_of(clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                                     clb_view y);
clb_status clb_gemv(clb_call *call, clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                    clb_view y);
// A product whose b is c, and whose a is apart from them and not empty. See clb_try_dispatch.
clb_status clb_try_gemv_in_place(clb_call *call, clb_gemv_problem gemv, bool *is_done);

// Passes int m and long n, then the epilogue, the three views, and whether a and b are conjugated.
void clb_pass_gemv(clb_kernel *kernel, const clb_gemm_problem *product);
// Passes the lines of a, the two columns and the epilogue.
void clb_pass_structured_gemv(clb_kernel *kernel, const clb_gemm_problem *product,
                              const clb_lines *lines);
