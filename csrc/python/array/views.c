// Indexing and reshaping.
#include "python/array/array.h"

static bool is_integer(PyObject *item) {
  if (PyArray_Check(item)) {
    return PyArray_IsZeroDim(item) && PyArray_ISINTEGER((PyArrayObject *)item);
  }
  if (clbpy_is_array(item)) {
    const clb_tensor *tensor = &((clbpy_array *)item)->tensor;
    return tensor->shape.ndim == 0 && clb_dtype_is_integer(tensor->dtype) &&
           tensor->dtype != CLB_BOOL;
  }
  return PyIndex_Check(item) && !PyBool_Check(item);
}

// A key is a tuple of indices, or one alone.
static Py_ssize_t index_count(PyObject *key) {
  return PyTuple_Check(key) ? PyTuple_Size(key) : 1;
}

static PyObject *index_at(PyObject *key, Py_ssize_t i) {
  return PyTuple_Check(key) ? PyTuple_GetItem(key, i) : key;
}

// Checks the kinds of the indices, and finds how many axes an ellipsis stands for.
static bool survey(PyObject *key, int ndim, int *skipped) {
  Py_ssize_t integers = 0;
  Py_ssize_t slices = 0;
  Py_ssize_t ellipses = 0;
  for (Py_ssize_t i = 0, count = index_count(key); i < count; i++) {
    PyObject *item = index_at(key, i);
    if (item == Py_Ellipsis) {
      ellipses++;
    } else if (PySlice_Check(item)) {
      slices++;
    } else if (is_integer(item)) {
      integers++;
    } else if (item != Py_None) {
      return clbpy_fail(PyExc_IndexError,
                        "an Array is indexed by integers, slices, None, ... and arrays of integers "
                        "or booleans, not by %s",
                        CLBPY_TYPE_NAME(item));
    }
  }
  if (ellipses > 1) return clbpy_fail(PyExc_IndexError, "an index can hold only one ellipsis");
  if (integers + slices > ndim) {
    return clbpy_fail(PyExc_IndexError, "%zd indices are too many for an array of %d axes",
                      integers + slices, ndim);
  }
  *skipped = ndim - (int)(integers + slices);
  return true;
}

static bool take_slice(clb_tensor *tensor, int axis, PyObject *slice) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(slice, &start, &stop, &step) < 0) return false;
  const Py_ssize_t size = PySlice_AdjustIndices(tensor->shape.sizes[axis], &start, &stop, step);
  // A start or step that is never used may lie far outside the array.
  if (size > 0) tensor->offset += start * tensor->strides[axis];
  if (size > 1) tensor->strides[axis] *= step;
  tensor->shape.sizes[axis] = size;
  return true;
}

static bool take_integer(clb_tensor *tensor, int axis, PyObject *item) {
  const Py_ssize_t index = PyNumber_AsSsize_t(item, PyExc_IndexError);
  const Py_ssize_t size = tensor->shape.sizes[axis];
  if (PyErr_Occurred()) return false;
  if (index < -size || index >= size) {
    return clbpy_fail(PyExc_IndexError, "index %zd is out of bounds for an axis of size %zd", index,
                      size);
  }
  tensor->offset += (index < 0 ? index + size : index) * tensor->strides[axis];
  clbpy_tensor_remove_axis(tensor, axis);
  return true;
}

static bool add_axis(clb_tensor *tensor, int axis) {
  if (tensor->shape.ndim == CLB_MAX_AXES) {
    return clbpy_fail(PyExc_IndexError, "an Array has at most %d axes", CLB_MAX_AXES);
  }
  clbpy_tensor_insert_axis(tensor, axis);
  return true;
}

bool clbpy_is_advanced_index(PyObject *key) {
  for (Py_ssize_t i = 0, count = index_count(key); i < count; i++) {
    PyObject *item = index_at(key, i);
    if (PyBool_Check(item) || PyArray_IsScalar(item, Bool)) return true;
    if (PySequence_Check(item) && !PyUnicode_Check(item) && !is_integer(item)) return true;
  }
  return false;
}

static bool apply_index(clb_tensor *tensor, PyObject *key) {
  int skipped = 0;
  int axis = 0;
  bool ok = survey(key, tensor->shape.ndim, &skipped);
  for (Py_ssize_t i = 0, count = index_count(key); ok && i < count; i++) {
    PyObject *item = index_at(key, i);
    if (item == Py_Ellipsis) {
      axis += skipped;
    } else if (item == Py_None) {
      ok = add_axis(tensor, axis++);
    } else if (PySlice_Check(item)) {
      ok = take_slice(tensor, axis++, item);
    } else {
      ok = take_integer(tensor, axis, item);
    }
  }
  return ok;
}

PyObject *clbpy_array_view_at(clbpy_array *self, PyObject *key) {
  clb_tensor tensor = self->tensor;
  return apply_index(&tensor, key) ? clbpy_array_view(self, &tensor) : NULL;
}

