// Asking the driver about a device, once, and putting the answers in one form.
#pragma once

#include "runtime/device.h"

// False if the driver lacked the memory to answer.
bool clb_device_describe(cl_device_id id, clb_device *device);
