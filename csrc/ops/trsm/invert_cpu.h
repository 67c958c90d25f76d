// A small triangle on a CPU, in a problem of trsm. See kernels/trsm/invert_cpu.cl.
#pragma once

#include "ops/trsm/trsm.h"

// The rows of a tile that fills the registers as GemmCpu's does.
static inline int clb_cpu_block_rows(clb_dtype dtype) {
  return 6 / (int)clb_dtype_parts(dtype);
}

// x = alpha a^-1 b if it `solves`, else alpha a b, in tiles of `rows`. It leaves a temporary.
clb_status clb_run_block_on_cpu(clb_call *call, const clb_trsm_problem *trsm, int rows,
                                bool solves);
