// ConvgemmWgmma and ConvgemmMma: implicit products on the main loops of GemmWgmma and GemmMma.

#include <math.h>

#include "ops/conv/implicit.h"
#include "ops/gemm/matrix/nvidia/gemm_mma.h"

static clb_fit fit_of(double time, double rival) {
  return isinf(time) ? CLB_DECLINES : time < rival ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_fit mma_fit(const clb_device *device, const clb_problem *problem) {
  if (device->nvidia_sm < 80) return CLB_DECLINES;
  return fit_of(clb_implicit_time(&clb_mma_loop, device, problem),
                clb_plain_convolution_time(device, clb_nvidia_rates(device), problem));
}

static clb_fit wgmma_fit(const clb_device *device, const clb_problem *problem) {
  if (device->nvidia_sm != 90) return CLB_DECLINES;
  const double rival = fmin(clb_implicit_time(&clb_mma_loop, device, problem),
                            clb_plain_convolution_time(device, clb_nvidia_rates(device), problem));
  return fit_of(clb_implicit_time(&clb_wgmma_loop, device, problem), rival);
}

// They take their loop's parameters but for the optional ones: packing aligns all that they read.
CLB_IMPLICIT_FAMILY(mma, "ConvgemmMma", CLB_MMA_PARAMETERS - 2);
CLB_IMPLICIT_FAMILY(wgmma, "ConvgemmWgmma", CLB_WGMMA_PARAMETERS - 1);
