#include "runtime/memory/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/queue/backlog.h"
#include "runtime/queue/record.h"
#include "runtime/queue/staging.h"
#include "runtime/system/events.h"

static cl_int run_direct(cl_command_queue handle, const clb_transfer *transfer) {
  cl_mem buffer = transfer->buffer.handle;
  const size_t from[] = {transfer->offset, 0, 0};
  const size_t start[] = {0, 0, 0};
  const size_t size[] = {transfer->row_bytes, transfer->rows, 1};
  void *host = transfer->host;
  if (transfer->rows == 1 && transfer->is_download) {
    return clEnqueueReadBuffer(handle, buffer, CL_TRUE, from[0], size[0], host, 0, NULL, NULL);
  }
  if (transfer->rows == 1) {
    return clEnqueueWriteBuffer(handle, buffer, CL_TRUE, from[0], size[0], host, 0, NULL, NULL);
  }
  if (transfer->is_download) {
    return clEnqueueReadBufferRect(handle, buffer, CL_TRUE, from, start, size, 0, 0,
                                   transfer->pitch, 0, host, 0, NULL, NULL);
  }
  return clEnqueueWriteBufferRect(handle, buffer, CL_TRUE, from, start, size, 0, 0, transfer->pitch,
                                  0, host, 0, NULL, NULL);
}

static cl_int start(clb_transfer_stream *stream, const clb_transfer *transfer) {
  stream->sent++;
  if (stream->ring) {
    clb_ring_add(stream->ring, transfer);
    return CL_SUCCESS;
  }
  const cl_int code = run_direct(stream->handle, transfer);
  // A blocking write may return before its bytes have arrived, and no order protects a lane's.
  const bool may_lag = !transfer->is_download && stream->handle != stream->queue->handle;
  return code == CL_SUCCESS && may_lag ? clFinish(stream->handle) : code;
}

static cl_int await(const clb_transfer_stream *stream, int64_t count) {
  return stream->ring ? clb_ring_await(stream->ring, count) : CL_SUCCESS;
}

// Waits for the transfer, to learn its time. That leaves out the wait for earlier work.
static cl_int run_recorded(clb_transfer_stream *stream, const clb_transfer *transfer) {
  clFinish(stream->handle);
  const double begun = clb_seconds();
  cl_int code = start(stream, transfer);
  if (code == CL_SUCCESS) code = await(stream, stream->sent);
  if (code != CL_SUCCESS) return code;
  return clb_record_add((clb_step){.kind = transfer->is_download ? CLB_DOWNLOAD : CLB_UPLOAD,
                                   .bytes = clb_transfer_bytes(transfer),
                                   .seconds = clb_seconds() - begun});
}

clb_status clb_stream_send(clb_transfer_stream *stream, const clb_transfer *transfer) {
  if (clb_transfer_bytes(transfer) == 0) return CLB_OK;
  return clb_check((clb_is_recording() ? run_recorded : start)(stream, transfer),
                   transfer->is_download ? "copy from the device" : "copy to the device");
}

bool clb_stream_has_delivered(const clb_transfer_stream *stream, int64_t count) {
  return !stream->ring || clb_ring_has_delivered(stream->ring, count);
}

clb_status clb_stream_await(const clb_transfer_stream *stream, int64_t count) {
  return clb_check(await(stream, count), "copy between the host and the device");
}

typedef struct {
  clb_transfer_stream stream;
  clb_stream_user *user;
  void *context;
  clb_status status;
} trip;

static void feed(clb_ring *ring, void *context) {
  trip *job = context;
  job->stream.ring = ring;
  job->status = job->user(&job->stream, job->context);
  if (job->status == CLB_OK) job->status = clb_stream_await(&job->stream, job->stream.sent);
}

static clb_status use_stream(clb_queue *queue, cl_command_queue handle, int64_t bytes,
                             clb_stream_user *user, void *context) {
  trip job = {{.queue = queue, .handle = handle}, user, context, CLB_OK};
  clb_ring_run(queue, handle, bytes, feed, &job);
  return job.status;
}

