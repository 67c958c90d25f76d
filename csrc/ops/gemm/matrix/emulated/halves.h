// float32 from three float16 products. Cells that the guard refuses take six of bfloat16, or plain
// multiply-adds.
#pragma once

#include "ops/gemm/matrix/product.h"

clb_status clb_multiply_halves(clb_call *call, const clb_mainloop *loop,
                               const clb_gemm_problem *gemm, const int *v, bool balances);

// Those of the bfloat16 split that it falls back on.
clb_parameters clb_fallback_parameters(const clb_mainloop *loop, const int *v);
