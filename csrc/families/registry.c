#include "families/registry.h"

const clb_family *const clb_families[] = {
    &clb_gemm_cpu,
    &clb_gemv_cpu,
    &clb_gemm_tiled,
    &clb_gemm_routine,
    &clb_xgemm,
    &clb_xgemm_direct,
    &clb_gemm_wgmma,
    &clb_gemm_wgmma_split,
    &clb_gemm_dmma,
    &clb_gemm_mma,
    &clb_gemm_mma_split,
    &clb_xgemv_fast_rot,
    &clb_xgemv_fast,
    &clb_xgemv,
    &clb_xaxpy,
    &clb_copy_family,
    &clb_transpose_family,
    &clb_pad_family,
    &clb_padtranspose_family,
    NULL,
};