clb_status clb_with_transfer_stream(clb_queue *queue, int64_t bytes, clb_stream_user *user,
                                    void *context) {
  cl_command_queue lane = NULL;
  CLB_TRY(clb_check(clb_open_lane(queue, CLB_TRANSFER_LANE, &lane), "make a command queue"));
  return use_stream(queue, lane, bytes, user, context);
}

static clb_status send_one(clb_transfer_stream *stream, void *transfer) {
  return clb_stream_send(stream, transfer);
}

static void CL_CALLBACK free_copy(cl_event unused, cl_int state, void *copy) {
  (void)unused, (void)state;
  free(copy);
}

clb_status clb_queue_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                            size_t bytes) {
  // With nothing to wait for, NVIDIA's driver is quicker to wait than to call back.
  const bool is_quicker = queue->device->nvidia_sm && clb_backlog_is_empty(queue);
  if (bytes == 0 || is_quicker || clb_is_recording())
    return clb_upload(queue, to, offset, from, bytes);
  void *copy = malloc(bytes);
  if (!copy) return clb_no_host_memory();
  memcpy(copy, from, bytes);
  cl_event done = NULL;
  cl_int code =
      clEnqueueWriteBuffer(queue->handle, to.handle, CL_FALSE, offset, bytes, copy, 0, NULL, &done);
  if (done) clb_backlog_add(queue, done);
  if (done && clSetEventCallback(done, CL_COMPLETE, free_copy, copy) == CL_SUCCESS) {
    clReleaseEvent(done);
  } else {
    clb_settle_event(&done, &code);
    free(copy);
  }
  CLB_TRY(clb_check(code, "copy to the device"));
  return clb_backlog_throttle(queue);
}

clb_status clb_transfer_run(clb_queue *queue, const clb_transfer *transfer) {
  const int64_t bytes = clb_transfer_bytes(transfer);
  CLB_TRY(clb_backlog_await(queue));
  if (!transfer->is_download) clb_backlog_add(queue, NULL);  // new bytes need a new position
  const int64_t position = clb_backlog_position(queue);
  const clb_status status = use_stream(queue, queue->handle, bytes, send_one, (void *)transfer);
  CLB_TRY(clb_backlog_complete(queue, position));
  return status;
}

clb_status clb_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                      size_t bytes) {
  return clb_transfer_run(queue,
                          &(clb_transfer){to, offset, (void *)from, 1, bytes, .pitch = bytes});
}

clb_status clb_download(clb_queue *queue, void *to, clb_buffer from, size_t offset, size_t bytes) {
  return clb_transfer_run(queue,
                          &(clb_transfer){from, offset, to, 1, bytes, bytes, .is_download = true});
}

clb_status clb_zero(clb_queue *queue, clb_buffer buffer, size_t bytes) {
  if (bytes == 0) return CLB_OK;
  // Drivers store one pattern at a time, so the widest that divides the size is the fastest.
  static const char zeros[16];
  size_t width = sizeof zeros;
  while (bytes % width != 0) width /= 2;
  return clb_check(
      clEnqueueFillBuffer(queue->handle, buffer.handle, zeros, width, 0, bytes, 0, NULL, NULL),
      "fill a buffer with zeros");
}

clb_status clb_copy_bytes(clb_queue *queue, clb_buffer to, clb_buffer from, size_t offset,
                          size_t bytes) {
  cl_event done = NULL;
  const cl_int code = clEnqueueCopyBuffer(queue->handle, from.handle, to.handle, offset, 0, bytes,
                                          0, NULL, clb_backlog_wants_event(queue) ? &done : NULL);
  CLB_TRY(clb_check(code, "copy on the device"));
  clb_backlog_add(queue, done);
  if (done) clReleaseEvent(done);
  return clb_backlog_throttle(queue);
}
