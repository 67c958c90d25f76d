// The operation convolution, as an implicit product.
#pragma once

#include "ops/conv/window.h"
#include "ops/gemm/gemm.h"

// c = a times the columns of the images b, which lie as window.h says. a is one matrix of filters,
// repeated for each image. alpha is 1 and beta 0. The shape is that of the product with the
// columns.
//
// A family may assume that neither a nor c is empty, and that c is not conjugated and overlaps no
// input.
typedef struct {
  clb_gemm_problem product;
  clb_window window;
} clb_convolution;

extern const clb_operation clb_convolution_operation;

static inline const clb_convolution *clb_as_convolution(const clb_problem *problem) {
  return (const clb_convolution *)problem;
}

// out = filters times each image's columns. `filters` is one matrix, with a row for each filter.
clb_status clb_convgemm(clb_call *call, const clb_window *window, clb_view images, clb_view filters,
                        clb_view out, clb_math math);

void clb_convolution_example(const clb_problem *problem, clb_example *example);
