// Drivers do not survive fork: the child has none of their threads, and any lock, theirs or ours,
// may be held for ever. So a child takes no lock, and never calls the driver.
#pragma once

#include <stdbool.h>

#include "runtime/status.h"

// Call it before a driver is loaded. A process that is forked earlier loads its own.
void clb_watch_for_fork(void);

extern bool clb_is_forked;  // since then
// The error of a forked child.
clb_status clb_refuse_forked(void);
