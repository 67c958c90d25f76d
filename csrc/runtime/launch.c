#include "runtime/launch.h"

#include <assert.h>
#include <string.h>

#include "runtime/integers.h"
#include "runtime/pool.h"
#include "runtime/record.h"
#include "runtime/transfer.h"

// Every queued launch holds some of the driver's memory, so the host stays within two such spans
// of the device. But a caller's queue may be waiting for the caller, so the host never waits there.
enum { LAUNCHES_PER_CHECKPOINT = 512 };

void clb_kernel_init(clb_kernel *kernel, const char *file, const char *entry, clb_dtype input,
                     clb_dtype output) {
  kernel->program.file = file;
  kernel->program.entry = entry;
  kernel->program.define_count = 0;
  kernel->argument_count = 0;
  clb_define(kernel, "INPUT", (int)input);
  clb_define(kernel, "OUTPUT", (int)output);
}

void clb_define(clb_kernel *kernel, const char *name, int value) {
  clb_program *program = &kernel->program;
  assert(program->define_count < CLB_MAX_DEFINES);
  program->names[program->define_count] = name;
  program->values[program->define_count++] = value;
}

static void pass(clb_kernel *kernel, const void *value, size_t size) {
  assert(kernel->argument_count < CLB_MAX_ARGUMENTS);
  clb_kernel_argument *next = &kernel->arguments[kernel->argument_count++];
  *next = (clb_kernel_argument){.size = (uint8_t)size};
  memcpy(next->bytes, value, size);
}

void clb_pass_int(clb_kernel *kernel, int64_t value) {
  const cl_int narrow = (cl_int)value;
  pass(kernel, &narrow, sizeof narrow);
}

void clb_pass_int_pair(clb_kernel *kernel, int x, int y) {
  pass(kernel, (const cl_int[]){x, y}, 2 * sizeof(cl_int));
}

void clb_pass_long(clb_kernel *kernel, int64_t value) {
  pass(kernel, &value, sizeof value);
}

void clb_pass_scalar(clb_kernel *kernel, clb_dtype input, clb_scalar value) {
  const size_t size = clb_dtype_size(clb_dtype_widened(input));
  if (input == CLB_INT64) {
    clb_pass_long(kernel, (int64_t)value.re);
  } else if (clb_dtype_real(input) == CLB_FLOAT64) {
    pass(kernel, (const double[]){value.re, value.im}, size);
  } else {
    pass(kernel, (const float[]){(float)value.re, (float)value.im}, size);
  }
}

void clb_pass_buffer(clb_kernel *kernel, clb_buffer buffer) {
  pass(kernel, (const void *)&buffer.handle, sizeof(cl_mem));
  kernel->arguments[kernel->argument_count - 1].is_buffer = true;
}

void clb_pass_view(clb_kernel *kernel, const clb_view *view) {
  const int64_t layout[] = {view->offset, view->row_stride, view->col_stride, view->batch_stride};
  clb_pass_buffer(kernel, view->buffer);
  pass(kernel, layout, sizeof layout);
}

// A kernel keeps its arguments, and setting one can cost the driver an allocation. Buffers are
// always set, because a new one may have the handle of an old one.
static cl_int set_arguments(clb_built *built, const clb_kernel *kernel) {
  for (int i = 0; i < kernel->argument_count; i++) {
    const clb_kernel_argument *wanted = &kernel->arguments[i];
    clb_kernel_argument *held = &built->arguments[i];
    if (!wanted->is_buffer && held->size == wanted->size &&
        memcmp(held->bytes, wanted->bytes, sizeof held->bytes) == 0) {
      continue;
    }
    held->size = 0;
    const cl_int code = clSetKernelArg(built->handle, (cl_uint)i, wanted->size, wanted->bytes);
    if (code != CL_SUCCESS) return code;
    *held = *wanted;
  }
  return CL_SUCCESS;
}

static cl_int enqueue(clb_queue *queue, clb_built *built, const clb_kernel *kernel,
                      cl_event *event) {
  const cl_int code = set_arguments(built, kernel);
  if (code != CL_SUCCESS) return code;
  const size_t local = (size_t)kernel->group_size;
  size_t global = 0;
  if (__builtin_mul_overflow(kernel->groups, local, &global)) return CL_INVALID_GLOBAL_WORK_SIZE;
  if (clb_is_recording()) {
    return clb_record_launch(queue, &kernel->program, built->handle, global, local, event);
  }
  return clEnqueueNDRangeKernel(queue->handle, built->handle, 1, NULL, &global, &local, 0, NULL,
                                event);
}

static void replace_event(cl_event *kept, cl_event event) {
  if (*kept) clReleaseEvent(*kept);
  clRetainEvent(*kept = event);
}

