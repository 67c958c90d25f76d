// float64 from exact int8 products, one for each modulus of moduli.cl. Cells that the guard refuses
// take the units' own float64. With `is_strassen`, each modulus has seven products of half the
// sides: see strassen.cl.
#pragma once

#include "ops/gemm/matrix/product.h"

// The batch of int8 products of a product's residues or magnitudes, on views with no buffers.
clb_gemm_problem clb_int8_products(const clb_gemm_problem *gemm, clb_gemm_method method,
                                   bool is_strassen);

// Of making the residues and combining the results, in microseconds.
double clb_conversion_time(const clb_device *device, const clb_rates *rates,
                           const clb_gemm_problem *gemm, bool is_strassen);

// The workspace of a product that takes Strassen's method, but for its guard's.
int64_t clb_strassen_bytes(const clb_gemm_problem *gemm);

// `v` is for the int8 products.
clb_status clb_multiply_residues(clb_call *call, const clb_mainloop *loop,
                                 const clb_gemm_problem *gemm, const int *v, bool is_strassen);
