// Buffers over the host's own memory. A driver may work in a mirror of it, so the host leaves that
// memory alone meanwhile, and reads what the device wrote only after clb_buffer_collect.
#pragma once

#include "runtime/device/view.h"
#include "runtime/queue/queue.h"

// Whether the driver can be trusted to keep no mirror. That of an integrated GPU may keep one.
static inline bool clb_device_works_in_place(const clb_device *device) {
  return device->type == CLB_CPU && device->shares_host_memory;
}

// Memory that is not empty, and is aligned to its dtype's size.
typedef struct {
  clb_buffer *buffer;  // with its host and bytes, but no handle
  int64_t *offset;     // of a view of that
  clb_dtype dtype;
  bool is_read_only;
} clb_host_operand;

// Gives a call's operands their handles. OpenCL leaves a command on overlapping buffers undefined,
// so operands that overlap get one buffer over them all, and their offsets move to match.
clb_status clb_share_host_memory(clb_queue *queue, const clb_host_operand *operands, int count);
// Waits for queued work, and brings its results to the host.
clb_status clb_buffer_collect(clb_queue *queue, clb_buffer buffer);
// For each operand. Waits for queued work, after which the memory may be freed.
void clb_buffer_unshare(clb_queue *queue, clb_buffer buffer);
