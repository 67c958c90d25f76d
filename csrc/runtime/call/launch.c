#include "runtime/call/launch.h"

#include <assert.h>
#include <string.h>

#include "runtime/call/exit.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/transfer.h"
#include "runtime/queue/backlog.h"
#include "runtime/queue/record.h"
#include "runtime/system/events.h"
#include "runtime/system/integers.h"

inline void clb_pass_struct(clb_kernel *kernel, const void *value, size_t size) {
  const size_t start = kernel->values.size;
  assert(kernel->argument_count < CLB_MAX_ARGUMENTS && start + size <= sizeof kernel->values.bytes);
  kernel->sizes[kernel->argument_count++] = size;
  kernel->values.size += size;
  memcpy(kernel->values.bytes + start, value, size);
}

void clb_pass_int(clb_kernel *kernel, int64_t value) {
  const cl_int narrow = (cl_int)value;
  clb_pass_struct(kernel, &narrow, sizeof narrow);
}

void clb_pass_int_pair(clb_kernel *kernel, int x, int y) {
  clb_pass_struct(kernel, (const cl_int[]){x, y}, 2 * sizeof(cl_int));
}

void clb_pass_long(clb_kernel *kernel, int64_t value) {
  clb_pass_struct(kernel, &value, sizeof value);
}

void clb_pass_scalar(clb_kernel *kernel, clb_dtype input, clb_scalar value) {
  const size_t size = (size_t)clb_widened_size(input);
  if (clb_dtype_is_integer(input) && size == sizeof(cl_long)) {
    clb_pass_long(kernel, (int64_t)value.re);
  } else if (clb_dtype_is_integer(input)) {
    clb_pass_int(kernel, (int64_t)value.re);
  } else if (clb_dtype_real(input) == CLB_FLOAT64) {
    clb_pass_struct(kernel, (const double[]){value.re, value.im}, size);
  } else {
    clb_pass_struct(kernel, (const float[]){(float)value.re, (float)value.im}, size);
  }
}

void clb_pass_buffer(clb_kernel *kernel, clb_buffer buffer) {
  assert(kernel->argument_count < CLB_MAX_ARGUMENTS);
  kernel->buffers[kernel->buffer_count].index = (cl_uint)kernel->argument_count;
  kernel->buffers[kernel->buffer_count++].handle = buffer.handle;
  kernel->sizes[kernel->argument_count++] = 0;
}

void clb_pass_view(clb_kernel *kernel, const clb_view *view) {
  const clb_outer_axes *outer = &view->outer;
  const struct {
    int64_t offset, strides[3 + CLB_OUTER_AXES];
    uint32_t periods[CLB_OUTER_AXES], first, padding;
  } layout = {view->offset,
              {view->row_stride, view->col_stride, view->batch_stride, outer->strides[0],
               outer->strides[1]},
              {outer->periods[0] ? outer->periods[0] : UINT32_MAX,
               outer->periods[1] ? outer->periods[1] : UINT32_MAX},
              outer->first,
              0};
  if (clb_view_is_nested(view) && !kernel->has_nested_batches) {
    clb_define(kernel, "NESTED_BATCHES", kernel->has_nested_batches = true);
  }
  clb_pass_buffer(kernel, view->buffer);
  clb_pass_struct(kernel, &layout, sizeof layout);
}

// A kernel keeps its arguments, and setting one can cost the driver an allocation.
static cl_int set_values(clb_built *built, const clb_kernel *kernel) {
  char *held = built->values.bytes;
  const char *wanted = kernel->values.bytes;
  const bool is_known = built->values.size == kernel->values.size;
  if (is_known && memcmp(held, wanted, kernel->values.size) == 0) return CL_SUCCESS;
  built->values.size = 0;
  for (size_t i = 0, at = 0; at < kernel->values.size; at += kernel->sizes[i++]) {
    const size_t size = kernel->sizes[i];
    if (size == 0 || (is_known && memcmp(held + at, wanted + at, size) == 0)) continue;
    const cl_int code = clSetKernelArg(built->handle, (cl_uint)i, size, wanted + at);
    if (code != CL_SUCCESS) return code;
  }
  memcpy(held, wanted, built->values.size = kernel->values.size);
  return CL_SUCCESS;
}

