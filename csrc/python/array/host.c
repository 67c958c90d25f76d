// NumPy data to and from the device. Data that is already laid out right is not copied on the host.
#include "python/array/array.h"
#include "python/array/profile.h"
#include "python/array/pyopencl.h"

enum {
  LEAST_ROW_BYTES = 512,  // NumPy packs shorter rows faster than a driver gathers them
  MOST_QUEUED_BYTES =
      64 << 10,  // an upload of no more is copied on the host rather than waited for
};

static bool holds_numbers(PyArrayObject *host) {
  clb_dtype dtype = CLB_FLOAT32;
  return PyArray_ISNUMBER(host) || clbpy_dtype_of(PyArray_DESCR(host), &dtype);
}

static bool check_host(PyObject *object, PyArrayObject *host, const char *name) {
  if (!holds_numbers(host)) {
    return clbpy_fail(PyExc_TypeError, "%s must be an array of numbers, not %s of dtype %S", name,
                      CLBPY_TYPE_NAME(object), PyArray_DESCR(host));
  }
  return PyArray_NDIM(host) <= CLB_MAX_AXES ||
         clbpy_fail(PyExc_ValueError, "%s has %d axes, but the most is %d", name,
                    PyArray_NDIM(host), CLB_MAX_AXES);
}

static bool offers_dlpack(PyObject *object) {
  return !PyArray_Check(object) && !PyArray_IsAnyScalar(object) && !clbpy_is_untyped(object) &&
         PyObject_HasAttrString(object, "__dlpack__");
}

bool clbpy_is_host_tensor(PyObject *object) {
  if (PyArray_Check(object)) return true;
  return !PyArray_IsAnyScalar(object) && (PyObject_CheckBuffer(object) || offers_dlpack(object));
}

bool clbpy_is_operand(PyObject *object) {
  return clbpy_is_array(object) || clbpy_is_untyped(object) || PyLong_Check(object) ||
         PyArray_IsScalar(object, Generic) || clbpy_is_host_tensor(object);
}

static bool fits_int64(PyObject *integer) {
  int overflow = 0;
  PyLong_AsLongLongAndOverflow(integer, &overflow);
  return !overflow;
}

static PyObject *to_ndarray(PyObject *object, const char *name, bool meets_floats) {
  if (PyArray_CheckExact(object) || PyFloat_CheckExact(object) ||
      PyArray_IsScalar(object, Generic) || (PyLong_CheckExact(object) && fits_int64(object)) ||
      clbpy_is_array(object)) {
    return PyArray_FROM_O(object);
  }
  return clbpy_call_python("clblast._host", "as_ndarray", "(Osi)", object, name, meets_floats);
}

PyArrayObject *clbpy_read_host(PyObject *object, const char *name, bool meets_floats) {
  if (clbpy_is_pyopencl_array(object))
    return (PyArrayObject *)clbpy_pyopencl_to_numpy(object, name);
  PyObject *any = to_ndarray(object, name, meets_floats);
  if (!any) return NULL;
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

void clbpy_describe_host(PyArrayObject *host, clb_tensor *tensor) {
  *tensor = (clb_tensor){.shape.ndim = PyArray_NDIM(host)};
  for (int i = 0; i < tensor->shape.ndim; i++) {
    tensor->shape.sizes[i] = PyArray_DIM(host, i);
    tensor->strides[i] = PyArray_STRIDE(host, i);
  }
}

PyArrayObject *clbpy_host_like(const clb_tensor *tensor) {
  npy_intp sizes[CLB_MAX_AXES];
  npy_intp strides[CLB_MAX_AXES];
  for (int i = 0; i < tensor->shape.ndim; i++) {
    sizes[i] = tensor->shape.sizes[i];
    strides[i] = tensor->strides[i] * (int64_t)clb_dtype_size(tensor->dtype);
  }
  PyArray_Descr *descr = clbpy_dtype_object(tensor->dtype);
  if (!descr) return NULL;
  const bool is_empty = clb_extents_size(&tensor->shape) == 0;
  return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, descr, tensor->shape.ndim, sizes,
                                               is_empty ? NULL : strides, NULL, 0, NULL);
}

// Describes the host's bytes as rows, in the order of a dense tensor. False where they are of
// another dtype, or lie otherwise.
static bool find_rows(PyArrayObject *host, const clb_tensor *tensor, clb_transfer *transfer) {
  clb_dtype dtype = CLB_FLOAT32;
  if (!clbpy_dtype_of(PyArray_DESCR(host), &dtype) || dtype != tensor->dtype) return false;
  const int64_t width = (int64_t)clb_dtype_size(dtype);
  const int64_t bytes = (int64_t)clb_tensor_bytes(tensor);
  // The innermost axis whose strides differ is the one that steps from row to row.
  int64_t row_bytes = bytes;
  int64_t pitch = bytes;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const int64_t stride = tensor->strides[i] * width;
    if (tensor->shape.sizes[i] == 1 || PyArray_STRIDE(host, i) == stride) continue;
    if (stride < row_bytes) row_bytes = stride, pitch = PyArray_STRIDE(host, i);
  }
  const bool is_better_packed = row_bytes < LEAST_ROW_BYTES || bytes <= MOST_QUEUED_BYTES;
  if (pitch < row_bytes || (row_bytes < bytes && is_better_packed)) return false;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const int64_t stride = tensor->strides[i] * width;
    if (tensor->shape.sizes[i] == 1 || stride < row_bytes) continue;
    if (PyArray_STRIDE(host, i) != stride / row_bytes * pitch) return false;
  }
  transfer->host = PyArray_DATA(host);
  transfer->rows = (size_t)(bytes / row_bytes);
  transfer->row_bytes = (size_t)row_bytes;
  transfer->pitch = (size_t)pitch;
  return PyArray_ISNOTSWAPPED(host);
}

