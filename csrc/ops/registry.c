// Every operation, and every family.
#include "problem/family.h"

#define OPERATIONS(X)          \
  X(clb_map_operation)         \
  X(clb_copy_operation)        \
  X(clb_gemv_operation)        \
  X(clb_gemm_operation)        \
  X(clb_reduce_operation)      \
  X(clb_trsm_operation)        \
  X(clb_convolution_operation) \
  X(clb_ger_operation)         \
  X(clb_trsv_operation)        \
  X(clb_factor_operation)

// Of two families that fit a problem equally well, the earlier serves it.
#define FAMILIES(X)             \
  X(clb_gemm_cpu_thin)          \
  X(clb_gemm_cpu_small)         \
  X(clb_gemm_cpu)               \
  X(clb_gemv_cpu)               \
  X(clb_axpy_cpu)               \
  X(clb_copy_cpu)               \
  X(clb_dot_cpu)                \
  X(clb_xdot)                   \
  X(clb_gemm_widen)             \
  X(clb_gemm_vector)            \
  X(clb_gemm_tiled)             \
  X(clb_gemm_routine)           \
  X(clb_xgemm)                  \
  X(clb_xgemm_direct)           \
  X(clb_gemm_tiny)              \
  X(clb_gemm_wgmma)             \
  X(clb_gemm_wgmma_split)       \
  X(clb_gemm_mma_split)         \
  X(clb_gemm_mma)               \
  X(clb_gemm_cooperative_split) \
  X(clb_gemm_cooperative)       \
  X(clb_invert)                 \
  X(clb_xgemv_fast_rot)         \
  X(clb_xgemv_fast)             \
  X(clb_xgemv)                  \
  X(clb_xaxpy)                  \
  X(clb_convgemm_direct_mma)    \
  X(clb_convgemm_wgmma)         \
  X(clb_convgemm_mma)           \
  X(clb_convgemm_direct)        \
  X(clb_xconvgemm)              \
  X(clb_convgemm_panels)        \
  X(clb_copy_family)            \
  X(clb_transpose_family)       \
  X(clb_pad_family)             \
  X(clb_padtranspose_family)    \
  X(clb_symv_cpu)               \
  X(clb_symv_tiled)             \
  X(clb_ger_cpu)                \
  X(clb_xger)                   \
  X(clb_trsv_cpu)               \
  X(clb_xtrsv)                  \
  X(clb_panel)                  \
  X(clb_panel_strips)           \
  X(clb_panel_tall)             \
  X(clb_panel_rows)

#define DECLARE_OPERATION(name) extern const clb_operation name;
#define DECLARE_FAMILY(name) extern const clb_family name;
#define ADDRESS(name) &(name),

OPERATIONS(DECLARE_OPERATION)
FAMILIES(DECLARE_FAMILY)

const clb_operation *const clb_operations[] = {OPERATIONS(ADDRESS) NULL};
const clb_family *const clb_families[] = {FAMILIES(ADDRESS) NULL};
