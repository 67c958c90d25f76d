// Filling and clearing the caches of compiled programs.
#pragma once

#include "runtime/device/device.h"

// Compiles what common calls need, in every dtype that the device has.
clb_status clb_fill_cache(clb_device *device);
// Forgets the programs in memory, and returns idle queues and buffers to the drivers.
clb_status clb_release_memory(void);
// The same, and it forgets what is on disk and which kernels have failed.
clb_status clb_clear_cache(void);
