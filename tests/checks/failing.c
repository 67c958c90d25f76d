#include "failing.h"

#include <errno.h>

// Tests reach it through ctypes. Calls are numbered from 0, and those from `first` to `last` fail.
__attribute__((visibility("default"))) struct {
  _Atomic long calls, first, last;
  _Atomic long blocks, references;  // that are held: of memory, and to OpenCL's objects
  _Atomic long code, error_number;
  const char *within;           // if set, only the calls in files whose paths hold it are numbered
  const char *function, *file;  // of the first call to fail
  long line;
} failing = {.last = -1};

bool failing_now(const char *function, const char *file, int line) {
  if (failing.within && !strstr(file, failing.within)) return false;
  const long call = failing.calls++;
  if (call < failing.first || call > failing.last) return false;
  if (call == failing.first) {
    failing.function = function;
    failing.file = file;
    failing.line = line;
  }
  return true;
}

cl_int failing_code(void) {
  return (cl_int)failing.code;
}

void *failing_refuse(cl_int *code) {
  if (code) *code = failing_code();
  return NULL;
}

int failing_errno(void) {
  errno = (int)failing.error_number;
  return -1;
}

void *failing_block(void *made, const void *replaced) {
  failing.blocks += made && !replaced;
  return made;
}

void failing_free(void *block) {
  failing.blocks -= block != NULL;
  (free)(block);
}

int failing_pages(int error) {
  failing.blocks += error == 0;
  return error;
}

void *failing_object(void *made) {
  failing.references += made != NULL;
  return made;
}

cl_int failing_event(cl_int code, const void *event) {
  return failing_reference(code, event != NULL);
}

cl_int failing_reference(cl_int code, int change) {
  if (code == CL_SUCCESS) failing.references += change;
  return code;
}
