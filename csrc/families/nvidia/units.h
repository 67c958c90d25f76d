// What the families for NVIDIA's matrix units share: the products that they serve, and the launch.
#pragma once

#include "families/nvidia/estimate.h"

// Whether the problem's sizes and math allow matrix units.
bool clb_units_allowed(const clb_problem *problem);
// The estimate for GemmMma or GemmMmaSplit with their defaults, which Hopper's families must beat.
double clb_estimate_mma(const clb_device *device, const clb_problem *problem);

// A launch of a kernel that takes GEMM_ARGUMENTS, between clb_units_begin and clb_units_end.
typedef struct {
  clb_kernel kernel;
  clb_problem sliced;
  clb_stored stored;
  int64_t tasks;
} clb_units_launch;

// Packs the operands, and describes the kernel but for the family's own defines.
clb_status clb_units_begin(clb_call *call, const clb_problem *whole, const clb_division *division,
                           const char *file, int64_t scratch_bytes, clb_units_launch *launch);
clb_status clb_units_end(clb_call *call, const clb_problem *whole, clb_units_launch *launch,
                         int64_t groups, int group_size);
