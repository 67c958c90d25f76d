// CPU drivers finish compiling a kernel on a thread of their own, once it is launched. That thread
// crashes if the process's exit destroys the compiler under it. So the exit waits for their work.
#pragma once

#include "runtime/device.h"

// Call it after building a program. It does nothing for other devices.
void clb_wait_at_exit(const clb_device *device);
