// Working on a caller's queue and buffers.
//
// The core needs a queue that runs in order. So the work for an out-of-order queue goes to one of
// our own, and barriers give it its place in the caller's: after all that was enqueued before, and
// before all that is enqueued later.
#pragma once

#include "runtime/call/launch.h"

// A caller's buffer, which is not retained. It must be of the queue's context.
clb_status clb_buffer_borrow(const clb_queue *queue, cl_mem handle, clb_buffer *buffer);

// What is enqueued from here on follows the caller's earlier commands, and these events.
clb_status clb_call_begin(clb_call *call, int wait_count, const cl_event *waits);
// Follows every clb_call_begin, with the outcome of the work between them, and returns the first
// error. After a success, *event completes when all the work has, and the caller releases it.
// `event` may be NULL.
clb_status clb_call_end(clb_call *call, clb_status outcome, cl_event *event);
