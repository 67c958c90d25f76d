#include "python/testing/testing.h"

#include "dispatch/replay.h"

static PyObject *replay_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyLong_FromLongLong(clb_replay_count());
}

static PyMethodDef functions[] = {{"replay_count", replay_count, METH_NOARGS, NULL}, {0}};

// It cannot be a library of its own, since it works on the core's state.
bool clbpy_add_testing(PyObject *module) {
  PyObject *testing = PyModule_New("clblast._core._testing");
  const bool ok = testing && clbpy_add_search_hooks(testing) && clbpy_add_ptx_hook(testing) &&
                  clbpy_add_map_hooks(testing) && clbpy_add_verdict_hook(testing) &&
                  PyModule_AddFunctions(testing, functions) == 0 &&
                  PyModule_AddObjectRef(module, "_testing", testing) == 0;
  Py_XDECREF(testing);
  return ok;
}
