// A context and an in-order command queue, with the programs and memory that belong to them.
// Every function of the core may be called from several threads at once.
#pragma once

#include "runtime/device.h"
#include "runtime/system.h"

typedef struct clb_queue {
  struct clb_queue *older;  // the list of every open queue
  clb_device *device;
  cl_context context;
  cl_command_queue handle;
  struct clb_pool *pool;
  struct clb_programs *programs;
  struct clb_staging *staging;

  clb_mutex launch_lock;  // a kernel's arguments are shared state until it is enqueued
  unsigned launch_count;
  cl_mem counters;      // see clb_take_counters
  cl_event checkpoint;  // an earlier launch, which the host waits for rather than run far ahead
} clb_queue;

// The device's own queue, made at the first call.
clb_status clb_device_queue(clb_device *device, clb_queue **queue);
// The same if it has been made, else NULL.
clb_queue *clb_device_queue_if_open(clb_device *device);
void clb_queues_visit(void (*visit)(clb_queue *queue));
clb_status clb_queue_finish(clb_queue *queue);
