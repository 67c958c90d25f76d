// What Python's C API takes many lines to say.
#include "python/base/extension.h"

void clbpy_append(PyObject **list, PyObject *item) {
  if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
  Py_XDECREF(item);
}

void clbpy_put(PyObject **dict, const char *key, PyObject *value) {
  if (!value || PyDict_SetItemString(*dict, key, value) < 0) Py_CLEAR(*dict);
  Py_XDECREF(value);
}

void clbpy_close(PyObject *object) {
  PyObject *error[3];
  PyErr_Fetch(&error[0], &error[1], &error[2]);
  PyObject *done = PyObject_CallMethod(object, "close", NULL);
  if (!done) PyErr_WriteUnraisable(object);
  Py_XDECREF(done);
  Py_DECREF(object);
  PyErr_Restore(error[0], error[1], error[2]);
}

PyObject *clbpy_call_python(const char *module, const char *function, const char *format, ...) {
  va_list values;
  va_start(values, format);
  PyObject *arguments = Py_VaBuildValue(format, values);
  va_end(values);
  PyObject *home = arguments ? PyImport_ImportModule(module) : NULL;
  PyObject *callable = home ? PyObject_GetAttrString(home, function) : NULL;
  PyObject *result = callable ? PyObject_Call(callable, arguments, NULL) : NULL;
  Py_XDECREF(callable);
  Py_XDECREF(home);
  Py_XDECREF(arguments);
  return result;
}
