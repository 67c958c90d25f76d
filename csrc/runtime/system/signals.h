// A driver's compiler installs signal handlers of its own, and its threads take signals that a
// program has reserved for another. Between these two, neither lasts.
#pragma once

#include <signal.h>

#ifdef _WIN32

typedef struct {
  void (*interrupt)(int);  // no other signal comes from outside, and no thread has a mask
} clb_signals;

#else

enum { CLB_STANDARD_SIGNALS = 32 };

typedef struct {
  sigset_t mask;
  struct sigaction actions[CLB_STANDARD_SIGNALS];
} clb_signals;

#endif

// Threads that this one starts meanwhile inherit its blocked signals.
void clb_shield_signals(clb_signals *saved);
void clb_restore_signals(const clb_signals *saved);
