#include "runtime/system/fork.h"

#include <pthread.h>

#include "runtime/system/posix.h"

bool clb_is_forked;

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
