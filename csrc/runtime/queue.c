#include "runtime/queue.h"

#include <stdlib.h>

#include "runtime/pool.h"
#include "runtime/program.h"
#include "runtime/transfer.h"

// Opening takes long, and asking whether a queue is open must not wait for it.
static clb_mutex opening_lock = CLB_MUTEX_INIT;
static clb_mutex field_lock = CLB_MUTEX_INIT;
static clb_queue *newest;

static void discard(clb_queue *unused) {
  if (unused->handle) clReleaseCommandQueue(unused->handle);
  if (unused->context) clReleaseContext(unused->context);
  free(unused->pool);
  free(unused->programs);
  free(unused->staging);
  free(unused);
}

// A device's twins share its context, since a GPU has room for few. Holds opening_lock.
static clb_status open_context(clb_queue *queue) {
  cl_int code = CL_SUCCESS;
  const clb_queue *twin = newest;
  while (twin && twin->device->id != queue->device->id) twin = twin->older;
  if (twin) {
    queue->context = twin->context;
    code = clRetainContext(queue->context);
  } else {
    queue->context = clCreateContext(NULL, 1, &queue->device->id, NULL, NULL, &code);
  }
  return clb_check(code, "open the device");
}

static clb_status set_up(clb_queue *queue) {
  queue->pool = clb_pool_create();
  queue->programs = clb_programs_create();
  queue->staging = clb_staging_create();
  if (!queue->pool || !queue->programs || !queue->staging) {
    return clb_fail(CLB_NO_MEMORY, "the host is out of memory");
  }
  clb_mutex_init(&queue->launch_lock);

  CLB_TRY(open_context(queue));
  cl_int code = CL_SUCCESS;
  queue->handle = clCreateCommandQueue(queue->context, queue->device->id, 0, &code);
  return clb_check(code, "make a command queue");
}

static clb_status open_queue(clb_device *device) {
  clb_queue *queue = calloc(1, sizeof *queue);
  if (!queue) return clb_fail(CLB_NO_MEMORY, "the host is out of memory");
  queue->device = device;
  const clb_status status = set_up(queue);
  if (status != CLB_OK) {
    discard(queue);
    return status;
  }
  clb_lock(&field_lock);
  queue->older = newest;
  newest = device->queue = queue;
  clb_unlock(&field_lock);
  return CLB_OK;
}

clb_queue *clb_device_queue_if_open(clb_device *device) {
  clb_lock(&field_lock);
  clb_queue *queue = device->queue;
  clb_unlock(&field_lock);
  return queue;
}

clb_status clb_device_queue(clb_device *device, clb_queue **queue) {
  *queue = clb_device_queue_if_open(device);
  if (*queue) return CLB_OK;

  clb_lock(&opening_lock);
  const clb_status status = device->queue ? CLB_OK : open_queue(device);
  *queue = device->queue;
  clb_unlock(&opening_lock);
  return status;
}

void clb_queues_visit(void (*visit)(clb_queue *queue)) {
  clb_lock(&field_lock);
  clb_queue *queue = newest;
  clb_unlock(&field_lock);
  for (; queue; queue = queue->older) visit(queue);
}

clb_status clb_queue_finish(clb_queue *queue) {
  return clb_check(clFinish(queue->handle), "finish the queued work");
}
