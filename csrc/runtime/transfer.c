// A device with memory of its own reads pinned memory several times as fast as ordinary memory.
// So a large transfer goes through pinned slots, which several threads fill or empty while the
// device works on the others.

#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/integers.h"
#include "runtime/record.h"

enum {
  SLOT_BYTES = 2 << 20,
  SLOTS_PER_THREAD = 2,
  LEAST_SHARE_BYTES = 2 << 20,  // for one thread; less is not worth starting it
  LEAST_TURNS = 4,              // so that a thread and the device work at the same time
};

struct clb_staging {
  clb_mutex slot_lock;
  cl_mem pinned_buffer;
  char *pinned;  // SLOTS_PER_THREAD slots for each thread, made at the first large transfer
  clb_mutex lane_lock;
  cl_command_queue lanes[CLB_LANE_COUNT];
};

typedef struct {
  const clb_transfer *transfer;
  cl_command_queue handle;
  char *pinned;
  int64_t bytes, chunk_bytes;
  int threads;
  cl_int codes[CLB_MAX_THREADS];
} staged_job;

// The part of a transfer that one thread moves in one turn.
typedef struct {
  size_t start, bytes;
  char *slot;
} chunk;

clb_staging *clb_staging_create(void) {
  clb_staging *staging = calloc(1, sizeof *staging);
  if (!staging) return NULL;
  clb_mutex_init(&staging->slot_lock);
  clb_mutex_init(&staging->lane_lock);
  return staging;
}

void clb_staging_destroy(clb_queue *queue) {
  clb_staging *staging = queue->staging;
  if (!staging) return;
  if (staging->pinned) {
    clEnqueueUnmapMemObject(queue->handle, staging->pinned_buffer, staging->pinned, 0, NULL, NULL);
    clReleaseMemObject(staging->pinned_buffer);
  }
  for (int i = 0; i < CLB_LANE_COUNT; i++) {
    if (staging->lanes[i]) clReleaseCommandQueue(staging->lanes[i]);
  }
  free(staging);
}

cl_int clb_open_lane(clb_queue *queue, clb_lane lane, cl_command_queue *handle) {
  clb_staging *staging = queue->staging;
  const cl_command_queue_properties wanted = lane == CLB_TIMED_LANE ? CL_QUEUE_PROFILING_ENABLE : 0;
  cl_int code = CL_SUCCESS;
  clb_lock(&staging->lane_lock);
  if (!staging->lanes[lane]) {
    staging->lanes[lane] = clCreateCommandQueue(queue->context, queue->device->id, wanted, &code);
  }
  *handle = staging->lanes[lane];
  clb_unlock(&staging->lane_lock);
  return code;
}

