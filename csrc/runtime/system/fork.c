#include "runtime/system/fork.h"

#include <pthread.h>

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
