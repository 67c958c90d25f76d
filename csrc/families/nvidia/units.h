// What the families for NVIDIA's matrix units share: the products that they serve, an estimate of
// their time, and the launch.
#pragma once

#include "families/nvidia/stored.h"

// How a kernel divides a product, and how fast it works.
typedef struct {
  int tile_m, tile_n, tile_k;  // in reals
  bool copies_in_bulk;
  int slices;                    // of k, or 0 for as many as the estimate favours
  double efficiency;             // the share of the units' peak that it reaches
  double start_time, task_time;  // in microseconds, besides the steps
} clb_division;

// Whether the problem's dtype, math and sizes allow matrix units.
bool clb_units_allowed(const clb_problem *problem);

// In microseconds, with packing and the sum of the slices. It only ranks ways to do one product.
double clb_units_time(const clb_device *device, const clb_problem *problem,
                      const clb_division *division);
// The same for plain multiply-adds.
double clb_plain_time(const clb_device *device, const clb_problem *problem);
// The same for GemmMma or GemmMmaSplit, with their defaults.
double clb_gemm_mma_time(const clb_device *device, const clb_problem *problem);
// A multiple of the step.
int64_t clb_units_slice_depth(const clb_device *device, const clb_problem *problem,
                              const clb_division *division);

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
