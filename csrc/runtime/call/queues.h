// Opening, finding and closing queues.
#pragma once

#include "runtime/queue/queue.h"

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
