// A product with a triangle treats the other triangle as zeros, which turn an Inf or a NaN of b
// into NaN in rows that do not depend on it.
#pragma once

#include "ops/gemm/gemm.h"

// Computes the NaNs of c = alpha a b again, without those zeros. a's `triangle` is set.
clb_status clb_recompute_nans(clb_call *call, const clb_gemm_problem *product);
