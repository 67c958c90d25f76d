// What NVIDIA's families share.
#pragma once

#include "ops/gemm/matrix/emulated/emulated.h"
#include "ops/gemm/matrix/nvidia/rates.h"
#include "ops/gemm/matrix/race.h"

extern const clb_mainloop clb_mma_loop, clb_wgmma_loop;

enum { CLB_MMA_PARAMETERS = 9, CLB_WGMMA_PARAMETERS = 6 };
extern const clb_parameter clb_mma_parameters[CLB_MMA_PARAMETERS];
extern const clb_parameter clb_wgmma_parameters[CLB_WGMMA_PARAMETERS];

// The best estimate for multiply-adds, GemmMma and GemmMmaSplit, which Hopper's families must beat.
double clb_estimate_without_wgmma(const clb_device *device, const clb_gemm_problem *gemm);
// For GemmWiden with the best of them all, or infinite if there is nothing to widen.
double clb_estimate_widened(const clb_device *device, const clb_gemm_problem *gemm);

// Defines what async_tiles.cl needs to know of the operands.
void clb_define_chunks(clb_kernel *kernel, const clb_matrix_job *job);
// The local memory for a convolution's places.
int clb_places_bytes(const clb_gemm_problem *gemm, int tile_m, int tile_n);
