// Threads share a device with memory of its own. Their transfers and their products in blocks are
// large enough to start more threads, and they change the limit on memory meanwhile.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "routines/blas/streamed.h"
#include "routines/caches.h"
#include "runtime/call/queues.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/transfer.h"

enum { THREADS = 4, ROWS = 150000, COLS = 8, COUNT = ROWS * COLS, BYTES = COUNT * sizeof(float) };

static void travel(clb_queue *queue, const float *from, float *to) {
  clb_buffer buffer;
  assert(clb_pool_take(queue, BYTES, &buffer) == CLB_OK);
  assert(clb_upload(queue, buffer, 0, from, BYTES) == CLB_OK);
  assert(clb_download(queue, to, buffer, 0, BYTES) == CLB_OK);
  clb_pool_give(queue, buffer);
  for (int i = 0; i < COUNT; i++) assert(to[i] == from[i]);
}

static clb_status move(void *hosts, clb_transfer_stream *stream, int operand, const clb_view *part,
                       const clb_view *block, bool is_download) {
  const clb_transfer transfer = {.buffer = block->buffer,
                                 .host = ((float **)hosts)[operand] + part->offset,
                                 .rows = (size_t)part->rows,
                                 .row_bytes = (size_t)part->cols * sizeof(float),
                                 .pitch = COLS * sizeof(float),
                                 .is_download = is_download};
  return clb_stream_send(stream, &transfer);
}

static clb_status report(void *hosts, double flops) {
  (void)hosts, (void)flops;
  return CLB_OK;
}

// c = a (2 I) + c, where c is a copy of a.
static void multiply(clb_queue *queue, float *a, float *c) {
  float twice[COLS * COLS] = {0};
  for (int i = 0; i < COLS; i++) twice[i * COLS + i] = 2;
  float *hosts[] = {a, twice, c};
  const clb_view tall = clb_view_dense(CLB_FLOAT32, 1, ROWS, COLS);
  const clb_streamed product = {.views = {tall, clb_view_dense(CLB_FLOAT32, 1, COLS, COLS), tall},
                                .alpha = {1, 0},
                                .beta = {1, 0},
                                .move = move,
                                .report = report,
                                .context = (void *)hosts};
  assert(clb_gemm_streamed(&(clb_call){.queue = queue}, &product) == CLB_OK);
  for (int i = 0; i < COUNT; i++) assert(c[i] == 3 * a[i]);
}

static void work(void *device, int thread) {
  clb_queue *queue = NULL;
  assert(clb_device_queue(device, &queue) == CLB_OK);
  float *a = malloc(BYTES);
  float *c = malloc(BYTES);
  assert(a && c);
  for (int i = 0; i < COUNT; i++) a[i] = (float)(i + thread);
  for (int turn = 0; turn < 2; turn++) {
    clb_pool_limit(queue, (int64_t)(256 + thread) << 20);
    travel(queue, a, c);
    multiply(queue, a, c);
  }
  free(a);
  free(c);
}

int main(void) {
  clb_device *device = NULL;
  assert(clb_default_device(&device) == CLB_OK);
  device->shares_host_memory = false;
  clb_in_parallel(THREADS, work, device);
  return clb_release_memory();
}