static cl_int enqueue_in_step(clb_stream *stream, clb_built *built, const clb_kernel *kernel) {
  clb_queue *queue = stream->queue;
  cl_event event = NULL;
  cl_event passed = NULL;
  clb_lock(clb_launch_lock(queue));
  const bool is_checkpoint =
      !queue->borrowed && ++queue->launch_count % LAUNCHES_PER_CHECKPOINT == 0;
  const cl_int code =
      enqueue(queue, built, kernel, is_checkpoint || stream->keeps_event ? &event : NULL);
  if (event && is_checkpoint) {
    passed = queue->checkpoint;
    clRetainEvent(queue->checkpoint = event);
  }
  clb_unlock(clb_launch_lock(queue));

  stream->launched += code == CL_SUCCESS;
  if (event && stream->keeps_event) replace_event(&stream->last_launch, event);
  if (event) clReleaseEvent(event);
  if (passed) {
    clWaitForEvents(1, &passed);
    clReleaseEvent(passed);
  }
  return code;
}

clb_status clb_launch(clb_stream *stream, clb_kernel *kernel, int64_t groups, int group_size) {
  kernel->groups = groups;
  kernel->group_size = group_size;
  if (stream->observe) stream->observe(stream->observer, kernel);
  if (stream->mode == CLB_PLAN) return CLB_OK;

  clb_built *built = NULL;
  CLB_TRY(clb_program_kernel(stream->queue, &kernel->program, stream->is_trial, &built));
  const cl_int code = stream->mode == CLB_RUN ? enqueue_in_step(stream, built, kernel) : CL_SUCCESS;
  clb_built_release(built);
  return clb_check(code, "launch a kernel");
}

clb_status clb_flush(clb_stream *stream) {
  const clb_queue *queue = stream->queue;
  // NVIDIA's driver submits at once, and a flush would only cost a microsecond.
  if (stream->mode != CLB_RUN || queue->device->nvidia_sm) return CLB_OK;
  // Callers flush their own queues. But another queue may wait for an event, which must get there.
  if (queue->borrowed && !stream->keeps_event) return CLB_OK;
  return clb_check(clFlush(queue->handle), "submit the queued work");
}

static bool can_use_lent(const clb_stream *stream, size_t bytes) {
  if (!stream->lent.handle || bytes != stream->lent.bytes) return false;
  for (int i = 0; i < stream->temporary_count; i++) {
    if (stream->temporaries[i].handle == stream->lent.handle) return false;
  }
  return true;
}

clb_status clb_take_temporary(clb_stream *stream, int64_t bytes, clb_buffer *buffer) {
  assert(stream->temporary_count < CLB_MAX_TEMPORARIES);
  *buffer = (clb_buffer){.bytes = clb_pool_size_class(stream->queue->device, (size_t)bytes)};
  if (can_use_lent(stream, buffer->bytes)) {
    *buffer = stream->lent;
  } else if (stream->mode == CLB_RUN && bytes > 0) {
    CLB_TRY(clb_pool_take(stream->queue, buffer->bytes, buffer));
  }
  stream->temporaries[stream->temporary_count++] = *buffer;
  stream->workspace_bytes += (int64_t)buffer->bytes;
  stream->peak_workspace_bytes = clb_max(stream->peak_workspace_bytes, stream->workspace_bytes);
  stream->largest_temporary = clb_max(stream->largest_temporary, (int64_t)buffer->bytes);
  return CLB_OK;
}

clb_status clb_take_temporary_view(clb_stream *stream, clb_view *view) {
  const int64_t bytes = clb_view_size(view) * (int64_t)clb_dtype_size(view->dtype);
  return clb_take_temporary(stream, bytes, &view->buffer);
}

void clb_release_temporaries(clb_stream *stream, int keep) {
  while (stream->temporary_count > keep) {
    const clb_buffer buffer = stream->temporaries[--stream->temporary_count];
    stream->workspace_bytes -= (int64_t)buffer.bytes;
    if (buffer.handle != stream->lent.handle) clb_pool_give(stream->queue, buffer);
  }
}

static clb_status make_counters(clb_queue *queue, clb_buffer *buffer) {
  cl_int code = CL_SUCCESS;
  buffer->handle = clCreateBuffer(queue->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &code);
  CLB_TRY(clb_check(code, "make a buffer"));
  const clb_status status = clb_zero(queue, *buffer, buffer->bytes);
  if (status == CLB_OK) queue->counters = buffer->handle;
  if (status != CLB_OK) clReleaseMemObject(buffer->handle);
  return status;
}

clb_status clb_take_counters(clb_stream *stream, clb_buffer *buffer) {
  clb_queue *queue = stream->queue;
  *buffer = (clb_buffer){.bytes = CLB_COUNTERS * sizeof(cl_uint)};
  if (stream->mode != CLB_RUN) return CLB_OK;
  clb_lock(clb_launch_lock(queue));
  buffer->handle = queue->counters;
  const clb_status status = buffer->handle ? CLB_OK : make_counters(queue, buffer);
  clb_unlock(clb_launch_lock(queue));
  return status;
}
