// How long work takes on a device, judged from its limits alone, so that it never varies.
#pragma once

#include "runtime/device/device.h"

// At half of the rate of float32, where most GPUs have a 32nd.
bool clb_has_fast_float64(const clb_device *device);

// At about the device's peak, without matrix units.
double clb_estimate_seconds(const clb_device *device, clb_dtype dtype, double flops, double bytes);

// The most that one launch should take by that estimate. A GPU that drives a display ends longer
// ones, and Ctrl-C is heard only between launches.
double clb_longest_launch(const clb_device *device);
