// Bytes to and from the device. Offsets count bytes.
#pragma once

#include "runtime/queue.h"
#include "runtime/view.h"

typedef struct clb_staging clb_staging;
clb_staging *clb_staging_create(void);
// Frees the queue's, if it has one. Never waits.
void clb_staging_destroy(clb_queue *queue);

// Command queues beside the queue's own, which keep no order with it. Made at the first call.
typedef enum {
  CLB_TRANSFER_LANE,
  CLB_TIMED_LANE,  // its events have timestamps
  CLB_LANE_COUNT
} clb_lane;
cl_int clb_open_lane(clb_queue *queue, clb_lane lane, cl_command_queue *handle);

// Between a range of a buffer, and the same bytes on the host in rows that may have gaps.
typedef struct {
  clb_buffer buffer;
  size_t offset;
  void *host;
  size_t rows, row_bytes, pitch;  // the pitch is at least a row's bytes
  bool is_download;
  // Passes the queued work rather than follow it. The caller knows that none of it uses the range.
  bool is_aside;
} clb_transfer;

// All three have finished with the host's memory when they return.
clb_status clb_transfer_run(clb_queue *queue, const clb_transfer *transfer);
clb_status clb_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                      size_t bytes);
clb_status clb_download(clb_queue *queue, void *to, clb_buffer from, size_t offset, size_t bytes);

// Waits for an event, if there is one, and releases it. *code keeps the first error.
void clb_settle_event(cl_event *event, cl_int *code);

// Zeroes the first `bytes` of a buffer, without waiting.
clb_status clb_zero(clb_queue *queue, clb_buffer buffer, size_t bytes);
