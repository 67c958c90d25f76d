// Bytes to and from the device, in the queue's order. Offsets count bytes.
#pragma once

#include "runtime/queue.h"
#include "runtime/view.h"

typedef struct clb_staging clb_staging;
clb_staging *clb_staging_create(void);

// Both have finished with the host's memory when they return.
clb_status clb_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                      size_t bytes);
clb_status clb_download(clb_queue *queue, void *to, clb_buffer from, size_t offset, size_t bytes);

// Zeroes the first `bytes` of a buffer, without waiting.
clb_status clb_zero(clb_queue *queue, clb_buffer buffer, size_t bytes);
