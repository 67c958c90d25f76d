#include "runtime/memory/pool.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/system/fork.h"
#include "runtime/system/integers.h"

enum {
  MAX_IDLE_BUFFERS = 128,
  IDLE_SHARE = 6,  // idle buffers hold at most a sixth of the memory: a whole workspace fits
  HUGE_PAGE = 2 << 20,
};

struct clb_pool {
  clb_mutex lock, turn;
  clb_pool_usage usage;
  int64_t uncapped_bytes;  // the device's memory, once a limit has been set
  int idle_count;
  clb_buffer idle[MAX_IDLE_BUFFERS];  // the oldest first
};

clb_pool *clb_pool_create(void) {
  clb_pool *pool = calloc(1, sizeof *pool);
  if (!pool) return NULL;
  clb_mutex_init(&pool->lock);
  clb_mutex_init(&pool->turn);
  return pool;
}

// Near sizes share a class, so that they share buffers. At most an eighth is wasted.
size_t clb_pool_size_class(const clb_device *device, size_t bytes) {
  const int64_t step = clb_clamp(clb_floor_power_of_two((int64_t)bytes) / 8, 256, HUGE_PAGE);
  const int64_t rounded = clb_round_up((int64_t)bytes, step);
  return rounded <= device->max_buffer_bytes ? (size_t)rounded : bytes;
}

static clb_buffer remove_idle(clb_pool *pool, int index) {
  const clb_buffer buffer = pool->idle[index];
  pool->idle_count--;
  memmove(&pool->idle[index], &pool->idle[index + 1],
          (size_t)(pool->idle_count - index) * sizeof buffer);
  pool->usage.idle_bytes -= (int64_t)buffer.bytes;
  return buffer;
}

static void shrink_idle(clb_pool *pool, int64_t most_bytes, int most_buffers) {
  while (pool->idle_count > 0 &&
         (pool->usage.idle_bytes > most_bytes || pool->idle_count > most_buffers)) {
    clReleaseMemObject(remove_idle(pool, 0).handle);
  }
}

// A job's steps each need another size, and allocating costs more than such a step. So while memory
// is plentiful, the smallest idle buffer from `bytes` up to `most` will do.
static size_t near_size(clb_queue *queue, size_t bytes, size_t most) {
  clb_pool *pool = queue->pool;
  size_t best = SIZE_MAX;
  clb_lock(&pool->lock);
  const bool is_plentiful =
      pool->usage.used_bytes + 2 * (int64_t)bytes <= queue->device->global_bytes / 4;
  for (int i = pool->idle_count - 1; i >= 0 && is_plentiful && best != bytes; i--) {
    const size_t size = pool->idle[i].bytes;
    if (size >= bytes && size < best) best = size;
  }
  clb_unlock(&pool->lock);
  return best <= most ? best : bytes;
}

// Counts `buffer->bytes` as used, and finds an idle buffer of that size if there is one.
static clb_status reserve(clb_queue *queue, clb_buffer *buffer) {
  clb_pool *pool = queue->pool;
  const int64_t used = pool->usage.used_bytes + (int64_t)buffer->bytes;
  if (used > queue->device->global_bytes) {
    return clb_fail(CLB_NO_MEMORY, "no room for %zu bytes on '%s': %lld of its %lld are in use",
                    buffer->bytes, queue->device->name, (long long)pool->usage.used_bytes,
                    (long long)queue->device->global_bytes);
  }
  pool->usage.used_bytes = used;
  pool->usage.peak_bytes = clb_max(pool->usage.peak_bytes, used);
  for (int i = pool->idle_count - 1; i >= 0; i--) {
    if (pool->idle[i].bytes != buffer->bytes) continue;
    *buffer = remove_idle(pool, i);
    return CLB_OK;
  }
  shrink_idle(pool, queue->device->global_bytes - used, MAX_IDLE_BUFFERS);
  return CLB_OK;
}

static void CL_CALLBACK free_pages(cl_mem unused, void *pages) {
  (void)unused;
  clb_free_pages(pages);
}

static void drop_handle(clb_buffer *buffer) {
  if (buffer->handle) clReleaseMemObject(buffer->handle);
  buffer->handle = NULL;
}

// CPU drivers use small pages, in which walking down a matrix's column misses the TLB at each row.
static cl_int create_in_huge_pages(clb_queue *queue, clb_buffer *buffer) {
  void *pages = clb_allocate_pages(buffer->bytes);
  if (!pages) return CL_OUT_OF_HOST_MEMORY;
  cl_int code = CL_SUCCESS;
  buffer->handle = clCreateBuffer(queue->context, CL_MEM_USE_HOST_PTR, buffer->bytes, pages, &code);
  if (code == CL_SUCCESS)
    code = clSetMemObjectDestructorCallback(buffer->handle, free_pages, pages);
  if (code == CL_SUCCESS) return code;
  drop_handle(buffer);  // before the memory that it lies in
  clb_free_pages(pages);
  return code;
}

static cl_int create_on_device(clb_queue *queue, clb_buffer *buffer) {
  cl_int code = CL_SUCCESS;
  buffer->handle = clCreateBuffer(queue->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &code);
  if (code != CL_SUCCESS || queue->device->shares_host_memory) return code;
  // Drivers allocate at the first use. A lack of memory should show now, before a call has begun.
  // A migration would do, but NVIDIA's driver crashes on one that has to wait its turn.
  static const char zero = 0;
  return clEnqueueFillBuffer(queue->handle, buffer->handle, &zero, 1, 0, 1, 0, NULL, NULL);
}

