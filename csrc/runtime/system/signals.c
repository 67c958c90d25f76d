#include "runtime/system/signals.h"

#include <pthread.h>
#include <stdbool.h>

#ifdef _WIN32

void clb_shield_signals(clb_signals *saved) {
  saved->interrupt = signal(SIGINT, SIG_GET);
}

void clb_restore_signals(const clb_signals *saved) {
  (void)signal(SIGINT, saved->interrupt);
}

#else

void clb_shield_signals(clb_signals *saved) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_BLOCK, &blocked, &saved->mask);
  for (int i = 1; i < CLB_STANDARD_SIGNALS; i++) sigaction(i, NULL, &saved->actions[i]);
}

void clb_restore_signals(const clb_signals *saved) {
  for (int i = 1; i < CLB_STANDARD_SIGNALS; i++) {
    struct sigaction now;
    const bool is_read = sigaction(i, NULL, &now) == 0;
    if (is_read && now.sa_handler != saved->actions[i].sa_handler)
      sigaction(i, &saved->actions[i], NULL);
  }
  pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
}

#endif
