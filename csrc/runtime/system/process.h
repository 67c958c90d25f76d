// Child processes that exchange messages of fixed sizes with their parent.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/system/status.h"

enum { CLB_MAX_CHILDREN = 64 };

typedef struct {
  int id;       // 0 if there is none
  int channel;  // this end of a socket
} clb_process;

// Starts a program, given its path and arguments up to a NULL. It prints nothing, and gets no
// signal from the terminal.
clb_status clb_process_start(const char *const *command, clb_process *child);
// In that program: the other end of the socket. On Linux, the program now dies with its parent.
clb_process clb_process_parent(void);

// Each is false if the other side has gone.
bool clb_process_send(clb_process process, const void *message, size_t size);
bool clb_process_receive(clb_process process, void *message, size_t size);
// The index of a child that has sent something or ended, or -1 if none does within the time.
int clb_process_await(const clb_process *children, int count, double seconds);

// Except on Windows, these reach the programs that a child has started, too.
void clb_process_pause(clb_process child, bool pauses);
void clb_process_kill(clb_process child);
// Kills a child, and waits for it no longer than this. The error message then says how it ended.
void clb_process_end(clb_process *child, double seconds);
