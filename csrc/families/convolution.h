// The operation CLB_CONVOLUTION: c = a times the columns of the images b. See window.h.
//
// a is one matrix of filters, repeated for each image. alpha is 1 and beta 0. Neither a nor c is
// empty, and c is not conjugated and overlaps no input.
#pragma once

#include "families/problem.h"
#include "families/window.h"

// The window is in the problem's facts.
clb_window clb_convolution_window(const clb_problem *problem);
void clb_convolution_set_window(clb_problem *problem, const clb_window *window);

// 32 filters of 3 x 3 on 8 images of 32 x 32 pixels and 32 channels.
#define CLB_CONVOLUTION_SHAPE \
  { .m = 32, .n = 1024, .k = 288, .batch = 8 }
