// The alpha of axpy and scal, which may be an Array of one element.
#pragma once

#include "python/routines/call.h"

enum { CLBPY_FACTOR = CLBPY_OWN };  // its place in a signature

// Makes it the call's factor if the device can read it, and otherwise reads it into alpha.
bool clbpy_read_factor(clbpy_call *call);
