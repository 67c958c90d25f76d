// A model of a product's time, from which its family, tile and slices follow where no row was
// measured. Times are in microseconds. They only rank the ways to do one product.
#pragma once

#include "ops/gemm/matrix/pack.h"
#include "runtime/device/units.h"

enum { CLB_MOST_SLICES = 1024 };

// A vendor's, for one core and one microsecond: see clb_cores_of.
typedef struct {
  double matrix, matrix_int8, matrix_double;  // multiply-adds on matrix units; the first of 16 bits
  double plain, plain_double;                 // other multiply-adds; the first of float32
  double memory;                              // bytes, while every unit is at work
  double store;                               // bytes, from a tile
  double kernel_time;                         // of a small kernel on the device
  double launch_time;                         // on the host
} clb_rates;

// How a kernel divides a product, and what the pieces cost.
typedef struct {
  int tile_m, tile_n, tile_k;  // in reals
  int slices;                  // of k, or 0 for as many as the model favours
  clb_loader loader;

  const clb_rates *rates;
  double efficiency;  // the share of the matrix rate that a step reaches
  double cache_rate;  // the bytes that a compute unit fetches in a microsecond
  double start_time;
  double merge_cost;  // of slices within its launch, over that of storing them. 0 if it cannot
  double task_time, unaligned_task_time;  // besides the steps; the second adds where c is unaligned
  // Waits, which count once however many tasks share a compute unit. The last is a share of a step.
  double task_wait, step_wait, step_wait_share;
} clb_schedule;

// Of streaming so many bytes through memory.
double clb_memory_time(const clb_device *device, const clb_rates *rates, double bytes);
// Of a call whose launches take the device so much time.
double clb_with_launches(const clb_rates *rates, double time, double launches);

// The tasks of one slice.
int64_t clb_schedule_tiles(const clb_gemm_problem *gemm, const clb_schedule *schedule);

// With the packing and the sum of the slices.
double clb_estimate(const clb_device *device, const clb_gemm_problem *gemm,
                    const clb_schedule *schedule);
// For converting 8-bit inputs, as GemmWiden does.
double clb_widening_time(const clb_device *device, const clb_rates *rates,
                         const clb_gemm_problem *gemm);
// For plain multiply-adds.
double clb_estimate_plain(const clb_device *device, const clb_rates *rates,
                          const clb_gemm_problem *gemm);

typedef struct {
  int slices;
  int64_t depth;  // a multiple of the step
  bool merges;    // the slices within the product's launch
} clb_slicing;

clb_slicing clb_best_slicing(const clb_device *device, const clb_gemm_problem *gemm,
                             const clb_schedule *schedule);
