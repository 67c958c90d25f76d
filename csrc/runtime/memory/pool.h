// Device memory. The queue runs in order, so a buffer may be given back, and taken by someone
// else, as soon as the work that uses it has been enqueued.
#pragma once

#include "runtime/device/view.h"
#include "runtime/queue/queue.h"

typedef struct clb_pool clb_pool;

typedef struct {
  int64_t used_bytes;  // taken and not given back
  int64_t idle_bytes;  // kept for the next taker
  int64_t peak_bytes;  // the most that has been in use at once
} clb_pool_usage;

clb_pool *clb_pool_create(void);
// What a request for `bytes` is rounded up to.
size_t clb_pool_size_class(const clb_device *device, size_t bytes);
// Takes at least `bytes`. Zero bytes give a buffer with no handle.
clb_status clb_pool_take(clb_queue *queue, size_t bytes, clb_buffer *buffer);
// The same for a buffer that goes back within the call, and so may be up to twice as large.
clb_status clb_pool_take_workspace(clb_queue *queue, size_t bytes, clb_buffer *buffer);
// Never waits for the device. Ignores a buffer with no handle.
void clb_pool_give(clb_queue *queue, clb_buffer buffer);
// Lets go of a taken buffer for good. It lives on for whoever has retained it.
void clb_pool_disown(clb_queue *queue, clb_buffer buffer);
// Returns the idle buffers to the driver.
void clb_pool_trim(clb_queue *queue);
clb_pool_usage clb_pool_measure(clb_queue *queue);
// Calls that size their buffers by what is free take turns under this lock.
clb_mutex *clb_pool_turn(clb_queue *queue);
// Caps the memory of the queue's device, whose global_bytes it lowers, and starts the peak afresh.
// A limit above the device's own memory lifts the cap. What is in use already stays.
void clb_pool_limit(clb_queue *queue, int64_t bytes);
