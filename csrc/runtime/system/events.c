#include "runtime/system/events.h"

#include "runtime/system/posix.h"
#include "runtime/system/system.h"

cl_int clb_event_state(cl_event event) {
  cl_int state = CL_COMPLETE;
  const cl_int code =
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return code == CL_SUCCESS ? state : code;
}

bool clb_event_ends_by(cl_event event, double deadline) {
  while (clb_event_state(event) > CL_COMPLETE) {
    if (clb_seconds() >= deadline) return false;
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  }
  return true;
}

void clb_settle_event(cl_event *event, cl_int *code) {
  if (!*event) return;
  const cl_int waited = clWaitForEvents(1, event);
  if (*code == CL_SUCCESS) *code = waited;
  clReleaseEvent(*event);
  *event = NULL;
}