static clb_status send_rows(clb_queue *queue, clb_transfer_stream *stream,
                            const clb_transfer *transfer) {
  if (stream) return clb_stream_send(stream, transfer);
  if (transfer->is_download || clb_transfer_bytes(transfer) > MOST_QUEUED_BYTES) {
    return clb_transfer_run(queue, transfer);
  }
  return clb_queue_upload(queue, transfer->buffer, transfer->offset, transfer->host,
                          transfer->row_bytes);
}

// NumPy casts and rearranges what the device cannot take as it lies.
bool clbpy_move(clb_queue *queue, clb_transfer_stream *stream, PyArrayObject *host,
                const clb_tensor *tensor, bool is_download) {
  if (clb_extents_size(&tensor->shape) == 0) return true;
  clb_transfer transfer = {.buffer = tensor->buffer,
                           .offset = (size_t)tensor->offset * clb_dtype_size(tensor->dtype),
                           .is_download = is_download};
  if (find_rows(host, tensor, &transfer)) return CLBPY_CORE(send_rows(queue, stream, &transfer));
  PyArrayObject *packed = clbpy_host_like(tensor);
  const bool ok = packed && (is_download || PyArray_CopyInto(packed, host) == 0) &&
                  clbpy_move(queue, stream, packed, tensor, is_download) &&
                  (!stream || CLBPY_CORE(clb_stream_await(stream, stream->sent))) &&
                  (!is_download || PyArray_CopyInto(host, packed) == 0);
  Py_XDECREF((PyObject *)packed);
  return ok;
}

static bool move_array(PyArrayObject *host, const clbpy_array *array, bool is_download) {
  clbpy_record record;
  clbpy_begin_record(&record);
  const bool ok = clbpy_move(array->queue, NULL, host, &array->tensor, is_download);
  return clbpy_end_record(&record, ok, is_download ? "download" : "upload",
                          (const clbpy_array *[3]){array});
}

bool clbpy_check_cast(PyObject *from, clb_dtype own, clb_dtype to) {
  if (!clb_dtype_is_integer(to) || to == CLB_BOOL || clb_dtype_promote(own, to) == to) return true;
  PyObject *none =
      clbpy_call_python("clblast._ranges", "require_integers", "(Os)", from, clb_dtype_name(to));
  Py_XDECREF(none);
  return none != NULL;
}

bool clbpy_upload(PyArrayObject *from, clbpy_array *to) {
  const int losses_before = clb_loss_count();
  clb_dtype own = CLB_FLOAT64;
  (void)clbpy_dtype_of(PyArray_DESCR(from), &own);
  if (!clbpy_check_cast((PyObject *)from, own, to->tensor.dtype) || !move_array(from, to, false)) {
    return false;
  }
  clbpy_array_mark_written(to, losses_before);
  return true;
}

bool clbpy_download(const clbpy_array *from, PyArrayObject *to) {
  const bool is_over_it = from->shared && PyArray_DATA(from->shared) == PyArray_DATA(to);
  const bool ok = is_over_it ? CLBPY_CORE(clb_buffer_collect(from->queue, from->tensor.buffer))
                             : move_array(to, from, true);
  return ok && clbpy_require_intact(from);
}

PyObject *clbpy_array_to_numpy(clbpy_array *array) {
  const bool is_ready = clbpy_tensor_is_dense(&array->tensor) && !array->tensor.conjugate;
  clbpy_array *dense = is_ready ? (clbpy_array *)Py_NewRef((PyObject *)array)
                                : clbpy_array_copy(array, array->tensor.dtype, CLBPY_SAME_ORDER);
  PyArrayObject *host = dense ? clbpy_host_like(&dense->tensor) : NULL;
  if (host && !clbpy_download(dense, host)) Py_CLEAR(host);
  Py_XDECREF((PyObject *)dense);
  return (PyObject *)host;
}

PyObject *clbpy_array_into_numpy(clbpy_array *array) {
  if (!array->shared) return clbpy_array_to_numpy(array);
  return clbpy_download(array, array->shared) ? Py_NewRef((PyObject *)array->shared) : NULL;
}

clbpy_array *clbpy_array_from_numpy(clb_queue *queue, PyArrayObject *host, clb_dtype dtype) {
  clb_tensor like;
  clbpy_describe_host(host, &like);
  clbpy_array *array = clbpy_array_new(queue, &like, dtype, CLBPY_SAME_ORDER);
  if (array && !clbpy_upload(host, array)) Py_CLEAR(array);
  return array;
}
