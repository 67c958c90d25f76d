#include "runtime/fork.h"

#include <pthread.h>

#include "runtime/opencl.h"

bool clb_is_forked;

#ifdef _WIN32

void clb_watch_for_fork(void) {}

#else

static void enter_child(void) {
  clb_is_forked = true;
}

static void register_handler(void) {
  pthread_atfork(NULL, NULL, enter_child);
}

void clb_watch_for_fork(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_handler);
}

#endif

clb_status clb_refuse_forked(void) {
  return clb_fail(CL_DEVICE_NOT_AVAILABLE,
                  "this process was forked after clblast had loaded the OpenCL driver, which does "
                  "not survive that. Start it with multiprocessing's 'spawn' method, or with "
                  "posix_spawn, or fork before the first use");
}
