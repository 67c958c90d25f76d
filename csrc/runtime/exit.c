#include "runtime/exit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/fork.h"
#include "runtime/queue.h"

// Longer than a compilation. The work may also be endless, or wait for an event that nobody sets.
static const double most_seconds = 10;

static double deadline;

static bool is_pending(cl_event event) {
  cl_int state = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state > CL_COMPLETE;
}

static void wait_for(clb_queue *queue) {
  cl_event end = NULL;
  if (queue->device->type != CLB_CPU ||
      clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &end) != CL_SUCCESS) {
    return;
  }
  clFlush(queue->handle);
  while (is_pending(end) && clb_seconds() < deadline) {
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  }
}

static void wait_for_all(void) {
  if (clb_is_forked) return;
  deadline = clb_seconds() + most_seconds;
  clb_queues_visit(wait_for);
}

// Handlers run in reverse, so this one comes before those that the compiler has registered so far.
void clb_wait_at_exit(const clb_device *device) {
  static atomic_flag is_registered = ATOMIC_FLAG_INIT;
  if (device->type == CLB_CPU && !atomic_flag_test_and_set(&is_registered)) {
    (void)atexit(wait_for_all);
  }
}
