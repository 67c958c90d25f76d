// process.h on Windows. An id is a process's handle and a channel a pipe's; handles have 32 bits.

#include "runtime/system/process.h"

#ifdef _WIN32

#include <stdatomic.h>

#include "runtime/system/posix.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum { PIPE_BYTES = 1 << 16 };

// Quoted as the C runtime reads it: only backslashes before a quotation mark are doubled.
static void add_argument(clb_text *line, const char *argument) {
  clb_text_add(line, "\"");
  for (const char *at = argument; *at; at++) {
    const char next = at[strspn(at, "\\")];
    clb_text_add(line, next == '"' || next == '\0' ? "\\%c" : "%c", *at);
  }
  clb_text_add(line, "\" ");
}

// The second end can be inherited.
static bool make_pipe(HANDLE ends[2]) {
  static atomic_int count;
  char name[64];
  (void)snprintf(name, sizeof name, "\\\\.\\pipe\\clblast-%lu-%d", GetCurrentProcessId(), count++);
  ends[0] = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, NULL);
  if (ends[0] == INVALID_HANDLE_VALUE) return false;
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  ends[1] = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
  if (ends[1] == INVALID_HANDLE_VALUE) CloseHandle(ends[0]);
  return ends[1] != INVALID_HANDLE_VALUE;
}

// Returns a Windows error code.
static DWORD spawn(char *line, clb_process *child) {
  HANDLE ends[2];
  if (!make_pipe(ends)) return GetLastError();
  STARTUPINFOA files = {.cb = sizeof files, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = ends[1]};
  PROCESS_INFORMATION made;
  const bool ok =
      CreateProcessA(NULL, line, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL, &files, &made);
  const DWORD code = ok ? 0 : GetLastError();
  CloseHandle(ends[1]);
  CloseHandle(ok ? made.hThread : ends[0]);
  if (ok) *child = (clb_process){HandleToLong(made.hProcess), HandleToLong(ends[0])};
  return code;
}

clb_status clb_process_start(const char *const *command, clb_process *child) {
  static clb_mutex lock = CLB_MUTEX_INIT;  // so that no child inherits another's pipe
  clb_text line = {0};
  for (int i = 0; command[i]; i++) add_argument(&line, command[i]);
  clb_lock(&lock);
  const DWORD code = clb_text_status(&line) ? ERROR_NOT_ENOUGH_MEMORY : spawn(line.data, child);
  clb_unlock(&lock);
  clb_text_free(&line);
  if (code == 0) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "could not start '%s': error %lu", command[0], code);
}

clb_process clb_process_parent(void) {
  SetErrorMode(SEM_NOGPFAULTERRORBOX);  // a crash is expected, and should open no window
  return (clb_process){.channel = HandleToLong(GetStdHandle(STD_INPUT_HANDLE))};
}

bool clb_process_send(clb_process process, const void *message, size_t size) {
  DWORD count = 0;
  return WriteFile(LongToHandle(process.channel), message, (DWORD)size, &count, NULL);
}

bool clb_process_receive(clb_process process, void *message, size_t size) {
  HANDLE pipe = LongToHandle(process.channel);
  for (DWORD done = 0, count = 0; done < size; done += count) {
    if (!ReadFile(pipe, (char *)message + done, (DWORD)size - done, &count, NULL)) return false;
  }
  return true;
}

static bool has_news(clb_process child) {
  DWORD bytes = 0;
  return !PeekNamedPipe(LongToHandle(child.channel), NULL, 0, NULL, &bytes, NULL) || bytes > 0;
}

int clb_process_await(const clb_process *children, int count, double seconds) {
  for (const double deadline = clb_seconds() + seconds;; Sleep(1)) {
    for (int i = 0; i < count; i++) {
      if (children[i].id && has_news(children[i])) return i;
    }
    if (clb_seconds() >= deadline) return -1;
  }
}

// Windows documents no way to stop a process, so it gets only the time that nobody else wants.
void clb_process_pause(clb_process child, bool pauses) {
  if (!child.id) return;
  SetPriorityClass(LongToHandle(child.id), pauses ? IDLE_PRIORITY_CLASS : NORMAL_PRIORITY_CLASS);
}

void clb_process_kill(clb_process child) {
  if (child.id) TerminateProcess(LongToHandle(child.id), EXIT_FAILURE);
}

void clb_process_end(clb_process *child, double seconds) {
  if (!child->id) return;
  HANDLE process = LongToHandle(child->id);
  DWORD ending = 0;
  clb_process_kill(*child);
  if (WaitForSingleObject(process, (DWORD)(1000 * seconds)) == WAIT_OBJECT_0 &&
      GetExitCodeProcess(process, &ending)) {
    clb_set_error("exit status 0x%lx", ending);
  } else {
    clb_set_error("cause unknown");
  }
  CloseHandle(LongToHandle(child->channel));
  CloseHandle(process);
  *child = (clb_process){0};
}

#endif
