// What the families for matrix units (tensor cores) share: the products that they serve, and the
// launch.
#pragma once

#include "ops/gemm/matrix/estimate.h"

// Whether the problem's sizes and math allow matrix units.
bool clb_matrix_units_allowed(const clb_gemm_problem *gemm);

// A launch of a kernel that takes GEMM_ARGUMENTS, between clb_matrix_begin and clb_matrix_end.
typedef struct {
  clb_kernel kernel;
  clb_gemm_problem sliced;
  clb_packed packed;
  int64_t tasks;
} clb_matrix_launch;

// Packs the operands, and describes the kernel but for the family's own defines.
clb_status clb_matrix_begin(clb_call *call, const clb_gemm_problem *whole,
                            const clb_schedule *schedule, const char *file, int64_t scratch_bytes,
                            clb_matrix_launch *launch);
clb_status clb_matrix_end(clb_call *call, const clb_gemm_problem *whole, clb_matrix_launch *launch,
                          int64_t groups, int group_size);
