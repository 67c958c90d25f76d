#include "runtime/call/queues.h"

#include <stdlib.h>

#include "runtime/device/fork_probe.h"
#include "runtime/memory/pool.h"
#include "runtime/program/program.h"
#include "runtime/queue/backlog.h"
#include "runtime/queue/staging.h"
#include "runtime/system/fork.h"

// An open queue retains the caller's handle and context, so that no new one can take its address
// and find stale programs. OpenCL 1.2 does not say when the caller lets go, so each newcomer
// closes the queues that seem abandoned, and all but this many of the rest.
enum { MAX_IDLE_QUEUES = 32 };

// Opening takes long, and finding an open queue must not wait for it. The list changes only under
// both locks.
static clb_mutex opening_lock = CLB_MUTEX_INIT;
static clb_mutex list_lock = CLB_MUTEX_INIT;
static clb_queue *newest;
static uint64_t use_count;

// Never waits: the driver keeps what queued work still needs.
static void discard(clb_queue *unused) {
  if (unused->pool) clb_pool_trim(unused);
  free(unused->pool);
  free(unused->backlog);
  clb_staging_destroy(unused);
  clb_programs_release(unused->programs);
  if (unused->counters) clReleaseMemObject(unused->counters);
  if (unused->handle) clReleaseCommandQueue(unused->handle);
  if (unused->borrowed) clReleaseCommandQueue(unused->borrowed);
  if (unused->context) clReleaseContext(unused->context);
  free(unused);
}

static clb_status make_handle(clb_queue *queue) {
  cl_int code = CL_SUCCESS;
  queue->handle = clCreateCommandQueue(queue->context, queue->device->id, 0, &code);
  return clb_check(code, "make a command queue");
}

// A device's twins share its context, since a GPU has room for few.
static clb_status connect_own(clb_queue *queue) {
  CLB_TRY(clb_device_check_usable(queue->device));
  cl_int code = CL_SUCCESS;
  const clb_queue *twin = newest;
  while (twin && (twin->borrowed || twin->device->id != queue->device->id)) twin = twin->older;
  if (twin) {
    queue->context = twin->context;
    code = clRetainContext(queue->context);
  } else {
    queue->context = clCreateContext(NULL, 1, &queue->device->id, NULL, NULL, &code);
  }
  CLB_TRY(clb_check(code, "open the device"));
  return make_handle(queue);
}

static clb_status ask(cl_command_queue handle, cl_command_queue_info what, size_t size, void *to) {
  return clb_check(clGetCommandQueueInfo(handle, what, size, to, NULL), "use the given queue");
}

