// A library for LD_PRELOAD that takes liberties which OpenCL allows and the drivers at hand do not
// take. It works in a mirror of the host's memory, and it refuses large launches and work-groups.

#define _GNU_SOURCE  // NOLINT: for RTLD_NEXT

#include <assert.h>
#include <dlfcn.h>

#include "runtime/opencl.h"

enum { MOST_BUFFERS = 1024, LARGEST_GROUP = 1024 };

static struct {
  cl_mem handle;
  char *mirrored;
} buffers[MOST_BUFFERS];
static int buffer_count;

// For the test to set, and to read.
size_t most_work_items = SIZE_MAX;
int refused_launches;

// A new buffer may have the handle of an old one, so the latest counts.
static char *mirrored_by(cl_mem handle) {
  int i = buffer_count - 1;
  while (buffers[i].handle != handle) i--;
  return buffers[i].mirrored;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  __typeof__(clCreateBuffer) *real = dlsym(RTLD_NEXT, __func__);
  if (host_ptr) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  assert(buffer_count < MOST_BUFFERS);
  buffers[buffer_count].mirrored = host_ptr;
  return buffers[buffer_count++].handle = real(context, flags, size, host_ptr, errcode_ret);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret) {
  char *host = mirrored_by(buffer);
  if (host) {
    clEnqueueReadBuffer(command_queue, buffer, CL_TRUE, offset, size, host + offset, 0, NULL, NULL);
  }
  __typeof__(clEnqueueMapBuffer) *real = dlsym(RTLD_NEXT, __func__);
  return real(command_queue, buffer, blocking_map, map_flags, offset, size, num_events_in_wait_list,
              event_wait_list, event, errcode_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  if (*local_work_size > LARGEST_GROUP) return CL_INVALID_WORK_GROUP_SIZE;
  if (*global_work_size > most_work_items) {
    refused_launches++;
    return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  __typeof__(clEnqueueNDRangeKernel) *real = dlsym(RTLD_NEXT, __func__);
  return real(command_queue, kernel, work_dim, global_work_offset, global_work_size,
              local_work_size, num_events_in_wait_list, event_wait_list, event);
}
