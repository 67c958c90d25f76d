// Another library may have loaded the driver before a fork, unseen. A CPU's driver then takes work
// and never does it, so in a forked process it is given a little, and a few seconds.
#pragma once

#include "runtime/device/device.h"

clb_status clb_check_driver_survives(cl_context context, const clb_device *device);