static cl_int create(clb_queue *queue, clb_buffer *buffer) {
  const bool wants_huge_pages =
      queue->device->type == CLB_CPU && buffer->bytes >= HUGE_PAGE && clb_has_huge_pages();
  const cl_int code =
      wants_huge_pages ? create_in_huge_pages(queue, buffer) : create_on_device(queue, buffer);
  if (code != CL_SUCCESS) drop_handle(buffer);
  return code;
}

static clb_status create_or_make_room(clb_queue *queue, clb_buffer *buffer) {
  if (create(queue, buffer) == CL_SUCCESS) return CLB_OK;
  clb_pool_trim(queue);
  CLB_TRY(clb_queue_finish(queue));  // a released buffer lives until the work on it ends
  const cl_int code = create(queue, buffer);
  if (code == CL_SUCCESS) return CLB_OK;
  return clb_fail(CLB_NO_MEMORY, "no room for %zu bytes on '%s': the driver reports error %d",
                  buffer->bytes, queue->device->name, code);
}

static clb_status take(clb_queue *queue, size_t bytes, size_t most, clb_buffer *buffer) {
  *buffer = (clb_buffer){0};
  if (bytes == 0) return CLB_OK;
  if (bytes > (size_t)queue->device->max_buffer_bytes) {
    return clb_fail(CLB_NO_MEMORY, "%zu bytes exceed the largest buffer of '%s', which has %lld",
                    bytes, queue->device->name, (long long)queue->device->max_buffer_bytes);
  }
  clb_pool *pool = queue->pool;
  buffer->bytes = near_size(queue, clb_pool_size_class(queue->device, bytes), most);
  clb_lock(&pool->lock);
  clb_status status = reserve(queue, buffer);
  clb_unlock(&pool->lock);
  if (status != CLB_OK || buffer->handle) return status;

  status = create_or_make_room(queue, buffer);
  if (status != CLB_OK) clb_pool_disown(queue, *buffer);
  return status;
}

clb_status clb_pool_take(clb_queue *queue, size_t bytes, clb_buffer *buffer) {
  return take(queue, bytes, bytes + bytes / 8, buffer);
}

clb_status clb_pool_take_workspace(clb_queue *queue, size_t bytes, clb_buffer *buffer) {
  return take(queue, bytes, 2 * bytes, buffer);
}

// No more stays idle than has been in use at once. A caller's queue uses the pool for workspace
// alone, whose sizes vary from call to call, so there the operands count for three times as much.
static int64_t most_idle_bytes(const clb_queue *queue) {
  const int64_t peak = queue->pool->usage.peak_bytes * (queue->borrowed ? 4 : 1);
  return clb_min(peak, queue->device->global_bytes / IDLE_SHARE);
}

void clb_pool_give(clb_queue *queue, clb_buffer buffer) {
  if (!buffer.handle || clb_is_forked) return;
  clb_pool *pool = queue->pool;
  clb_lock(&pool->lock);
  const int64_t room = most_idle_bytes(queue) - (int64_t)buffer.bytes;
  pool->usage.used_bytes -= (int64_t)buffer.bytes;
  if (room >= 0) {
    shrink_idle(pool, room, MAX_IDLE_BUFFERS - 1);
    pool->idle[pool->idle_count++] = buffer;
    pool->usage.idle_bytes += (int64_t)buffer.bytes;
  }
  clb_unlock(&pool->lock);
  if (room < 0) clReleaseMemObject(buffer.handle);
}

void clb_pool_disown(clb_queue *queue, clb_buffer buffer) {
  clb_lock(&queue->pool->lock);
  queue->pool->usage.used_bytes -= (int64_t)buffer.bytes;
  clb_unlock(&queue->pool->lock);
  drop_handle(&buffer);
}

void clb_pool_trim(clb_queue *queue) {
  clb_lock(&queue->pool->lock);
  shrink_idle(queue->pool, 0, 0);
  clb_unlock(&queue->pool->lock);
}

clb_pool_usage clb_pool_measure(clb_queue *queue) {
  clb_lock(&queue->pool->lock);
  const clb_pool_usage usage = queue->pool->usage;
  clb_unlock(&queue->pool->lock);
  return usage;
}

clb_mutex *clb_pool_turn(clb_queue *queue) {
  return &queue->pool->turn;
}

void clb_pool_limit(clb_queue *queue, int64_t bytes) {
  clb_pool *pool = queue->pool;
  clb_device *device = queue->device;
  clb_lock(&pool->lock);
  if (!pool->uncapped_bytes) pool->uncapped_bytes = device->global_bytes;
  device->global_bytes = clb_min(bytes, pool->uncapped_bytes);
  const int64_t room = device->global_bytes - pool->usage.used_bytes;
  shrink_idle(pool, clb_min(room, device->global_bytes / IDLE_SHARE), MAX_IDLE_BUFFERS);
  pool->usage.peak_bytes = pool->usage.used_bytes;
  clb_unlock(&pool->lock);
}
