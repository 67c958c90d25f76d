// Asking after OpenCL's events, and waiting for them.
#pragma once

#include <stdbool.h>

#include "runtime/system/opencl.h"

// CL_COMPLETE; above that until then; or the error with which its command, or the question, failed.
cl_int clb_event_state(cl_event event);

// Waits, but no later than a time of clb_seconds.
bool clb_event_ends_by(cl_event event, double deadline);

// Waits for an event, if there is one, and releases it. *code keeps the first error.
void clb_settle_event(cl_event *event, cl_int *code);
