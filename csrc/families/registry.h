// The families by name, for the registry and for families that pick among others.
#pragma once

#include "families/family.h"

extern const clb_family clb_xaxpy, clb_xdot;
extern const clb_family clb_copy_family, clb_pad_family;
extern const clb_family clb_transpose_family, clb_padtranspose_family;
extern const clb_family clb_xgemv, clb_xgemv_fast, clb_xgemv_fast_rot;
extern const clb_family clb_xgemm, clb_xgemm_direct, clb_gemm_routine;
extern const clb_family clb_gemm_tiled, clb_gemm_tiny;
extern const clb_family clb_gemm_cpu, clb_gemm_cpu_small, clb_gemm_cpu_thin, clb_gemv_cpu;
extern const clb_family clb_axpy_cpu, clb_copy_cpu, clb_dot_cpu;
extern const clb_family clb_symv_tiled, clb_xger, clb_xtrsv, clb_symv_cpu, clb_ger_cpu,
    clb_trsv_cpu;
extern const clb_family clb_invert, clb_xconvgemm, clb_convgemm_panels;
extern const clb_family clb_gemm_wgmma, clb_gemm_wgmma_split;
extern const clb_family clb_gemm_mma, clb_gemm_mma_split;
