// Asking the driver about a device, once, and putting the answers in one form.
#pragma once

#include "runtime/device/device.h"

// False if it is no device, or its driver lacked the memory to answer.
bool clb_device_describe(cl_device_id id, clb_device *device);
// Takes a text's first line, without the spaces around it.
void clb_set_name(char to[CLB_NAME_SIZE], const char *from);
