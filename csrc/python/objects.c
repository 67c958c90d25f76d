// What Python's C API takes many lines to say.
#include "python/extension.h"

void clbpy_append(PyObject **list, PyObject *item) {
  if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
  Py_XDECREF(item);
}

void clbpy_put(PyObject **dict, const char *key, PyObject *value) {
  if (!value || PyDict_SetItemString(*dict, key, value) < 0) Py_CLEAR(*dict);
  Py_XDECREF(value);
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
