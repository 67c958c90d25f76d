#include "families/convolution.h"

#include <assert.h>
#include <string.h>

#include "families/operation.h"

static_assert(sizeof(clb_window) <= CLB_MAX_FACTS * sizeof(int), "a window fits in the facts");

clb_window clb_convolution_window(const clb_problem *problem) {
  clb_window window;
  memcpy(&window, problem->facts, sizeof window);
  return window;
}

void clb_convolution_set_window(clb_problem *problem, const clb_window *window) {
  memcpy(problem->facts, window, sizeof *window);
}

static clb_shape shape_of(const clb_problem *problem) {
  return (clb_shape){
      .m = problem->c.rows, .n = problem->c.cols, .k = problem->a.cols, .batch = problem->c.batch};
}

// Only a 1 x 1 window fits every k and n. The families treat it as they do any other.
static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_view_repeat(clb_view_dense(dtype, 1, shape.m, shape.k), shape.batch);
  problem->b = clb_view_dense(dtype, shape.batch, shape.k, shape.n);
  problem->c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
  int width = 1;
  for (int side = 2; (int64_t)side * side <= shape.n; side++) {
    if (shape.n % side == 0) width = side;
  }
  const int height = (int)(shape.n / width);
  const clb_window window = {.down = {height, 1, height, 1, 0, 1},
                             .across = {width, 1, width, 1, 0, 1}};
  clb_convolution_set_window(problem, &window);
}

static double work(const clb_problem *problem) {
  return clb_gemm_traits.work(problem);
}

const clb_operation_traits clb_convolution_traits = {
    .name = "convgemm",
    .sizes = "mnk",
    .has_batch = true,
    .class_edges = {48, 384, 1536},
    .tuning_shape = CLB_CONVOLUTION_SHAPE,
    .counts_flops = true,
    .shape = shape_of,
    .make = make,
    .work = work,
};
