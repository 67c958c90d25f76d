// What the CPU families share: the width of their vectors, and how many work-items they launch.
#pragma once

#include "problem/family.h"

enum { CLB_PAGE_BYTES = 4 << 10 };

// The reals in one of the device's vectors, once they are widened for arithmetic.
static inline int clb_cpu_vector_width(const clb_device *device, clb_dtype dtype) {
  const int64_t real_bytes = (int64_t)clb_dtype_size(clb_dtype_real(clb_dtype_widened(dtype)));
  return (int)clb_clamp(clb_floor_power_of_two(device->vector_bytes / real_bytes), 2, 16);
}

// The vectors of sums that leave a quarter of the registers for factors.
static inline int clb_cpu_sums(const clb_device *device) {
  const bool has_32_registers =
      device->vector_bytes >= 64 || clb_same_name(device->architecture, "neon");
  return has_32_registers ? 24 : 12;
}

// As many work-items as the cores take, but none with less work than is worth waking a core for.
static inline int64_t clb_cpu_workers(const clb_device *device, int per_core, double shares) {
  const int64_t most = (int64_t)device->compute_units * per_core;
  return shares < (double)most ? clb_max(1, (int64_t)shares) : most;
}

static inline clb_fit clb_cpu_fit(const clb_device *device, const clb_problem *problem) {
  (void)problem;
  return device->type == CLB_CPU ? CLB_BEST_FIT : CLB_DECLINES;
}
