// The OpenCL loader, which is opened at its first use, and the CPU driver of the extra `cpu`.
#pragma once

#include "runtime/system/opencl.h"
#include "runtime/system/status.h"

// Python's prefix, where pip may have put Intel's loader and driver. It is set before other calls.
void clb_set_spare_prefix(const char *prefix);

clb_status clb_open_loader(void);
// Fails, and says what to install on this system.
clb_status clb_refuse_without_driver(void);

// That driver's, which no loader knows of, or NULL.
cl_platform_id clb_spare_platform(void);
