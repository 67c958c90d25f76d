// Only a queue that was made for it has timestamps, and ordinary calls should not pay for them. So
// a recorded kernel runs in a lane that has, and two events give it its place in the queue.

#include "runtime/queue/record.h"

#include <stdlib.h>

#include "runtime/queue/backlog.h"
#include "runtime/queue/staging.h"

static _Thread_local clb_record *current;

void clb_record_start(clb_record *record) {
  current = record;
}

bool clb_is_recording(void) {
  return current != NULL;
}

cl_int clb_record_add(clb_step step) {
  clb_step *steps = realloc(current->steps, (current->count + 1) * sizeof step);
  if (!steps) return CL_OUT_OF_HOST_MEMORY;
  current->steps = steps;
  current->steps[current->count++] = step;
  return CL_SUCCESS;
}

static cl_int launch_in_lane(clb_queue *queue, cl_kernel kernel, size_t global, size_t local,
                             cl_event *done) {
  cl_command_queue lane = NULL;
  cl_event ready = NULL;
  cl_int code = clb_open_lane(queue, CLB_TIMED_LANE, &lane);
  if (code == CL_SUCCESS) code = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &ready);
  if (code != CL_SUCCESS) return code;
  clFlush(queue->handle);
  code = clEnqueueNDRangeKernel(lane, kernel, 1, NULL, &global, &local, 1, &ready, done);
  clFlush(lane);
  clReleaseEvent(ready);
  return code;
}

cl_int clb_record_launch(clb_queue *queue, const char *file, const char *entry, cl_kernel kernel,
                         size_t global, size_t local, cl_event *event) {
  cl_int code = clb_record_add((clb_step){CLB_LAUNCH, file, .entry = entry});
  if (code != CL_SUCCESS) return code;
  current->queue = queue;
  cl_event *done = &current->steps[current->count - 1].event;
  code = launch_in_lane(queue, kernel, global, local, done);
  if (code == CL_SUCCESS) return clEnqueueBarrierWithWaitList(queue->handle, 1, done, event);
  current->count--;
  return code;
}

static cl_int read_time(clb_step *step) {
  cl_ulong times[2] = {0};
  const cl_profiling_info names[] = {CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
  cl_int code = clWaitForEvents(1, &step->event);
  for (int i = 0; i < 2 && code == CL_SUCCESS; i++) {
    code = clGetEventProfilingInfo(step->event, names[i], sizeof times[i], &times[i], NULL);
  }
  step->seconds = 1e-9 * (double)(times[1] - times[0]);
  return code;
}

clb_status clb_record_stop(void) {
  clb_status status = current->queue ? clb_backlog_await(current->queue) : CLB_OK;
  for (int i = 0; i < current->count; i++) {
    clb_step *step = &current->steps[i];
    if (!step->event) continue;
    if (status == CLB_OK) status = clb_check(read_time(step), "time a kernel");
    clReleaseEvent(step->event);
  }
  current = NULL;
  return status;
}
