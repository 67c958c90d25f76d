// A device with memory of its own reads pinned memory several times as fast as ordinary memory.
// A ring of pinned slots moves transfers in chunks, which several threads fill or empty
// while the device works on the others. It goes from one transfer to the next without a pause.
#pragma once

#include "runtime/device/view.h"
#include "runtime/queue/queue.h"

// Between a range of a buffer, and the same bytes on the host in rows that may have gaps.
typedef struct {
  clb_buffer buffer;
  size_t offset;
  void *host;
  size_t rows, row_bytes, pitch;  // the pitch is at least a row's bytes
  bool is_download;
} clb_transfer;

static inline int64_t clb_transfer_bytes(const clb_transfer *transfer) {
  return (int64_t)(transfer->rows * transfer->row_bytes);
}

typedef struct clb_ring clb_ring;

// Calls `feed` on this thread, with a ring that suits about `bytes` in all, and returns once
// all that was added has arrived. The ring is NULL where the driver's own path should serve.
void clb_ring_run(clb_queue *queue, cl_command_queue handle, int64_t bytes,
                  void (*feed)(clb_ring *ring, void *context), void *context);

// The rest is for `feed` alone. Transfers are counted in the order of adding, and none is empty.
void clb_ring_add(clb_ring *ring, const clb_transfer *transfer);
bool clb_ring_has_delivered(clb_ring *ring, int64_t count);
// Helps until the first `count` have arrived. Returns the first error of any transfer.
cl_int clb_ring_await(clb_ring *ring, int64_t count);
