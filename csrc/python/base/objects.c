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

PyObject *clbpy_set_default(PyObject *dict, PyObject *key, PyObject *value) {
  PyObject *known = PyDict_GetItemWithError(dict, key);
  if (known || PyErr_Occurred()) return known;
  return PyDict_SetItem(dict, key, value) == 0 ? value : NULL;
}

PyTypeObject *clbpy_add_type(PyObject *module, const char *name, int size, PyType_Slot *slots) {
  const unsigned flags =
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyObject *type = PyType_FromSpec(&(PyType_Spec){name, size, 0, flags, slots});
  if (type && PyModule_AddType(module, (PyTypeObject *)type) < 0) Py_CLEAR(type);
  return (PyTypeObject *)type;
}

// As in Python's own messages, an extension's type has its module's name too.
const char *clbpy_type_name(PyObject *object, char text[CLBPY_NAME_SIZE]) {
  PyErr_Clear();
  PyTypeObject *type = Py_TYPE(object);
  PyObject *name = PyType_GetName(type);
  if (name && PyType_HasFeature(type, Py_TPFLAGS_IMMUTABLETYPE)) {
    PyObject *home = PyObject_GetAttrString((PyObject *)type, "__module__");
    if (home && PyUnicode_Check(home) && PyUnicode_CompareWithASCIIString(home, "builtins") != 0) {
      CLBPY_REPLACE(name, PyUnicode_FromFormat("%U.%U", home, name));
    }
    Py_XDECREF(home);
  }
  const char *letters = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
  PyOS_snprintf(text, CLBPY_NAME_SIZE, "%s", letters ? letters : "?");
  Py_XDECREF(name);
  return text;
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