static void pin(clb_queue *queue, cl_command_queue handle) {
  clb_staging *staging = queue->staging;
  const size_t bytes = (size_t)CLB_MAX_THREADS * SLOTS_PER_THREAD * SLOT_BYTES;
  staging->pinned_buffer = clCreateBuffer(queue->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  if (!staging->pinned_buffer) return;
  staging->pinned = clEnqueueMapBuffer(handle, staging->pinned_buffer, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
  if (!staging->pinned) clReleaseMemObject(staging->pinned_buffer);
}

// Past the end of the transfer, a chunk has no bytes.
static chunk chunk_at(const staged_job *job, int thread, int64_t turn) {
  const int64_t start = (turn * job->threads + thread) * job->chunk_bytes;
  const int64_t slot = (int64_t)thread * SLOTS_PER_THREAD + turn % SLOTS_PER_THREAD;
  return (chunk){(size_t)start, (size_t)clb_clamp(job->bytes - start, 0, job->chunk_bytes),
                 job->pinned + slot * SLOT_BYTES};
}

// Between a chunk's slot and its place in the host's rows.
static void copy_chunk(const clb_transfer *transfer, chunk part) {
  for (size_t done = 0, bytes = 0; done < part.bytes; done += bytes) {
    const size_t row = (part.start + done) / transfer->row_bytes;
    const size_t within = (part.start + done) % transfer->row_bytes;
    char *host = (char *)transfer->host + row * transfer->pitch + within;
    char *slot = part.slot + done;
    bytes = (size_t)clb_min((int64_t)(part.bytes - done), (int64_t)(transfer->row_bytes - within));
    memcpy(transfer->is_download ? host : slot, transfer->is_download ? slot : host, bytes);
  }
}

// Between a chunk's slot and the device, without waiting.
static cl_int send_chunk(const staged_job *job, chunk part, cl_event *event) {
  cl_mem buffer = job->transfer->buffer.handle;
  const size_t offset = job->transfer->offset + part.start;
  const cl_int code = job->transfer->is_download
                          ? clEnqueueReadBuffer(job->handle, buffer, CL_FALSE, offset, part.bytes,
                                                part.slot, 0, NULL, event)
                          : clEnqueueWriteBuffer(job->handle, buffer, CL_FALSE, offset, part.bytes,
                                                 part.slot, 0, NULL, event);
  clFlush(job->handle);
  return code;
}

void clb_settle_event(cl_event *event, cl_int *code) {
  if (!*event) return;
  const cl_int waited = clWaitForEvents(1, event);
  if (*code == CL_SUCCESS) *code = waited;
  clReleaseEvent(*event);
  *event = NULL;
}

static void upload_share(void *context, int thread) {
  staged_job *job = context;
  cl_int *code = &job->codes[thread];
  cl_event sent[SLOTS_PER_THREAD] = {0};
  for (int64_t turn = 0;; turn++) {
    const chunk part = chunk_at(job, thread, turn);
    cl_event *event = &sent[turn % SLOTS_PER_THREAD];
    clb_settle_event(event, code);
    if (part.bytes == 0 || *code != CL_SUCCESS) break;
    copy_chunk(job->transfer, part);
    *code = send_chunk(job, part, event);
  }
  for (int i = 0; i < SLOTS_PER_THREAD; i++) clb_settle_event(&sent[i], code);
}

static void download_share(void *context, int thread) {
  staged_job *job = context;
  cl_int *code = &job->codes[thread];
  cl_event asked[SLOTS_PER_THREAD] = {0};
  for (int64_t turn = 0; *code == CL_SUCCESS; turn++) {
    const chunk next = chunk_at(job, thread, turn);
    if (next.bytes > 0) *code = send_chunk(job, next, &asked[turn % SLOTS_PER_THREAD]);
    if (turn == 0) continue;
    const chunk arrived = chunk_at(job, thread, turn - 1);
    if (arrived.bytes == 0) break;
    clb_settle_event(&asked[(turn - 1) % SLOTS_PER_THREAD], code);
    if (*code == CL_SUCCESS) copy_chunk(job->transfer, arrived);
  }
  for (int i = 0; i < SLOTS_PER_THREAD; i++) clb_settle_event(&asked[i], code);
}

// False where the driver's own path should serve; else *code is the outcome.
static bool run_staged(clb_queue *queue, cl_command_queue handle, const clb_transfer *transfer,
                       cl_int *code) {
  const int64_t bytes = (int64_t)(transfer->rows * transfer->row_bytes);
  if (queue->device->shares_host_memory || bytes < LEAST_SHARE_BYTES) return false;
  const int64_t threads =
      clb_min(clb_min(clb_processor_count(), CLB_MAX_THREADS), bytes / LEAST_SHARE_BYTES);
  const int64_t even_share = clb_round_up(clb_ceil_div(bytes, threads * LEAST_TURNS), 4096);
  staged_job job = {transfer, handle, .bytes = bytes,
                    .chunk_bytes = clb_min(even_share, SLOT_BYTES), .threads = (int)threads};
  clb_staging *staging = queue->staging;
  clb_lock(&staging->slot_lock);
  if (!staging->pinned) pin(queue, handle);
  job.pinned = staging->pinned;
  if (job.pinned) {
    clb_in_parallel(job.threads, transfer->is_download ? download_share : upload_share, &job);
  }
  clb_unlock(&staging->slot_lock);

  for (int i = 0; i < job.threads; i++) {
    if (job.codes[i] != CL_SUCCESS) *code = job.codes[i];
  }
  return job.pinned != NULL;
}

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

static cl_int run(clb_queue *queue, cl_command_queue handle, const clb_transfer *transfer) {
  cl_int code = CL_SUCCESS;
  return run_staged(queue, handle, transfer, &code) ? code : run_direct(handle, transfer);
}

// The time leaves out the wait for earlier work.
static cl_int run_recorded(clb_queue *queue, cl_command_queue handle,
                           const clb_transfer *transfer) {
  clFinish(handle);
  const double start = clb_seconds();
  const cl_int code = run(queue, handle, transfer);
  if (code != CL_SUCCESS) return code;
  return clb_record_add((clb_step){.kind = transfer->is_download ? CLB_DOWNLOAD : CLB_UPLOAD,
                                   .bytes = (int64_t)(transfer->rows * transfer->row_bytes),
                                   .seconds = clb_seconds() - start});
}

clb_status clb_transfer_run(clb_queue *queue, const clb_transfer *transfer) {
  if (transfer->rows == 0 || transfer->row_bytes == 0) return CLB_OK;
  cl_command_queue handle = queue->handle;
  cl_int code = transfer->is_aside ? clb_open_lane(queue, CLB_TRANSFER_LANE, &handle) : CL_SUCCESS;
  if (code == CL_SUCCESS) code = (clb_is_recording() ? run_recorded : run)(queue, handle, transfer);
  // A blocking write may return once it has copied the host's memory, before that has arrived.
  if (code == CL_SUCCESS && transfer->is_aside && !transfer->is_download) code = clFinish(handle);
  return clb_check(code, transfer->is_download ? "copy from the device" : "copy to the device");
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
