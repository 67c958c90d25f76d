#include "tuner/example.h"

// With its 1 x 1 window, the tuner's convolution is a product whose a is the same for each image.
void clb_make_convolution_example(const clb_problem *problem, clb_example *example) {
  clb_problem product = *problem;
  product.operation = CLB_GEMM;
  clb_example_make(&product, example);
  example->a.periods.row_shift = example->c_after.periods.row_shift = 0;
}
