// The alpha of axpy and scal, which may be an Array of one element.
#pragma once

#include "python/routines/call.h"

enum { CLBPY_FACTOR = CLBPY_OWN };  // its place in a signature

// Reads it into the call's alpha, unless the device can read it.
bool clbpy_read_factor(clbpy_call *call);
// NULL where it has been read. Needs no GIL.
const clb_tensor *clbpy_find_factor(const clbpy_call *call);
