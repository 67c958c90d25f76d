// Crossing into the core and back: the GIL, and its errors and warnings as Python's.
#include "python/base/extension.h"

#include <stdatomic.h>

static PyObject *error_type;
static _Thread_local PyThreadState *thread_state;  // while this thread is in the core

// The core warns where no Python code may run, and from its own threads, so warnings wait here.
typedef struct warning {
  struct warning *earlier;
  char message[];
} warning;
static warning *_Atomic latest_warning;

static void keep_warning(const char *message) {
  const size_t size = strlen(message) + 1;
  warning *kept = malloc(sizeof(warning) + size);
  if (!kept) return;
  memcpy(kept->message, message, size);
  kept->earlier = atomic_load(&latest_warning);
  while (!atomic_compare_exchange_weak(&latest_warning, &kept->earlier, kept)) continue;
}

static warning *reversed(warning *list) {
  warning *result = NULL;
  while (list) {
    warning *rest = list->earlier;
    list->earlier = result;
    result = list;
    list = rest;
  }
  return result;
}

// False if a filter turned one into an exception.
static bool emit_warnings(void) {
  bool ok = true;
  warning *list = reversed(atomic_exchange(&latest_warning, NULL));
  while (list) {
    warning *rest = list->earlier;
    ok = ok && PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", list->message) == 0;
    free(list);
    list = rest;
  }
  return ok;
}

static PyObject *exception_type(clb_status status) {
  switch (status) {
    case CLB_BAD_VALUE:
      return PyExc_ValueError;
    case CLB_BAD_TYPE:
      return PyExc_TypeError;
    case CLB_NO_MEMORY:
      return PyExc_MemoryError;
    case CLB_FILE_ERROR:
      return PyExc_OSError;
    default:
      return error_type;
  }
}

static void raise_status(clb_status status, PyObject *message) {
  PyObject *type = exception_type(status);
  PyObject *error = PyObject_CallFunctionObjArgs(type, message, NULL);
  PyObject *code = error ? PyLong_FromLong(status) : NULL;
  if (code && (type != error_type || PyObject_SetAttrString(error, "status", code) == 0)) {
    PyErr_SetObject(type, error);
  }
  Py_XDECREF(code);
  Py_XDECREF(error);
}

bool clbpy_check(clb_status status) {
  if (status == CLB_OK) return !atomic_load(&latest_warning) || emit_warnings();
  // Copied first: showing a warning runs Python code, which may call the core again.
  PyObject *message = PyUnicode_FromFormat("%s", clb_last_error());
  if (message && emit_warnings()) raise_status(status, message);
  Py_XDECREF(message);
  return false;
}

void clbpy_drop_gil(void) {
  thread_state = PyEval_SaveThread();
}

void clbpy_take_gil(void) {
  PyEval_RestoreThread(thread_state);
  thread_state = NULL;
}

bool clbpy_has_dropped_gil(void) {
  return thread_state != NULL;
}

static bool add_download_warning(PyObject *module) {
  PyObject *bases = PyTuple_Pack(2, PyExc_RuntimeWarning, PyExc_TypeError);
  if (!bases) return false;
  PyObject *type = PyErr_NewExceptionWithDoc(
      "clblast.DownloadWarning",
      "A NumPy function that the device cannot do downloads an Array, to run on the host.\n\n"
      "Where a filter makes it an error, it is a TypeError, as other unsupported operands raise.",
      bases, NULL);
  Py_DECREF(bases);
  const bool ok = PyModule_AddObjectRef(module, "DownloadWarning", type) == 0;
  Py_XDECREF(type);
  return ok;
}

bool clbpy_add_errors(PyObject *module) {
  PyObject *attributes = Py_BuildValue("{sO}", "status", Py_None);
  if (!attributes) return false;
  error_type = PyErr_NewExceptionWithDoc(
      "clblast.Error", "A failure of the OpenCL driver. `status` is its error code.",
      PyExc_RuntimeError, attributes);
  Py_DECREF(attributes);
  clb_set_warning_handler(keep_warning);
  return PyModule_AddObjectRef(module, "Error", error_type) == 0 && add_download_warning(module);
}
