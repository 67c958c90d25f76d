// A device's memory: its use, and a cap on it.
#include "python/base/arguments.h"
#include "python/base/device.h"

#include "database/choice.h"
#include "runtime/memory/pool.h"

static bool read_queue(PyObject *object, clb_queue **queue) {
  clb_device *device = NULL;
  return clbpy_read_device(object, &device) && clbpy_open_queue(device, queue);
}

static PyObject *set_memory_limit(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                  Py_ssize_t count, PyObject *keywords) {
  static clbpy_signature signature = {"set_memory_limit", 1, 2, .names = {"nbytes", "device"}};
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  int64_t bytes = INT64_MAX;
  clb_queue *queue = NULL;
  if (!clbpy_parse(&signature, (clbpy_arguments){arguments, count, keywords}, values) ||
      !clbpy_read_integer(values[0], "nbytes", 1, &bytes) || !read_queue(values[1], &queue)) {
    return NULL;
  }
  clb_pool_limit(queue, bytes);
  clb_choices_forget(false);  // a default may depend on the room for its workspace
  Py_RETURN_NONE;
}

static PyObject *memory_usage(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                              Py_ssize_t count, PyObject *keywords) {
  static clbpy_signature signature = {"memory_usage", 0, 1, .names = {"device"}};
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  clb_queue *queue = NULL;
  if (!clbpy_parse(&signature, (clbpy_arguments){arguments, count, keywords}, values) ||
      !read_queue(values[0], &queue)) {
    return NULL;
  }
  const clb_pool_usage usage = clb_pool_measure(queue);
  return Py_BuildValue("{sLsLsLsL}", "used", (long long)usage.used_bytes, "idle",
                       (long long)usage.idle_bytes, "peak", (long long)usage.peak_bytes, "limit",
                       (long long)queue->device->global_bytes);
}

static PyMethodDef functions[] = {
    {"set_memory_limit", CLBPY_FUNCTION(set_memory_limit), METH_FASTCALL | METH_KEYWORDS,
     "set_memory_limit(nbytes, device=None)\n--\n\n"
     "Cap the bytes that clblast holds on a device, for all threads. None lifts the cap.\n\n"
     "A product of NumPy arrays that exceed it runs in blocks, and an Array that does not fit\n"
     "raises MemoryError. Arrays that exist stay. The peak of memory_usage() starts afresh."},
    {"memory_usage", CLBPY_FUNCTION(memory_usage), METH_FASTCALL | METH_KEYWORDS,
     "memory_usage(device=None)\n--\n\n"
     "Bytes of a device's memory: 'used' by Arrays and calls, 'idle' for the next of them, the\n"
     "'peak' of what was used, and the 'limit' on used and idle together."},
    {0},
};

bool clbpy_add_memory(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
