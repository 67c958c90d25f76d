// What Hopper's families take from GemmMma.
#pragma once

#include "ops/gemm/matrix/emulated/emulated.h"
#include "ops/gemm/matrix/nvidia/rates.h"
#include "ops/gemm/matrix/self_test.h"

extern const clb_mainloop clb_mma_loop;

// The best estimate for multiply-adds, GemmMma and GemmMmaSplit, which Hopper's families must beat.
double clb_estimate_without_wgmma(const clb_device *device, const clb_gemm_problem *gemm);
