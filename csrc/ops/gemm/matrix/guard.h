// The guard of an emulated product decides on the device which method computes each cell of c, so
// that the host never waits. docs/emulation.md has its error analysis.
#pragma once

#include "ops/gemm/gemm.h"

enum { CLB_CELL_M = 128, CLB_CELL_N = 256 };

// The cells of a batch. A launch for a panel of c counts its rows from `first_row`.
typedef struct {
  int32_t down, across, batches, first_row;
} clb_cells;

// A direct product that stands alone has one of zeros.
typedef struct {
  clb_buffer memory;
  bool has_cells;
  clb_cells cells;
  int64_t serial;  // without cells, a mark of a large value holds this
} clb_guard;

// Launches the scan of the operands' lines and the verdicts, of which gemm's method is the best.
clb_status clb_guard_cells(clb_call *call, const clb_gemm_problem *gemm, clb_guard *guard);
// Launches a second look at the float32 cells that were given multiply-adds: see balance.cl.
clb_status clb_guard_balance(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard);
// For a bfloat16 split, whose packing marks values that could overflow.
clb_status clb_guard_whole(clb_call *call, clb_guard *guard);
// The work-groups of the scan.
int64_t clb_scan_groups(const clb_gemm_problem *gemm);

// Defines METHOD and GUARDED, and passes GUARD_ARGUMENTS.
void clb_pass_guard(clb_kernel *kernel, clb_gemm_method method, const clb_guard *guard);
// Passes a, the transpose of b, and whether each is conjugated.
void clb_pass_inputs(clb_kernel *kernel, const clb_gemm_problem *gemm);
// Passes OPERAND_ARGUMENTS of operands.cl.
void clb_pass_operands(clb_kernel *kernel, const clb_gemm_problem *gemm, int64_t a_pieces);
