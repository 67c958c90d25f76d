// What the interpreter does while the core keeps it waiting: it hears Ctrl-C, and tells of a long
// compilation.
#include "python/base/extension.h"

#include "runtime/call/exit.h"
#include "runtime/program/program.h"
#include "runtime/queue/backlog.h"

static _Thread_local PyObject *notice;  // from this thread's first build until it leaves the core
static _Thread_local bool are_ignored;

void clbpy_ignore_pauses(bool ignores) {
  are_ignored = ignores;
}

static bool is_listening(void) {
  return !are_ignored && clbpy_has_dropped_gil();
}

// A signal handler's exception stands, and so the answer stays true.
static bool is_interrupted(void) {
  if (!is_listening()) return false;
  clbpy_take_gil();
  clbpy_close_notice();  // the wait is now for the work itself
  const bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
  clbpy_drop_gil();
  return has_raised;
}

static void open_notice(void) {
  if (notice || !is_listening()) return;
  clbpy_take_gil();
  if (!PyErr_Occurred()) {
    notice = clbpy_call_python("clblast._notice", "open_notice", "()");
    // A call must work without it, as when the interpreter is shutting down.
    if (!notice && PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear();
  }
  clbpy_drop_gil();
}

void clbpy_close_notice(void) {
  PyObject *shown = notice;
  notice = NULL;
  if (shown == Py_None) Py_DECREF(shown);
  if (shown && shown != Py_None) clbpy_close(shown);
}

bool clbpy_add_pauses(PyObject *Py_UNUSED(module)) {
  clb_set_interrupt_handler(is_interrupted);
  clb_set_build_handler(open_notice);
  // The import may have been another thread's. Without room for this, the exit is only less safe.
  (void)Py_AtExit(clb_expect_exit_of_this_thread);
  return true;
}