// Buffers are always set, because a new one may have the handle of an old one.
static cl_int set_arguments(clb_built *built, const clb_kernel *kernel) {
  for (int i = 0; i < kernel->buffer_count; i++) {
    const cl_int code = clSetKernelArg(built->handle, kernel->buffers[i].index, sizeof(cl_mem),
                                       (const void *)&kernel->buffers[i].handle);
    if (code != CL_SUCCESS) return code;
  }
  return set_values(built, kernel);
}

// On a caller's queue only the last launch's event is seen, so each depends on the one before: a
// failure then reaches the end.
static cl_int enqueue(const clb_call *call, clb_built *built, const clb_kernel *kernel,
                      cl_event *event) {
  clb_queue *queue = call->queue;
  const cl_int code = set_arguments(built, kernel);
  if (code != CL_SUCCESS) return code;
  const size_t local = (size_t)kernel->group_size;
  size_t global = 0;
  if (__builtin_mul_overflow(kernel->groups, local, &global)) return CL_INVALID_GLOBAL_WORK_SIZE;
  if (clb_is_recording()) {
    return clb_record_launch(queue, kernel->program.file, kernel->program.entry, built->handle,
                             global, local, event);
  }
  const bool depends = call->last_launch && queue->borrowed && !queue->device->nvidia_sm;
  if (depends && clb_event_state(call->last_launch) < 0) {
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return clEnqueueNDRangeKernel(queue->handle, built->handle, 1, NULL, &global, &local, depends,
                                depends ? &call->last_launch : NULL, event);
}

static void replace_event(cl_event *kept, cl_event event) {
  if (*kept) clReleaseEvent(*kept);
  clRetainEvent(*kept = event);
}

static cl_int enqueue_and_track(clb_call *call, clb_built *built, const clb_kernel *kernel) {
  clb_queue *queue = call->queue;
  cl_event event = NULL;
  clb_lock(clb_launch_lock(queue));
  const bool is_tracked = clb_backlog_wants_event(queue);
  const cl_int code = enqueue(call, built, kernel, is_tracked || call->keeps_event ? &event : NULL);
  if (code == CL_SUCCESS) clb_backlog_add(queue, is_tracked ? event : NULL);
  clb_unlock(clb_launch_lock(queue));

  call->launched += code == CL_SUCCESS;
  if (event && call->keeps_event) replace_event(&call->last_launch, event);
  if (event) clReleaseEvent(event);
  return code;
}

static clb_status launch_built(clb_call *call, clb_built *built, const clb_kernel *kernel) {
  const int size = kernel->group_size;
  cl_int code = CL_SUCCESS;
  if (size <= built->group_limit && call->mode == CLB_RUN) {
    code = enqueue_and_track(call, built, kernel);
  }
  // Some drivers promise more than they then take.
  if (code == CL_INVALID_WORK_GROUP_SIZE && size > 1) built->group_limit = size / 2;
  const int limit = built->group_limit;
  call->group_limit = size > limit ? limit : 0;
  if (size <= limit) return clb_check(code, "launch a kernel");
  return clb_fail(CLB_GROUP_TOO_LARGE, "the driver allows %s work-groups of %d, not %d",
                  kernel->program.file, limit, size);
}

clb_status clb_launch(clb_call *call, clb_kernel *kernel, int64_t groups, int group_size) {
  kernel->groups = groups;
  kernel->group_size = group_size;
  if (call->observe) call->observe(call->observer, kernel);
  if (call->mode == CLB_PLAN) return CLB_OK;

  clb_built *built = NULL;
  CLB_TRY(clb_program_kernel(call->queue, &kernel->program, call->is_trial, &built));
  if (call->queue->device->type == CLB_CPU) clb_wait_at_exit();
  const clb_status status = launch_built(call, built, kernel);
  clb_built_release(built);
  return status == CLB_OK ? clb_backlog_throttle(call->queue) : status;
}

int clb_call_group_size(const clb_call *call, int wanted) {
  const int limit = call->group_limit ? call->group_limit : INT32_MAX;
  return (int)clb_floor_power_of_two(
      clb_min(clb_min(wanted, limit), call->queue->device->max_group_size));
}

clb_status clb_call_add_seconds(clb_call *call, double seconds) {
  if (call->mode != CLB_RUN) return CLB_OK;
  call->seconds += seconds;
  if (!clb_backlog_add_seconds(call->queue, seconds) || !call->is_paced) return CLB_OK;
  CLB_TRY(clb_queue_finish(call->queue));
  return clb_check_interrupt();
}

clb_status clb_flush(clb_call *call) {
  const clb_queue *queue = call->queue;
  if (call->mode != CLB_RUN || !clb_needs_flushes(queue->device)) return CLB_OK;
  // Callers flush their own queues. But another queue may wait for an event, which must get there.
  if (queue->borrowed && !call->keeps_event) return CLB_OK;
  return clb_check(clFlush(queue->handle), "submit the queued work");
}

static bool can_use_given(const clb_call *call, size_t bytes) {
  if (!call->given_workspace.handle || bytes != call->given_workspace.bytes) return false;
  for (int i = 0; i < call->temporary_count; i++) {
    if (call->temporaries[i].buffer.handle == call->given_workspace.handle) return false;
  }
  return true;
}

clb_status clb_take_temporary(clb_call *call, int64_t bytes, clb_buffer *buffer) {
  assert(call->temporary_count < CLB_MAX_TEMPORARIES);
  *buffer = (clb_buffer){.bytes = clb_pool_size_class(call->queue->device, (size_t)bytes)};
  clb_buffer taken = *buffer;
  if (can_use_given(call, buffer->bytes)) {
    taken = call->given_workspace;
  } else if (call->mode == CLB_RUN && bytes > 0) {
    const clb_status status = clb_pool_take_workspace(call->queue, taken.bytes, &taken);
    call->lacked_memory |= status == CLB_NO_MEMORY;
    CLB_TRY(status);
  }
  buffer->handle = taken.handle;
  call->temporaries[call->temporary_count++] = (clb_temporary){taken, (int64_t)buffer->bytes};
  call->workspace_bytes += (int64_t)buffer->bytes;
  call->peak_workspace_bytes = clb_max(call->peak_workspace_bytes, call->workspace_bytes);
  call->largest_temporary = clb_max(call->largest_temporary, (int64_t)buffer->bytes);
  return CLB_OK;
}

clb_status clb_take_temporary_view(clb_call *call, clb_view *view) {
  const int64_t bytes = clb_view_size(view) * (int64_t)clb_dtype_size(view->dtype);
  return clb_take_temporary(call, bytes, &view->buffer);
}

void clb_release_temporaries(clb_call *call, int keep) {
  while (call->temporary_count > keep) {
    const clb_temporary last = call->temporaries[--call->temporary_count];
    call->workspace_bytes -= last.counted_bytes;
    if (last.buffer.handle != call->given_workspace.handle) clb_pool_give(call->queue, last.buffer);
  }
}

static clb_status prepare_counters(clb_queue *queue, clb_buffer *buffer) {
  if (!queue->counters) {
    cl_int code = CL_SUCCESS;
    queue->counters = clCreateBuffer(queue->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &code);
    CLB_TRY(clb_check(code, "make a buffer"));
    queue->has_stale_counters = true;
  }
  buffer->handle = queue->counters;
  if (queue->has_stale_counters) CLB_TRY(clb_zero(queue, *buffer, buffer->bytes));
  queue->has_stale_counters = false;
  return CLB_OK;
}

clb_status clb_take_counters(clb_call *call, clb_buffer *buffer) {
  clb_queue *queue = call->queue;
  *buffer = (clb_buffer){.bytes = CLB_COUNTERS * sizeof(cl_uint)};
  if (call->mode != CLB_RUN) return CLB_OK;
  clb_lock(clb_launch_lock(queue));
  const clb_status status = prepare_counters(queue, buffer);
  clb_unlock(clb_launch_lock(queue));
  return status;
}
