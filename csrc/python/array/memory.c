// The life of an Array and of its buffer.
#include "python/array/array.h"

#include "runtime/memory/pool.h"
#include "runtime/queue/backlog.h"

clbpy_array *clbpy_array_wrap(clb_queue *queue, const clb_tensor *tensor) {
  clbpy_array *array = PyObject_New(clbpy_array, clbpy_array_class);
  if (!array) return NULL;
  memset(&array->ob_base + 1, 0, offsetof(clbpy_array, tensor) - sizeof array->ob_base);
  array->queue = queue;
  clbpy_tensor_set(&array->tensor, tensor);
  return array;
}

clbpy_array *clbpy_array_plan(clb_queue *queue, const clb_tensor *like, clb_dtype dtype,
                              clbpy_order order) {
  if (!clbpy_check(clb_device_require(queue->device, dtype))) return NULL;
  if (!clbpy_shape_is_addressable(&like->shape, dtype)) {
    PyErr_Format(PyExc_MemoryError, "a %s array of shape %s is larger than any memory",
                 clb_dtype_name(dtype), CLBPY_SHAPE(&like->shape));
    return NULL;
  }
  clbpy_array *array = clbpy_array_wrap(queue, like);
  if (!array) return NULL;
  array->tensor.dtype = dtype;
  clbpy_tensor_pack(&array->tensor, order);
  return array;
}

bool clbpy_array_allocate(clbpy_array *array) {
  if (array->shared) {
    const clb_host_operand operand = clbpy_array_to_share(array);
    return CLBPY_CORE(clb_share_host_memory(array->queue, &operand, 1));
  }
  clb_tensor *tensor = &array->tensor;
  return CLBPY_CORE(clb_pool_take(array->queue, clb_tensor_bytes(tensor), &tensor->buffer));
}

clbpy_array *clbpy_array_new(clb_queue *queue, const clb_tensor *like, clb_dtype dtype,
                             clbpy_order order) {
  clbpy_array *array = clbpy_array_plan(queue, like, dtype, order);
  if (array && !clbpy_array_allocate(array)) Py_CLEAR(array);
  return array;
}

PyObject *clbpy_array_view(clbpy_array *array, const clb_tensor *tensor) {
  clbpy_array *view = clbpy_array_wrap(array->queue, tensor);
  if (!view) return NULL;
  view->is_read_only = array->is_read_only;
  view->is_scalar = array->is_scalar && tensor->shape.ndim == 0;
  view->owner = clbpy_owner_of(array);
  Py_INCREF((PyObject *)view->owner);
  return (PyObject *)view;
}

void clbpy_array_mark_written(clbpy_array *array, int losses_before) {
  clbpy_array *owner = clbpy_owner_of(array);
  Py_CLEAR(owner->extremes);
  if (clb_backlog_check_result(owner->queue, owner->written_at) != CLB_OK) return;  // it stays lost
  owner->written_at = clb_backlog_result_position(owner->queue, losses_before);
}

bool clbpy_require_intact(const clbpy_array *array) {
  const clbpy_array *owner = clbpy_owner_of(array);
  if (clb_is_forked) return true;  // the call is refused later, and no lock may be taken
  const clb_status status = clb_backlog_check_result(owner->queue, owner->written_at);
  return status == CLB_OK || clbpy_check(status);
}

void clbpy_array_free(clbpy_array *self) {
  if (self->weak_references) PyObject_ClearWeakRefs((PyObject *)self);
  Py_XDECREF(self->extremes);
  if (self->owner) {
    Py_DECREF(self->owner);
  } else if (self->pyopencl_owner) {
    Py_DECREF(self->pyopencl_owner);
  } else if (self->shared) {
    PyThreadState *state = PyEval_SaveThread();
    clb_buffer_unshare(self->queue, self->tensor.buffer);
    PyEval_RestoreThread(state);
    Py_DECREF(self->shared);
  } else {
    clb_pool_give(self->queue, self->tensor.buffer);
  }
  PyObject_Free(self);
  Py_DECREF((PyObject *)clbpy_array_class);  // each instance holds its type
}
