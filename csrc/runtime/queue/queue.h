// A context and an in-order command queue, with the programs and memory that belong to them.
// Every function of the core may be called from several threads at once.
#pragma once

#include "runtime/device/device.h"
#include "runtime/system/system.h"

typedef struct clb_queue {
  clb_device *device;
  cl_context context;
  cl_command_queue handle;
  // NULL for a device's own queue. Else the caller's, which is `handle` too unless it runs out of
  // order: see runtime/call/borrowing.h.
  cl_command_queue borrowed;
  struct clb_pool *pool;
  struct clb_programs *programs;  // shared by a device's queues in one context
  struct clb_staging *staging;
  struct clb_backlog *backlog;
  _Atomic bool is_shared;  // a device's own, whose handle another library has been given

  cl_mem counters;  // under the programs' launch lock: see clb_take_counters
  _Atomic bool has_stale_counters;

  // Private:
  struct clb_queue *older;  // the list of every open queue
  int holds;
  uint64_t last_use;
} clb_queue;

// Waits for the queued work, unless it is interrupted, and fails if some of that was lost.
clb_status clb_queue_finish(clb_queue *queue);
