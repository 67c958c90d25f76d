// Batches by lists: each member has its own offset in each buffer, and its own scalars.
//
// The outputs must not overlap each other, but may overlap inputs. The lists are not needed after
// the call.
#pragma once

#include "problem/problem.h"
#include "routines/blas/lists.h"

// y[i] += alphas[i] x[i], on single columns.
clb_status clb_axpy_listed(clb_call *call, int64_t count, const clb_scalar *alphas, clb_list x,
                           clb_list y);
// c[i] = alphas[i] a[i] b[i] + betas[i] c[i], with the dtypes of clb_gemm.
clb_status clb_gemm_listed(clb_call *call, int64_t count, const clb_scalar *alphas, clb_list a,
                           clb_list b, const clb_scalar *betas, clb_list c, clb_math math);