// NumPy copies an element, unless there is an ellipsis, and whatever an ndarray as an index
// selects. An Array as an index stands for a NumPy scalar.
PyObject *clbpy_array_subscript(clbpy_array *self, PyObject *key) {
  if (clbpy_is_advanced_index(key)) {
    return clbpy_call_python("clblast.array_api._indexing", "get_items", "(OO)", self, key);
  }
  clbpy_array *view = (clbpy_array *)clbpy_array_view_at(self, key);
  if (!view) return NULL;
  bool is_element = view->tensor.shape.ndim == 0;
  bool has_array = false;
  for (Py_ssize_t i = 0, count = index_count(key); i < count; i++) {
    PyObject *item = index_at(key, i);
    is_element = is_element && item != Py_Ellipsis;
    has_array = has_array || PyArray_Check(item);
  }
  if (is_element) {
    CLBPY_REPLACE(view, clbpy_array_copy_element(view));
  } else if (has_array) {
    CLBPY_REPLACE(view, clbpy_array_copy(view, view->tensor.dtype, CLBPY_SAME_ORDER));
  }
  return (PyObject *)view;
}

// Fills in a size of -1. False if the shape cannot hold exactly the tensor's elements.
static bool complete_shape(clb_extents *shape, const clb_tensor *tensor) {
  int64_t *unknown = NULL;
  for (int i = 0; i < shape->ndim; i++) {
    if (shape->sizes[i] >= 0) continue;
    if (unknown || shape->sizes[i] != -1) return false;
    unknown = &shape->sizes[i];
    *unknown = 1;
  }
  if (!clbpy_shape_is_addressable(shape, tensor->dtype)) return false;
  const int64_t size = clb_extents_size(&tensor->shape);
  if (unknown) {
    const int64_t known = clb_extents_size(shape);
    if (known == 0) return false;
    *unknown = size / known;
  }
  return clb_extents_size(shape) == size;
}

PyObject *clbpy_array_reshape(clbpy_array *self, PyObject *arguments) {
  const Py_ssize_t count = PyTuple_Size(arguments);
  if (count == 0) return PyErr_Format(PyExc_TypeError, "reshape() is missing the argument 'shape'");
  clb_extents asked;
  if (!clbpy_read_shape(count == 1 ? PyTuple_GetItem(arguments, 0) : arguments, &asked)) {
    return NULL;
  }
  clb_extents shape = asked;
  clb_tensor tensor = self->tensor;
  if (!complete_shape(&shape, &tensor)) {
    return PyErr_Format(PyExc_ValueError, "an array of shape %s cannot take the shape %s",
                        CLBPY_SHAPE(&tensor.shape), CLBPY_SHAPE(&asked));
  }
  if (clbpy_tensor_reshape(&tensor, &shape)) return clbpy_array_view(self, &tensor);
  clbpy_array *copy = clbpy_array_copy(self, tensor.dtype, CLBPY_C_ORDER);
  if (copy) clbpy_tensor_reshape(&copy->tensor, &shape);
  return (PyObject *)copy;
}

static bool lies_in_buffer(const clb_tensor *tensor) {
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const double reach = (double)tensor->shape.sizes[i] * (double)tensor->strides[i];
    if (tensor->shape.sizes[i] < 0 || fabs(reach) > 0x1p56) return false;
  }
  if (!clbpy_shape_is_addressable(&tensor->shape, tensor->dtype)) return false;
  if (clb_extents_size(&tensor->shape) == 0) return true;
  const clb_view span = clbpy_tensor_span(tensor);
  return span.offset >= 0 &&
         (size_t)(span.offset + span.rows) <= tensor->buffer.bytes / clb_dtype_size(tensor->dtype);
}

PyObject *clbpy_array_strided_view(clbpy_array *self, PyObject *arguments) {
  PyObject *shape = NULL;
  PyObject *strides_object = NULL;
  PyObject *dtype = NULL;
  long long offset = 0;
  int is_read_only = 0;
  clb_tensor tensor = self->tensor;
  clb_extents strides;
  if (!PyArg_ParseTuple(arguments, "OO|LOp", &shape, &strides_object, &offset, &dtype,
                        &is_read_only) ||
      !clbpy_read_shape(shape, &tensor.shape) || !clbpy_read_shape(strides_object, &strides) ||
      !clbpy_read_dtype(dtype, &tensor.dtype)) {
    return NULL;
  }
  const int64_t width = (int64_t)clb_dtype_size(tensor.dtype);
  tensor.offset =
      (self->tensor.offset * (int64_t)clb_dtype_size(self->tensor.dtype) + offset) / width;
  tensor.conjugate &= clb_dtype_is_complex(tensor.dtype);
  for (int i = 0; i < strides.ndim; i++) tensor.strides[i] = strides.sizes[i] / width;
  if (strides.ndim != tensor.shape.ndim || !lies_in_buffer(&tensor)) {
    return PyErr_Format(PyExc_ValueError, "an array of shape %s has no such view of shape %s",
                        CLBPY_SHAPE(&self->tensor.shape), CLBPY_SHAPE(&tensor.shape));
  }
  clbpy_array *view = (clbpy_array *)clbpy_array_view(self, &tensor);
  if (view) view->is_read_only |= is_read_only;
  return (PyObject *)view;
}
