#include "runtime/memory/zero_copy.h"

#include "runtime/queue/backlog.h"
#include "runtime/system/fork.h"
#include "runtime/system/integers.h"

static int64_t start_of(const clb_host_operand *operand) {
  return (int64_t)(uintptr_t)operand->buffer->host;
}

static int64_t end_of(const clb_host_operand *operand) {
  return start_of(operand) + (int64_t)operand->buffer->bytes;
}

static int64_t width_of(const clb_host_operand *operand) {
  return (int64_t)clb_dtype_size(operand->dtype);
}

static bool coincide(const clb_host_operand *a, const clb_host_operand *b) {
  return start_of(a) == start_of(b) && end_of(a) == end_of(b);
}

static void widen(const clb_host_operand *operand, int64_t start, int64_t end) {
  const int64_t added = start_of(operand) - start;
  *operand->offset += added / width_of(operand);
  operand->buffer->host = (char *)operand->buffer->host - added;
  operand->buffer->bytes = (size_t)(end - start);
}

// Makes two that overlap coincide, if a buffer can be that large. Returns whether either grew.
static bool join(const clb_device *device, const clb_host_operand *a, const clb_host_operand *b) {
  if (end_of(a) <= start_of(b) || end_of(b) <= start_of(a) || coincide(a, b)) return false;
  const int64_t width = clb_max(width_of(a), width_of(b));
  const int64_t start = clb_min(start_of(a), start_of(b)) / width * width;
  const int64_t end = clb_max(end_of(a), end_of(b));
  if (end - start > device->max_buffer_bytes) return false;
  widen(a, start, end);
  widen(b, start, end);
  return true;
}

static bool join_any(const clb_device *device, const clb_host_operand *operands, int count) {
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < i; j++) {
      if (join(device, &operands[i], &operands[j])) return true;
    }
  }
  return false;
}

// Makes the first one's buffer, which those that coincide with it share.
static clb_status make_buffer(clb_queue *queue, const clb_host_operand *operands, int count) {
  // A driver that may write pins the pages for writing, or copies its mirror back to them.
  cl_mem_flags flags = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY;
  for (int i = 0; i < count; i++) {
    if (coincide(operands, &operands[i]) && !operands[i].is_read_only) flags = CL_MEM_USE_HOST_PTR;
  }
  clb_buffer *first = operands->buffer;
  cl_int code = CL_SUCCESS;
  first->handle = clCreateBuffer(queue->context, flags, first->bytes, first->host, &code);
  CLB_TRY(clb_check(code, "share the host's memory"));
  for (int i = 1; i < count; i++) {
    if (coincide(operands, &operands[i]))
      clRetainMemObject(operands[i].buffer->handle = first->handle);
  }
  return CLB_OK;
}

clb_status clb_share_host_memory(clb_queue *queue, const clb_host_operand *operands, int count) {
  CLB_TRY(clb_backlog_await(queue));  // now, since taking the memory back cannot be interrupted
  while (join_any(queue->device, operands, count)) continue;
  for (int i = 0; i < count; i++) {
    if (!operands[i].buffer->handle) CLB_TRY(make_buffer(queue, &operands[i], count - i));
  }
  return CLB_OK;
}

clb_status clb_buffer_collect(clb_queue *queue, clb_buffer buffer) {
  cl_int code = CL_SUCCESS;
  void *mapped = clEnqueueMapBuffer(queue->handle, buffer.handle, CL_FALSE, CL_MAP_READ, 0,
                                    buffer.bytes, 0, NULL, NULL, &code);
  if (mapped) code = clEnqueueUnmapMemObject(queue->handle, buffer.handle, mapped, 0, NULL, NULL);
  CLB_TRY(clb_check(code, "read shared memory"));
  return clb_queue_finish(queue);
}

void clb_buffer_unshare(clb_queue *queue, clb_buffer buffer) {
  if (!buffer.handle || clb_is_forked) return;
  clFinish(queue->handle);
  clReleaseMemObject(buffer.handle);
}
