#include "runtime/device/rates.h"

#include <math.h>
#include <string.h>

#include "runtime/device/units.h"
#include "runtime/system/integers.h"

enum { LEAST_CLOCK_MHZ = 300 };  // some drivers report none

// In float32, of one compute unit. That is a whole core to some vendors, and a few lanes to others.
static double flops_per_cycle(const clb_device *device) {
  static const char *const wide_vendors[] = {"NVIDIA", "AMD", "Apple", "Qualcomm"};
  if (device->type == CLB_CPU) return device->vector_bytes;  // two vectors of multiply-adds
  if (device->nvidia_sm >= 86) return 256;
  for (int i = 0; i < CLB_COUNT(wide_vendors); i++) {
    if (strcmp(device->vendor, wide_vendors[i]) == 0) return 128;
  }
  return 16;
}

bool clb_has_fast_float64(const clb_device *device) {
  const clb_units units = clb_units_of(device);
  return device->type == CLB_CPU || clb_is_nvidia_for_data_centres(device) || units == CLB_CDNA2 ||
         units == CLB_CDNA3;
}

static double flops_per_second(const clb_device *device, clb_dtype dtype) {
  const double cycles = 1e6 * (double)clb_max(device->clock_mhz, LEAST_CLOCK_MHZ);
  const double single = cycles * device->compute_units * flops_per_cycle(device);
  if (clb_dtype_real(dtype) != CLB_FLOAT64) return single;
  return single / (clb_has_fast_float64(device) ? 2 : 32);
}

static double bytes_per_second(const clb_device *device) {
  if (device->shares_host_memory) return 1e10;
  return clb_is_nvidia_for_data_centres(device) ? 1e12 : 5e10;
}

double clb_estimate_seconds(const clb_device *device, clb_dtype dtype, double flops, double bytes) {
  const double moving = bytes / bytes_per_second(device);
  return flops > 0 ? fmax(moving, flops / flops_per_second(device, dtype)) : moving;
}

// Watchdogs bite after half a second or more, which leaves a kernel room to run at a tenth of the
// peak.
double clb_longest_launch(const clb_device *device) {
  if (device->type == CLB_CPU) return 0.15;
  return device->nvidia_sm && !device->has_nvidia_watchdog ? 2 : 0.05;
}