static clb_status connect_borrowed(clb_queue *queue, cl_command_queue handle) {
  cl_device_id id = NULL;
  cl_command_queue_properties properties = 0;
  CLB_TRY(ask(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&id));
  CLB_TRY(ask(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
  CLB_TRY(clb_device_of(id, &queue->device));
  CLB_TRY(clb_device_check_usable(queue->device));
  CLB_TRY(ask(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&queue->context));
  clRetainContext(queue->context);
  clRetainCommandQueue(queue->borrowed = handle);
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) return make_handle(queue);
  clRetainCommandQueue(queue->handle = handle);
  return CLB_OK;
}

static clb_status equip(clb_queue *queue) {
  const clb_queue *kin = newest;
  while (kin && (kin->context != queue->context || kin->device != queue->device)) kin = kin->older;
  queue->programs = kin ? clb_programs_share(kin->programs) : clb_programs_create();
  queue->pool = clb_pool_create();
  queue->staging = clb_staging_create();
  queue->backlog = clb_backlog_create();
  const bool is_whole = queue->pool && queue->programs && queue->staging && queue->backlog;
  return is_whole ? CLB_OK : clb_no_host_memory();
}

// Takes a device or a handle, and gives a queue with one hold. Needs opening_lock.
static clb_status open_queue(clb_device *device, cl_command_queue handle, clb_queue **opened) {
  clb_queue *queue = calloc(1, sizeof *queue);
  if (!queue) return clb_no_host_memory();
  queue->device = device;
  queue->holds = 1;
  clb_status status = device ? connect_own(queue) : connect_borrowed(queue, handle);
  if (status == CLB_OK) status = clb_check_driver_survives(queue->context, queue->device);
  if (status == CLB_OK) status = equip(queue);
  if (status != CLB_OK) {
    discard(queue);
    return status;
  }
  clb_lock(&list_lock);
  queue->last_use = ++use_count;
  queue->older = newest;
  newest = *opened = queue;
  clb_unlock(&list_lock);
  return CLB_OK;
}

clb_queue *clb_device_queue_if_open(clb_device *device) {
  if (clb_is_forked) return NULL;
  clb_lock(&list_lock);
  clb_queue *queue = device->queue;
  clb_unlock(&list_lock);
  return queue;
}

clb_queue *clb_device_queue_with(cl_command_queue handle) {
  if (clb_is_forked) return NULL;
  clb_lock(&list_lock);
  clb_queue *queue = newest;
  while (queue && (queue->borrowed || queue->handle != handle)) queue = queue->older;
  clb_unlock(&list_lock);
  return queue;
}

clb_status clb_device_queue(clb_device *device, clb_queue **queue) {
  *queue = clb_device_queue_if_open(device);
  if (*queue) return CLB_OK;
  if (clb_is_forked) return clb_refuse_forked();

  clb_lock(&opening_lock);
  const clb_status status = device->queue ? CLB_OK : open_queue(device, NULL, &device->queue);
  *queue = device->queue;
  clb_unlock(&opening_lock);
  return status;
}

// Only a hint, since drivers may count their own references too.
static bool seems_abandoned(const clb_queue *queue) {
  cl_uint count = 0;
  clGetCommandQueueInfo(queue->borrowed, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL);
  return count == (queue->handle == queue->borrowed ? 2 : 1);
}

// Unlists an idle queue: an abandoned one of `device`, else the longest idle if more than `keep`
// are. Those of other devices stay, so that taking turns among devices keeps their programs.
static clb_queue *unlist_one(const clb_device *device, int keep) {
  clb_queue **chosen = NULL;
  int excess = -keep;
  clb_lock(&list_lock);
  for (clb_queue **link = &newest; *link; link = &(*link)->older) {
    if ((*link)->holds > 0) continue;
    if ((*link)->device == device && seems_abandoned(*link)) {
      chosen = link;
      excess = 1;
      break;
    }
    if (!chosen || (*link)->last_use < (*chosen)->last_use) chosen = link;
    excess++;
  }
  clb_queue *queue = chosen && excess > 0 ? *chosen : NULL;
  if (queue) *chosen = queue->older;
  clb_unlock(&list_lock);
  return queue;
}

// Needs opening_lock.
static void close_idle(const clb_device *device, int keep) {
  for (clb_queue *queue = NULL; (queue = unlist_one(device, keep));) discard(queue);
}

void clb_queues_close_idle(void) {
  clb_lock(&opening_lock);
  close_idle(NULL, 0);
  clb_unlock(&opening_lock);
}

static clb_queue *find_and_hold(cl_command_queue handle) {
  clb_lock(&list_lock);
  clb_queue *queue = newest;
  while (queue && (queue->borrowed ? queue->borrowed : queue->handle) != handle) {
    queue = queue->older;
  }
  if (queue) {
    queue->holds++;
    queue->last_use = ++use_count;
  }
  clb_unlock(&list_lock);
  return queue;
}

clb_status clb_queue_borrow(cl_command_queue handle, clb_queue **queue) {
  if (clb_is_forked) return clb_refuse_forked();
  *queue = find_and_hold(handle);
  if (*queue) return CLB_OK;

  clb_lock(&opening_lock);
  *queue = find_and_hold(handle);  // another thread may have just opened it
  const clb_status status = *queue ? CLB_OK : open_queue(NULL, handle, queue);
  if (*queue) close_idle((*queue)->device, MAX_IDLE_QUEUES);
  clb_unlock(&opening_lock);
  return status;
}

clb_status clb_queue_borrow_aside(clb_queue *queue, clb_queue **aside) {
  if (!queue->borrowed) return clb_queue_borrow(queue->handle, aside);
  clb_queue fresh = {.device = queue->device, .context = queue->context};
  CLB_TRY(make_handle(&fresh));
  const clb_status status = clb_queue_borrow(fresh.handle, aside);
  clReleaseCommandQueue(fresh.handle);
  return status;
}

void clb_queue_release(clb_queue *queue) {
  clb_lock(&list_lock);
  queue->holds--;
  clb_unlock(&list_lock);
}

void clb_queues_visit(void (*visit)(clb_queue *queue)) {
  clb_lock(&list_lock);
  for (clb_queue *queue = newest; queue; queue = queue->older) {
    queue->holds++;
    clb_unlock(&list_lock);
    visit(queue);
    clb_lock(&list_lock);
    queue->holds--;
  }
  clb_unlock(&list_lock);
}
