// Drivers do not survive fork: the child has none of their threads, and any lock, theirs or ours,
// may be held for ever. So a child takes no lock, and never calls the driver.
#pragma once

#include <stdbool.h>

#include "runtime/system/opencl.h"
#include "runtime/system/status.h"

// Call it before a driver is loaded. A process that is forked earlier loads its own.
void clb_watch_for_fork(void);

extern bool clb_is_forked;  // since then

// Inline, so that static analysers see that it fails.
static inline clb_status clb_refuse_forked(void) {
  return clb_fail(CL_DEVICE_NOT_AVAILABLE,
                  "this process was forked after the OpenCL driver had been loaded, which does "
                  "not survive that. Start it with multiprocessing's 'spawn' method, or with "
                  "posix_spawn, or fork before the first use");
}
