// The product that stands for a convolution, and what must be packed for it.
#pragma once

#include "ops/conv/conv.h"
#include "ops/gemm/matrix/pack.h"

enum {
  CLB_CHANNEL_RUN = 8,             // elements, as RUN in pack_channels.cl
  CLB_LONGEST_IMPLICIT_STEP = 64,  // of any main loop
};

// Where packing samples an operand, as in pack_channels.cl. In each pair, the first is across.
typedef struct {
  cl_int size[2], places[2], origin[2], stride[2];
} clb_grid;

// The product refers to `implicit`, so a plan is not copied.
typedef struct {
  clb_gemm_problem gemm;
  clb_implicit implicit;
  bool packs_filters, packs_images;
  int span;  // the given pixels that are joined into a packed one
  clb_grid filter_grid, image_grid;
} clb_implicit_plan;

void clb_plan_implicit(clb_implicit_plan *to, const clb_convolution *conv);

// The filters as one matrix, if each has no gaps.
clb_view clb_flattened_filters(clb_view filters);
// The rows of one packed image.
int64_t clb_packed_pixels(const clb_implicit *implicit);
