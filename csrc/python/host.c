// NumPy data to and from the device. Data that is already laid out right is not copied on the host.
#include "python/array.h"

#include "runtime/transfer.h"

static bool holds_numbers(PyArrayObject *host) {
  clb_dtype dtype = CLB_FLOAT32;
  return PyArray_ISNUMBER(host) || clbpy_dtype_of(PyArray_DESCR(host), &dtype);
}

// Puts the argument's name before NumPy's complaint, such as that of a ragged list.
static void name_value_error(const char *name) {
  if (!PyErr_ExceptionMatches(PyExc_ValueError)) return;
  PyObject *type = NULL;
  PyObject *value = NULL;
  PyObject *traceback = NULL;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  PyErr_Format(PyExc_ValueError, "%s cannot be read as an array: %S", name, value);
  Py_XDECREF(type);
  Py_XDECREF(value);
  Py_XDECREF(traceback);
}

static bool check_host(PyObject *object, PyArrayObject *host, const char *name) {
  if (!holds_numbers(host)) {
    return clbpy_fail(PyExc_TypeError, "%s must be an array of numbers, not %s of dtype %S", name,
                      Py_TYPE(object)->tp_name, PyArray_DESCR(host));
  }
  return PyArray_NDIM(host) <= CLBPY_MAX_AXES ||
         clbpy_fail(PyExc_ValueError, "%s has %d axes, but the most is %d", name,
                    PyArray_NDIM(host), CLBPY_MAX_AXES);
}

PyArrayObject *clbpy_read_host(PyObject *object, const char *name) {
  PyObject *any = PyArray_FROM_O(object);
  if (!any) {
    name_value_error(name);
    return NULL;
  }
  PyArrayObject *host = (PyArrayObject *)PyArray_View((PyArrayObject *)any, NULL, &PyArray_Type);
  Py_DECREF(any);
  if (host && !check_host(object, host, name)) Py_CLEAR(host);
  return host;
}

bool clbpy_is_untyped(PyObject *object) {
  return PyList_Check(object) || PyTuple_Check(object) || PyFloat_CheckExact(object) ||
         PyComplex_CheckExact(object);
}

clb_dtype clbpy_default_dtype(const clb_device *device) {
  return clb_device_supports(device, CLB_FLOAT64) ? CLB_FLOAT64 : CLB_FLOAT32;
}

void clbpy_describe_host(PyArrayObject *host, clbpy_tensor *tensor) {
  *tensor = (clbpy_tensor){.shape.ndim = PyArray_NDIM(host)};
  for (int i = 0; i < tensor->shape.ndim; i++) {
    tensor->shape.sizes[i] = PyArray_DIM(host, i);
    tensor->strides[i] = PyArray_STRIDE(host, i);
  }
}

static bool has_same_bytes(PyArrayObject *host, const clbpy_tensor *tensor) {
  clb_dtype dtype = CLB_FLOAT32;
  if (!clbpy_dtype_of(PyArray_DESCR(host), &dtype) || dtype != tensor->dtype) return false;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const int64_t stride = tensor->strides[i] * (int64_t)clb_dtype_size(dtype);
    if (tensor->shape.sizes[i] > 1 && PyArray_STRIDE(host, i) != stride) return false;
  }
  return PyArray_ISNOTSWAPPED(host);
}

// An uninitialised NumPy array that is laid out as a dense tensor is.
static PyArrayObject *host_like(const clbpy_tensor *tensor) {
  npy_intp sizes[CLBPY_MAX_AXES];
  npy_intp strides[CLBPY_MAX_AXES];
  for (int i = 0; i < tensor->shape.ndim; i++) {
    sizes[i] = tensor->shape.sizes[i];
    strides[i] = tensor->strides[i] * (int64_t)clb_dtype_size(tensor->dtype);
  }
  PyArray_Descr *descr = clbpy_dtype_object(tensor->dtype);
  if (!descr) return NULL;
  const bool is_empty = clbpy_shape_size(&tensor->shape) == 0;
  return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, descr, tensor->shape.ndim, sizes,
                                               is_empty ? NULL : strides, NULL, 0, NULL);
}

static size_t byte_offset(const clbpy_tensor *tensor) {
  return (size_t)tensor->offset * clb_dtype_size(tensor->dtype);
}

static bool write_bytes(PyArrayObject *from, const clbpy_array *to) {
  const clbpy_tensor *tensor = &to->tensor;
  const size_t bytes = clbpy_tensor_bytes(tensor);
  const void *data = PyArray_DATA(from);
  return bytes == 0 ||
         CLBPY_CORE(clb_upload(to->queue, tensor->buffer, byte_offset(tensor), data, bytes));
}

static bool read_bytes(const clbpy_array *from, PyArrayObject *to) {
  const clbpy_tensor *tensor = &from->tensor;
  const size_t bytes = clbpy_tensor_bytes(tensor);
  void *data = PyArray_DATA(to);
  return bytes == 0 ||
         CLBPY_CORE(clb_download(from->queue, data, tensor->buffer, byte_offset(tensor), bytes));
}

bool clbpy_upload(PyArrayObject *from, const clbpy_array *to) {
  if (has_same_bytes(from, &to->tensor)) return write_bytes(from, to);
  PyArrayObject *packed = host_like(&to->tensor);
  const bool ok = packed && PyArray_CopyInto(packed, from) == 0 && write_bytes(packed, to);
  Py_XDECREF(packed);
  return ok;
}

bool clbpy_download(const clbpy_array *from, PyArrayObject *to) {
  if (has_same_bytes(to, &from->tensor)) return read_bytes(from, to);
  PyArrayObject *packed = host_like(&from->tensor);
  const bool ok = packed && read_bytes(from, packed) && PyArray_CopyInto(to, packed) == 0;
  Py_XDECREF(packed);
  return ok;
}

PyObject *clbpy_array_to_numpy(clbpy_array *array) {
  const bool is_ready = clbpy_tensor_is_dense(&array->tensor) && !array->tensor.conjugate;
  clbpy_array *dense = is_ready ? (clbpy_array *)Py_NewRef(array)
                                : clbpy_array_copy(array, array->tensor.dtype, CLBPY_SAME_ORDER);
  PyArrayObject *host = dense ? host_like(&dense->tensor) : NULL;
  if (host && !read_bytes(dense, host)) Py_CLEAR(host);
  Py_XDECREF(dense);
  return (PyObject *)host;
}

clbpy_array *clbpy_array_from_numpy(clb_queue *queue, PyArrayObject *host, clb_dtype dtype) {
  clbpy_tensor like;
  clbpy_describe_host(host, &like);
  clbpy_array *array = clbpy_array_new(queue, &like, dtype, CLBPY_SAME_ORDER);
  if (array && !clbpy_upload(host, array)) Py_CLEAR(array);
  return array;
}
