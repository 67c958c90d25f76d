// Arrays over a NumPy array's own memory.
#include "python/array/array.h"

const char *clbpy_obstacle_to_sharing(PyArrayObject *host, clb_dtype dtype) {
  clb_dtype own = dtype;
  if (!clbpy_dtype_of(PyArray_DESCR(host), &own) || own != dtype) return "its dtype changes";
  if (!PyArray_ISNOTSWAPPED(host)) return "its bytes are swapped";
  uintptr_t bits = (uintptr_t)PyArray_DATA(host);
  for (int i = 0; i < PyArray_NDIM(host); i++) {
    if (PyArray_DIM(host, i) > 1) bits |= (uintptr_t)PyArray_STRIDE(host, i);
  }
  return bits % clb_dtype_size(dtype) ? "its elements are not aligned to their size" : NULL;
}

// Its buffer reaches from the first element in memory to the last, and has no handle yet.
static clb_tensor tensor_over(PyArrayObject *host, clb_dtype dtype) {
  const int64_t width = (int64_t)clb_dtype_size(dtype);
  clb_tensor tensor;
  clbpy_describe_host(host, &tensor);
  tensor.dtype = dtype;
  for (int i = 0; i < tensor.shape.ndim; i++) tensor.strides[i] /= width;
  const clb_view span = clbpy_tensor_span(&tensor);
  tensor.offset = -span.offset;
  tensor.buffer.host = PyArray_BYTES(host) + span.offset * width;
  tensor.buffer.bytes = (size_t)(span.rows * width);
  return tensor;
}

clbpy_array *clbpy_array_plan_over(clb_queue *queue, PyArrayObject *host, clb_dtype dtype) {
  if (!clbpy_check(clb_device_require(queue->device, dtype))) return NULL;
  const clb_tensor tensor = tensor_over(host, dtype);
  clbpy_array *array = clbpy_array_wrap(queue, &tensor);
  if (!array) return NULL;
  array->is_read_only = !PyArray_ISWRITEABLE(host);
  array->shared = (PyArrayObject *)Py_NewRef((PyObject *)host);
  return array;
}

clb_host_operand clbpy_array_to_share(clbpy_array *array) {
  clb_tensor *tensor = &array->tensor;
  return (clb_host_operand){&tensor->buffer, &tensor->offset, tensor->dtype, array->is_read_only};
}

static bool takes_host_memory(const clb_queue *queue) {
  return queue->device->shares_host_memory && !queue->borrowed;
}

static bool fits_buffer(const clb_queue *queue, size_t bytes) {
  return bytes <= (size_t)queue->device->max_buffer_bytes;
}

bool clbpy_can_share(const clb_queue *queue, PyArrayObject *host, clb_dtype dtype) {
  if (!takes_host_memory(queue) || PyArray_SIZE(host) == 0 ||
      clbpy_obstacle_to_sharing(host, dtype)) {
    return false;
  }
  // A mirror of the whole buffer would bring the gaps back too.
  const clb_tensor tensor = tensor_over(host, dtype);
  return fits_buffer(queue, tensor.buffer.bytes) &&
         (clb_device_works_in_place(queue->device) || clbpy_tensor_is_dense(&tensor));
}

bool clbpy_array_prefer_host(clbpy_array *array) {
  clb_tensor *tensor = &array->tensor;
  const size_t bytes = clb_tensor_bytes(tensor);
  if (!takes_host_memory(array->queue) || bytes == 0 || !fits_buffer(array->queue, bytes))
    return true;
  array->shared = clbpy_host_like(tensor);
  if (!array->shared) return false;
  tensor->buffer = (clb_buffer){.bytes = bytes, .host = PyArray_DATA(array->shared)};
  return true;
}
