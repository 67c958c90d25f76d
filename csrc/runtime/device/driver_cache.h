// PoCL compiles in a folder of its own. If it cannot write there, it offers no device or builds
// nothing, and does not say why.
#pragma once

#include <stdbool.h>

#include "runtime/system/status.h"

bool clb_is_pocl(const char *driver);

// Fails with `failure`, and names the folder, if that is what ails the driver of this name.
clb_status clb_check_driver_cache(const char *driver, clb_status failure);
