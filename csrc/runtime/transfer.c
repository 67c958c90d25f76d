// A device with memory of its own reads pinned memory several times as fast as ordinary memory.
// So a large transfer goes through pinned slots, which several threads fill or empty while the
// device works on the others.

#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/integers.h"

enum { SLOT_BYTES = 2 << 20, SLOTS_PER_THREAD = 2, LEAST_STAGED_BYTES = 4 * SLOT_BYTES };

struct clb_staging {
  clb_mutex lock;
  char *pinned;  // SLOTS_PER_THREAD slots for each thread, made at the first large transfer
};

typedef struct {
  clb_queue *queue;
  cl_mem buffer;
  size_t offset, bytes;
  char *host;
  int threads;
  cl_int codes[CLB_MAX_THREADS];
} transfer;

// The part of a transfer that one thread moves in one turn.
typedef struct {
  size_t start, bytes;
  char *slot;
} chunk;

clb_staging *clb_staging_create(void) {
  clb_staging *staging = calloc(1, sizeof *staging);
  if (staging) clb_mutex_init(&staging->lock);
  return staging;
}

static char *pin(clb_queue *queue) {
  const size_t bytes = (size_t)CLB_MAX_THREADS * SLOTS_PER_THREAD * SLOT_BYTES;
  cl_mem buffer = clCreateBuffer(queue->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  if (!buffer) return NULL;
  char *pinned = clEnqueueMapBuffer(queue->handle, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    bytes, 0, NULL, NULL, NULL);
  if (!pinned) clReleaseMemObject(buffer);
  return pinned;
}

// Past the end of the transfer, a chunk has no bytes.
static chunk chunk_at(const transfer *job, int thread, size_t turn) {
  const size_t start = (turn * (size_t)job->threads + (size_t)thread) * SLOT_BYTES;
  const size_t slot = (size_t)thread * SLOTS_PER_THREAD + turn % SLOTS_PER_THREAD;
  return (chunk){start, (size_t)clb_clamp((int64_t)job->bytes - (int64_t)start, 0, SLOT_BYTES),
                 job->queue->staging->pinned + slot * SLOT_BYTES};
}

// Waits for an event, if there is one, and keeps the first error in *code.
static void settle(cl_event *event, cl_int *code) {
  if (!*event) return;
  const cl_int waited = clWaitForEvents(1, event);
  if (*code == CL_SUCCESS) *code = waited;
  clReleaseEvent(*event);
  *event = NULL;
}

static void upload_share(void *context, int thread) {
  transfer *job = context;
  cl_int *code = &job->codes[thread];
  cl_event sent[SLOTS_PER_THREAD] = {0};
  for (size_t turn = 0;; turn++) {
    const chunk part = chunk_at(job, thread, turn);
    cl_event *event = &sent[turn % SLOTS_PER_THREAD];
    settle(event, code);
    if (part.bytes == 0 || *code != CL_SUCCESS) break;
    memcpy(part.slot, job->host + part.start, part.bytes);
    *code = clEnqueueWriteBuffer(job->queue->handle, job->buffer, CL_FALSE,
                                 job->offset + part.start, part.bytes, part.slot, 0, NULL, event);
    clFlush(job->queue->handle);
  }
  for (int i = 0; i < SLOTS_PER_THREAD; i++) settle(&sent[i], code);
}

static void download_share(void *context, int thread) {
  transfer *job = context;
  cl_int *code = &job->codes[thread];
  cl_event asked[SLOTS_PER_THREAD] = {0};
  for (size_t turn = 0; *code == CL_SUCCESS; turn++) {
    const chunk next = chunk_at(job, thread, turn);
    if (next.bytes > 0) {
      *code =
          clEnqueueReadBuffer(job->queue->handle, job->buffer, CL_FALSE, job->offset + next.start,
                              next.bytes, next.slot, 0, NULL, &asked[turn % SLOTS_PER_THREAD]);
      clFlush(job->queue->handle);
    }
    if (turn == 0) continue;
    const chunk arrived = chunk_at(job, thread, turn - 1);
    if (arrived.bytes == 0) break;
    settle(&asked[(turn - 1) % SLOTS_PER_THREAD], code);
    memcpy(job->host + arrived.start, arrived.slot, arrived.bytes);
  }
  for (int i = 0; i < SLOTS_PER_THREAD; i++) settle(&asked[i], code);
}

// False where the driver's own path should serve; else *code is the outcome.
static bool run_staged(transfer *job, void (*share)(void *context, int thread), cl_int *code) {
  if (job->queue->device->shares_host_memory || job->bytes < LEAST_STAGED_BYTES) return false;
  clb_staging *staging = job->queue->staging;
  clb_lock(&staging->lock);
  if (!staging->pinned) staging->pinned = pin(job->queue);
  const bool is_pinned = staging->pinned != NULL;
  job->threads = (int)clb_min(clb_min(clb_processor_count(), CLB_MAX_THREADS),
                              (int64_t)job->bytes / SLOT_BYTES / SLOTS_PER_THREAD);
  if (is_pinned) clb_in_parallel(job->threads, share, job);
  clb_unlock(&staging->lock);

  for (int i = 0; i < job->threads; i++) {
    if (job->codes[i] != CL_SUCCESS) *code = job->codes[i];
  }
  return is_pinned;
}

clb_status clb_upload(clb_queue *queue, clb_buffer to, size_t offset, const void *from,
                      size_t bytes) {
  transfer job = {queue, to.handle, offset, bytes, .host = (char *)from};
  cl_int code = CL_SUCCESS;
  if (bytes > 0 && !run_staged(&job, upload_share, &code)) {
    code =
        clEnqueueWriteBuffer(queue->handle, to.handle, CL_TRUE, offset, bytes, from, 0, NULL, NULL);
  }
  return clb_check(code, "copy to the device");
}

clb_status clb_download(clb_queue *queue, void *to, clb_buffer from, size_t offset, size_t bytes) {
  transfer job = {queue, from.handle, offset, bytes, .host = to};
  cl_int code = CL_SUCCESS;
  if (bytes > 0 && !run_staged(&job, download_share, &code)) {
    code =
        clEnqueueReadBuffer(queue->handle, from.handle, CL_TRUE, offset, bytes, to, 0, NULL, NULL);
  }
  return clb_check(code, "copy from the device");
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
