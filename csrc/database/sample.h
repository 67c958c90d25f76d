// A problem that stands for a family's calls, where parameters are wanted but there is no call.
#pragma once

#include "problem/family.h"

// Start it as {0}, with the dtype.
typedef struct {
  clb_dtype dtype;
  clb_shape shape;  // a size of 0 is the family's own; those that it does not use are ignored
  clb_math math;
  bool keeps_math;
} clb_sample;

static inline clb_shape clb_tuning_shape(const clb_family *family) {
  return family->tuning_shape.n ? family->tuning_shape : family->operation->tuning_shape;
}

// Fills in the sizes that are 0, and checks them. An operation with one size takes n, or else m.
// With a window, k counts its taps in all channels.
clb_status clb_sample_shape(const clb_operation *operation, clb_shape own, clb_shape asked,
                            clb_shape *shape);

// Makes a problem that the family serves. Where it declines the sample, the math may be looser,
// and the family's own layout may stand in for one with nothing transposed.
clb_status clb_sample_problem(const clb_device *device, const clb_family *family,
                              const clb_sample *sample, clb_any_problem *problem);
