// CPU drivers finish compiling a kernel on a thread of their own, once it is launched. That thread
// crashes if the process's exit destroys the compiler under it. So the exit waits for their work.
#pragma once

// Call it after building a program.
void clb_wait_at_exit(void);

// The compiler adds exit handlers whenever it first uses a part of itself, and the latest run
// first. If this thread is the one that exits, the wait now comes before them all. The thread that
// loads the library is taken for that one, if it is the main thread. On Windows it waits at once.
void clb_expect_exit_of_this_thread(void);
