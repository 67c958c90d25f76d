// Bytes to and from the device. Offsets count bytes.
#pragma once

#include "runtime/memory/pinned.h"

// All three wait for the queued work, and have finished with the host's memory when they return.
clb_status clb_transfer_run(clb_queue *queue, const clb_transfer *transfer);
clb_status clb_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                      size_t bytes);
clb_status clb_download(clb_queue *queue, void *to, clb_buffer from, size_t offset, size_t bytes);

// Does not wait: it queues the upload of a copy of the bytes.
clb_status clb_queue_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                            size_t bytes);

// Takes a series of transfers, which pass the queued work rather than follow it. Its user knows
// that none of that work uses their ranges, and keeps the host's memory until they have arrived.
typedef struct {
  int64_t sent;  // the count of transfers so far
  // Private:
  clb_queue *queue;
  cl_command_queue handle;
  clb_ring *ring;  // without one, each transfer ends before the next begins
} clb_transfer_stream;

// Calls `user` with a stream for about `bytes` in all, and waits for what it has sent.
typedef clb_status clb_stream_user(clb_transfer_stream *stream, void *context);
clb_status clb_with_transfer_stream(clb_queue *queue, int64_t bytes, clb_stream_user *user,
                                    void *context);
clb_status clb_stream_send(clb_transfer_stream *stream, const clb_transfer *transfer);
// These two are about the first `count` transfers.
bool clb_stream_has_delivered(const clb_transfer_stream *stream, int64_t count);
clb_status clb_stream_await(const clb_transfer_stream *stream, int64_t count);

// Zeroes the first `bytes` of a buffer, without waiting.
clb_status clb_zero(clb_queue *queue, clb_buffer buffer, size_t bytes);

// Copies to the start of another buffer, without waiting and without a kernel to compile.
clb_status clb_copy_bytes(clb_queue *queue, clb_buffer to, clb_buffer from, size_t offset,
                          size_t bytes);
