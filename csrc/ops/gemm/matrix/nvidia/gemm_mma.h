// What Hopper's families take from GemmMma.
#pragma once

#include "ops/gemm/matrix/product.h"
#include "ops/gemm/matrix/self_test.h"

// These, and most constants in the families, come from a least-squares fit to 1,850 timings on an
// H100. An A100's cache is nearly as large.
static const clb_rates clb_nvidia_rates = {.matrix = 3.9e6,
                                           .plain = 1.2e5,
                                           .memory = 2.8e4,
                                           .store = 6.5e4,
                                           .kernel_time = 1.6,
                                           .launch_time = 6.3,
                                           .cache_bytes = 5e7};

// The estimate for GemmMma or GemmMmaSplit with their defaults, which Hopper's families must beat.
double clb_estimate_mma(const clb_device *device, const clb_gemm_problem *gemm);
