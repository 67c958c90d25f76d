#include "runtime/call/exit.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/call/queues.h"
#include "runtime/queue/backlog.h"
#include "runtime/system/events.h"
#include "runtime/system/fork.h"
#include "runtime/system/system.h"

#ifdef __GLIBC__
#include <sys/syscall.h>
#include <unistd.h>
#endif

// The work may be endless, or wait for an event that nobody sets. So after the first of these, the
// wait goes on only while the driver seems to be compiling.
static const double patient_seconds = 10, most_seconds = 120;

static _Atomic bool has_built;
static double start;

static void wait_for(clb_queue *queue) {
  cl_event end = NULL;
  if (queue->device->type != CLB_CPU ||
      clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &end) != CL_SUCCESS) {
    return;
  }
  clFlush(queue->handle);
  double deadline = start + patient_seconds;
  while (!clb_event_ends_by(end, deadline) && deadline < start + most_seconds &&
         clb_backlog_is_preparing(queue)) {
    deadline += 0.05;
  }
}

static void wait_for_all(void) {
  if (clb_is_forked || !atomic_exchange(&has_built, false)) return;
  start = clb_seconds();
  clb_queues_visit(wait_for);
}

#ifdef _WIN32

// A DLL's exit handlers run after the driver's threads have been ended, and would wait in vain.
void clb_wait_at_exit(void) {
  has_built = true;
}

void clb_expect_exit_of_this_thread(void) {
  wait_for_all();
}

#else

void clb_wait_at_exit(void) {
  if (!has_built && !atomic_exchange(&has_built, true)) (void)atexit(wait_for_all);
}

#ifdef __GLIBC__

// What destroys C++'s thread-local objects, which exit() does before it runs any handler.
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);  // NOLINT

static void destroy_thread(void *unused) {
  (void)unused;
  wait_for_all();
}

void clb_expect_exit_of_this_thread(void) {
  (void)__cxa_thread_atexit_impl(destroy_thread, NULL, &start);
}

__attribute__((constructor)) static void expect_exit_of_main_thread(void) {
  if (syscall(SYS_gettid) == getpid()) clb_expect_exit_of_this_thread();
}

#else

void clb_expect_exit_of_this_thread(void) {
  (void)atexit(wait_for_all);
}

#endif
#endif
