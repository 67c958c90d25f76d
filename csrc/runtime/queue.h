// A context and an in-order command queue, with the programs and memory that belong to them.
// Every function of the core may be called from several threads at once.
#pragma once

#include "runtime/device.h"
#include "runtime/system.h"

typedef struct clb_queue {
  clb_device *device;
  cl_context context;
  cl_command_queue handle;
  // NULL for a device's own queue. Else the caller's, which is `handle` too unless it runs out of
  // order: see runtime/borrowing.h.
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

// The device's own queue, made at the first call. It lives as long as the process.
clb_status clb_device_queue(clb_device *device, clb_queue **queue);
// The same if it has been made and can be used, else NULL.
clb_queue *clb_device_queue_if_open(clb_device *device);
// The same, of whichever device has a queue with this handle.
clb_queue *clb_device_queue_with(cl_command_queue handle);

// The queue that works for a caller's, or the device's own if the handle is that one's. It stays
// open at least until each borrowing has had its clb_queue_release.
clb_status clb_queue_borrow(cl_command_queue handle, clb_queue **queue);
// A queue with the same programs, on which the host may wait: a caller's may be waiting for the
// caller. It is held like a borrowed one.
clb_status clb_queue_borrow_aside(clb_queue *queue, clb_queue **aside);
void clb_queue_release(clb_queue *queue);
// Lets go of the callers' queues and contexts, but for those that are held.
void clb_queues_close_idle(void);

void clb_queues_visit(void (*visit)(clb_queue *queue));
// Waits for the queued work, unless it is interrupted, and fails if some of that was lost.
clb_status clb_queue_finish(clb_queue *queue);
