#include "runtime/call/borrowing.h"

static clb_status ask(cl_mem handle, cl_mem_info what, size_t size, void *to) {
  return clb_check(clGetMemObjectInfo(handle, what, size, to, NULL), "use the given buffer");
}

clb_status clb_buffer_borrow(const clb_queue *queue, cl_mem handle, clb_buffer *buffer) {
  *buffer = (clb_buffer){.handle = handle};
  cl_context context = NULL;
  CLB_TRY(ask(handle, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context));
  if (context != queue->context) {
    return clb_fail(CL_INVALID_MEM_OBJECT, "a buffer belongs to another context than the queue");
  }
  CLB_TRY(ask(handle, CL_MEM_SIZE, sizeof buffer->bytes, &buffer->bytes));
  // A device may work in the caller's own memory, however that is aligned.
  if (!queue->device->shares_host_memory) return CLB_OK;
  return ask(handle, CL_MEM_HOST_PTR, sizeof buffer->host, (void *)&buffer->host);
}

static bool is_out_of_order(const clb_queue *queue) {
  return queue->borrowed && queue->borrowed != queue->handle;
}

// Makes what `to` gets next wait for all that `from` has.
static clb_status hand_over(cl_command_queue from, cl_command_queue to, cl_event *event) {
  cl_event reached = NULL;
  cl_int code = clEnqueueMarkerWithWaitList(from, 0, NULL, &reached);
  if (code == CL_SUCCESS) code = clFlush(from);
  if (code == CL_SUCCESS) code = clEnqueueBarrierWithWaitList(to, 1, &reached, event);
  if (reached) clReleaseEvent(reached);
  return clb_check(code, "order the queued work");
}

clb_status clb_call_begin(clb_call *call, int wait_count, const cl_event *waits) {
  const clb_queue *queue = call->queue;
  if (call->mode != CLB_RUN) return CLB_OK;
  if (is_out_of_order(queue)) CLB_TRY(hand_over(queue->borrowed, queue->handle, NULL));
  if (wait_count == 0) return CLB_OK;
  return clb_check(clEnqueueBarrierWithWaitList(queue->handle, (cl_uint)wait_count, waits, NULL),
                   "wait for the operands' events");
}

static clb_status conclude(clb_call *call, cl_event *event) {
  const clb_queue *queue = call->queue;
  if (is_out_of_order(queue)) return hand_over(queue->handle, queue->borrowed, event);
  if (!event) return CLB_OK;
  *event = call->last_launch;
  call->last_launch = NULL;
  if (*event) return CLB_OK;
  return clb_check(clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, event), "make an event");
}

clb_status clb_call_end(clb_call *call, clb_status outcome, cl_event *event) {
  if (call->mode != CLB_RUN) return outcome;
  // Work that failed halfway must still keep its place.
  const clb_status status = conclude(call, outcome == CLB_OK ? event : NULL);
  if (call->last_launch) clReleaseEvent(call->last_launch);
  call->last_launch = NULL;
  return outcome == CLB_OK ? status : outcome;
}
