// Shapes to and from Python.
#include "python/array/array.h"

static bool read_size(PyObject *object, int64_t *size) {
  if (!PyIndex_Check(object) || PyBool_Check(object)) {
    return clbpy_fail(PyExc_TypeError, "shape must hold integers, not %s", CLBPY_TYPE_NAME(object));
  }
  *size = PyNumber_AsSsize_t(object, NULL);  // clamps, and the largest size is refused later
  return !PyErr_Occurred();
}

bool clbpy_read_shape(PyObject *object, clb_extents *shape) {
  const bool has_no_axes = clbpy_is_array(object) ? ((clbpy_array *)object)->tensor.shape.ndim == 0
                                                  : PyArray_IsZeroDim(object);
  if (!PySequence_Check(object) || has_no_axes) {
    shape->ndim = 1;
    return read_size(object, &shape->sizes[0]);
  }
  const Py_ssize_t ndim = PySequence_Size(object);
  if (ndim < 0) return false;
  if (ndim > CLB_MAX_AXES) {
    return clbpy_fail(PyExc_ValueError, "shape has %zd axes, but the most is %d", ndim,
                      CLB_MAX_AXES);
  }
  shape->ndim = (int)ndim;
  for (int i = 0; i < shape->ndim; i++) {
    PyObject *item = PySequence_GetItem(object, i);
    const bool ok = item && read_size(item, &shape->sizes[i]);
    Py_XDECREF(item);
    if (!ok) return false;
  }
  return true;
}

PyObject *clbpy_tuple_of(const int64_t *values, int count, int64_t factor) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *item = PyLong_FromLongLong(values[i] * factor);
    if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
  }
  return tuple;
}

clbpy_shape_text clbpy_format_shape(const clb_extents *shape) {
  clbpy_shape_text result = {"("};
  size_t length = 1;
  for (int i = 0; i < shape->ndim; i++) {
    length += PyOS_snprintf(result.text + length, sizeof result.text - length, "%s%lld",
                            i > 0 ? ", " : "", (long long)shape->sizes[i]);
  }
  PyOS_snprintf(result.text + length, sizeof result.text - length, shape->ndim == 1 ? ",)" : ")");
  return result;
}
