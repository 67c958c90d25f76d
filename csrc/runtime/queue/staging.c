#include "runtime/queue/staging.h"

#include <stdlib.h>

typedef struct {
  clb_mutex lock;
  cl_mem buffer;
  char *bytes;
} pinned_memory;

struct clb_staging {
  // The lane has its own, since a streamed product holds it for long and calls its caller back.
  pinned_memory in_order, aside;
  clb_mutex lane_lock;
  cl_command_queue lanes[CLB_LANE_COUNT];
};

clb_staging *clb_staging_create(void) {
  clb_staging *staging = calloc(1, sizeof *staging);
  if (!staging) return NULL;
  clb_mutex_init(&staging->in_order.lock);
  clb_mutex_init(&staging->aside.lock);
  clb_mutex_init(&staging->lane_lock);
  return staging;
}

static void unpin(const clb_queue *queue, const pinned_memory *memory) {
  if (!memory->bytes) return;
  clEnqueueUnmapMemObject(queue->handle, memory->buffer, memory->bytes, 0, NULL, NULL);
  clReleaseMemObject(memory->buffer);
}

void clb_staging_destroy(clb_queue *queue) {
  clb_staging *staging = queue->staging;
  if (!staging) return;
  unpin(queue, &staging->in_order);
  unpin(queue, &staging->aside);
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

static pinned_memory *memory_for(const clb_queue *queue, cl_command_queue handle) {
  return handle == queue->handle ? &queue->staging->in_order : &queue->staging->aside;
}

static void pin(const clb_queue *queue, cl_command_queue handle, pinned_memory *memory) {
  memory->buffer =
      clCreateBuffer(queue->context, CL_MEM_ALLOC_HOST_PTR, CLB_PINNED_BYTES, NULL, NULL);
  if (!memory->buffer) return;
  memory->bytes = clEnqueueMapBuffer(handle, memory->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     CLB_PINNED_BYTES, 0, NULL, NULL, NULL);
  if (!memory->bytes) clReleaseMemObject(memory->buffer);
}

char *clb_take_pinned(clb_queue *queue, cl_command_queue handle) {
  pinned_memory *memory = memory_for(queue, handle);
  clb_lock(&memory->lock);
  if (!memory->bytes) pin(queue, handle, memory);
  char *bytes = memory->bytes;
  if (!bytes) clb_unlock(&memory->lock);
  return bytes;
}

void clb_give_pinned(clb_queue *queue, cl_command_queue handle) {
  clb_unlock(&memory_for(queue, handle)->lock);
}
