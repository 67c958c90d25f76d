// The rates of NVIDIA's cards, from sm_80 on.
#pragma once

#include "ops/gemm/matrix/estimate.h"

const clb_rates *clb_nvidia_rates(const clb_device *device);
