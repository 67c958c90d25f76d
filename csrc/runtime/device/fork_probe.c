#include "runtime/device/fork_probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/system/events.h"
#include "runtime/system/fork.h"
#include "runtime/system/system.h"

// Linux flags such a process in the ninth field of this file. The second may hold any text.
static bool was_forked_without_exec(void) {
  enum { FORKED_WITHOUT_EXEC = 0x40 };
  char line[512] = "";
  FILE *file = fopen("/proc/self/stat", "r");
  if (!file) return false;
  const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
  (void)fclose(file);
  for (int i = 2; field && i < 9; i++) field = strchr(field + 1, ' ');
  return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}

// A driver that is busy with other work uses the processor, and a dead one does not.
static bool ends_unless_idle(cl_event event) {
  for (clock_t before = clock(); !clb_event_ends_by(event, clb_seconds() + 3); before = clock()) {
    if (clock() - before < CLOCKS_PER_SEC / 2) return false;
  }
  return true;
}

// A queue whose command never ends cannot be released without waiting for it, so it is left.
static bool does_work(cl_context context, cl_device_id device) {
  static const char zero = 0;
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 1, NULL, NULL);
  cl_event done = NULL;
  if (queue && buffer) clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, 1, 0, NULL, &done);
  if (done) {
    clFlush(queue);
    if (!ends_unless_idle(done)) return false;
    clReleaseEvent(done);
  }
  if (buffer) clReleaseMemObject(buffer);
  if (queue) clReleaseCommandQueue(queue);
  return true;
}

clb_status clb_check_driver_survives(cl_context context, const clb_device *device) {
  static enum { UNKNOWN, ALIVE, DEAD } driver;  // queues are opened one at a time
  if (device->type != CLB_CPU) return CLB_OK;
  if (driver == UNKNOWN) {
    driver = !was_forked_without_exec() || does_work(context, device->id) ? ALIVE : DEAD;
  }
  return driver == ALIVE ? CLB_OK : clb_refuse_forked();
}
