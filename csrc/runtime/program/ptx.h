// Reaching Hopper's own instructions through NVIDIA's OpenCL driver.
//
// The driver compiles for sm_90, which lacks wgmma and the like. But a program's binary is PTX
// text, and the driver loads such text for sm_90a. So a kernel writes each such instruction as a
// comment behind a marker, and the text is built a second time with the markers removed. Nothing
// documents this, so a family that relies on it must test itself on the device.
#pragma once

#include "runtime/system/text.h"

// kernels/gemm/matrix/nvidia/barriers.cl writes the same markers.
#define CLB_PTX_INSTRUCTION "//sm_90a "
#define CLB_PTX_DIRECTIVE "//sm_90a-entry "  // moves to the head of its kernel

// Fails, as a build would, on a binary that is not PTX for sm_90.
clb_status clb_ptx_rewrite(const char *ptx, clb_text *rewritten);
