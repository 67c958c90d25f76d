// A record of one thread's launches and transfers, and of the time that each took.
#pragma once

#include "runtime/queue/queue.h"

typedef enum { CLB_LAUNCH, CLB_UPLOAD, CLB_DOWNLOAD } clb_step_kind;

typedef struct {
  clb_step_kind kind;
  const char *file, *entry;  // of a launch
  int64_t bytes;             // of a transfer
  double seconds;            // a launch's are the device's own, and known after clb_record_stop
  cl_event event;            // private
} clb_step;

// Starts as zeros. The caller frees `steps`.
typedef struct {
  clb_step *steps;
  int count;
  clb_queue *queue;  // of the latest launch
} clb_record;

void clb_record_start(clb_record *record);
// Waits for the recorded launches, unless it is interrupted.
clb_status clb_record_stop(void);
bool clb_is_recording(void);

// Only while recording. The second enqueues a kernel as clEnqueueNDRangeKernel would, and times it.
cl_int clb_record_add(clb_step step);
cl_int clb_record_launch(clb_queue *queue, const char *file, const char *entry, cl_kernel kernel,
                         size_t global, size_t local, cl_event *event);
