// What a queue's transfers and timings keep between calls. Each part is made at its first use.
#pragma once

#include "runtime/queue/queue.h"

typedef struct clb_staging clb_staging;
clb_staging *clb_staging_create(void);
// Frees the queue's, if it has one. Never waits.
void clb_staging_destroy(clb_queue *queue);

// Command queues beside the queue's own, which keep no order with it.
typedef enum {
  CLB_TRANSFER_LANE,
  CLB_TIMED_LANE,  // its events have timestamps
  CLB_LANE_COUNT
} clb_lane;
cl_int clb_open_lane(clb_queue *queue, clb_lane lane, cl_command_queue *handle);

// Pinned memory for the transfers on `handle`: the queue's own, or its transfer lane. One thread
// has it at a time, until it gives it back. NULL where the driver has none.
enum { CLB_PINNED_BYTES = 32 << 20 };
char *clb_take_pinned(clb_queue *queue, cl_command_queue handle);
void clb_give_pinned(clb_queue *queue, cl_command_queue handle);
