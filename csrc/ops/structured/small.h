// On a GPU, a small product takes as long as its launches. These take one.
#pragma once

#include "ops/gemm/gemm.h"
#include "problem/structure.h"

// c = alpha a b + beta c, where a has the structure. For a triangular a, c may be b. With 1 or 2
// `updates` it is syrk or syr2k, or their Hermitian kin, on the lower triangle of a c with the
// structure's form.
//
// The product is not trivial, and c is not conjugated. One that is too large is left undone,
// and so is any while gemm is overridden.
clb_status clb_try_small_product(clb_call *call, const clb_gemm_problem *product,
                                 const clb_structure *structure, int updates, bool *is_done);
