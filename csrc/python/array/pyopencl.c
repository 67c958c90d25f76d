#include "python/array/pyopencl.h"

#include "runtime/memory/pool.h"
#include "runtime/queue/loaders.h"

PyObject *clbpy_stand_in_for(clbpy_interop *interop, PyObject *theirs, const char *name) {
  clbpy_borrowed *borrowed = clbpy_borrow(interop, theirs, name);
  if (!borrowed) return NULL;
  if (!clbpy_dtype_of(borrowed->descr, &borrowed->tensor.dtype)) {
    return PyErr_Format(PyExc_TypeError,
                        "%s has dtype %S, which no routine takes; convert it with astype()", name,
                        borrowed->descr);
  }
  clbpy_array *ours = clbpy_array_wrap(interop->core->queue, &borrowed->tensor);
  if (!ours) return NULL;
  ours->pyopencl_owner = Py_NewRef(borrowed->base_data);
  ours->is_read_only = borrowed->is_read_only;
  return borrowed->stand_in = (PyObject *)ours;
}

// From now on pyopencl owns the buffer: our pool could not tell when its queues have done with it.
static PyObject *hand_over_buffer(clbpy_array *owner) {
  const clb_buffer buffer = owner->tensor.buffer;
  if (owner->pyopencl_owner || !buffer.handle)
    return Py_NewRef(owner->pyopencl_owner ? owner->pyopencl_owner : Py_None);
  const clb_status status = clb_check(clRetainMemObject(buffer.handle), "share the buffer");
  if (status != CLB_OK && !clbpy_check(status)) return NULL;
  PyObject *theirs = clbpy_adopt(CLBPY_CL_BUFFER, buffer.handle);
  if (theirs && owner->shared) {
    if (PyObject_SetAttrString(theirs, "_clblast_owner", (PyObject *)owner) < 0) Py_CLEAR(theirs);
  } else if (theirs) {
    clb_pool_disown(owner->queue, buffer);
    owner->pyopencl_owner = Py_NewRef(theirs);
  }
  return theirs;
}

static PyObject *view_as_pyopencl(clbpy_array *array, PyObject *queue) {
  const clb_tensor *tensor = &array->tensor;
  const int ndim = tensor->shape.ndim;
  const int64_t width = (int64_t)clb_dtype_size(tensor->dtype);
  PyObject *buffer = hand_over_buffer(clbpy_owner_of(array));
  if (!buffer) return NULL;
  const int64_t offset = buffer == Py_None ? 0 : tensor->offset * width;
  return clbpy_call_python("pyopencl.array", "Array", "(ONNsONLN)", queue,
                           clbpy_tuple_of(tensor->shape.sizes, ndim, 1),
                           clbpy_dtype_object(tensor->dtype), "C", Py_None, buffer,
                           (long long)offset, clbpy_tuple_of(tensor->strides, ndim, width));
}

PyObject *clbpy_hand_over(clbpy_interop *interop, clbpy_array *array) {
  PyObject *theirs = view_as_pyopencl(array, interop->queue);
  clbpy_borrowed *borrowed = theirs ? clbpy_borrow(interop, theirs, "the array") : NULL;
  if (borrowed) borrowed->is_written = true;
  if (!borrowed) Py_CLEAR(theirs);
  return theirs;
}

PyObject *clbpy_pyopencl_queue_of(PyObject *const *values, int count) {
  for (int i = count - 1; i >= 0; i--) {
    if (!values[i] || !clbpy_is_pyopencl_array(values[i])) continue;
    PyObject *queue = PyObject_GetAttrString(values[i], "queue");
    if (queue != Py_None) return queue;
    Py_DECREF(queue);
  }
  return PyErr_Format(PyExc_ValueError,
                      "no operand is a pyopencl array with a queue; give one with with_queue()");
}

PyObject *clbpy_conclude(clbpy_interop *interop, PyObject *result) {
  PyObject *event = clbpy_close_interop(interop, result != NULL);
  if (!event) Py_CLEAR(result);
  Py_XDECREF(event);
  return result;
}

// Borrows an array for as long as `copy` takes.
static PyObject *copy_borrowed(PyObject *array, const char *name, const clb_dtype *dtype,
                               PyObject *(*copy)(clbpy_array *borrowed, const clb_dtype *dtype)) {
  PyObject *queue = clbpy_pyopencl_queue_of(&array, 1);
  PyObject *result = NULL;
  clb_call core = {0};
  clbpy_interop interop;
  if (queue && clbpy_open_interop(&interop, queue, &core)) {
    PyObject *ours = clbpy_stand_in_for(&interop, array, name);
    result = clbpy_conclude(&interop, ours ? copy((clbpy_array *)ours, dtype) : NULL);
  }
  Py_XDECREF(queue);
  return result;
}

static PyObject *copy_to_host(clbpy_array *borrowed, const clb_dtype *Py_UNUSED(dtype)) {
  return clbpy_array_to_numpy(borrowed);
}

static PyObject *copy_on_device(clbpy_array *borrowed, const clb_dtype *dtype) {
  return (PyObject *)clbpy_array_copy(borrowed, dtype ? *dtype : borrowed->tensor.dtype,
                                      CLBPY_SAME_ORDER);
}

PyObject *clbpy_pyopencl_to_numpy(PyObject *array, const char *name) {
  return copy_borrowed(array, name, NULL, copy_to_host);
}

clbpy_array *clbpy_array_from_pyopencl(PyObject *array, const clb_dtype *dtype, const char *name) {
  return (clbpy_array *)copy_borrowed(array, name, dtype, copy_on_device);
}

// What is wrong with an array shows later, when it is borrowed.
clb_queue *clbpy_own_queue_of(PyObject *object) {
  if (!clbpy_is_pyopencl_array(object)) return NULL;
  PyObject *theirs = clbpy_pyopencl_queue_of(&object, 1);
  void *handle = NULL;
  if (!theirs || !clbpy_read_handle(CLBPY_CL_QUEUE, theirs, "queue", &handle)) PyErr_Clear();
  Py_XDECREF(theirs);
  return clb_device_queue_with(handle);
}

// Listing the platforms starts pyopencl's loader, which may not be ours.
static bool start_pyopencl(void) {
  PyObject *module =
      clbpy_call_python("clblast._optional", "require", "(ss)", "pyopencl.array", "pyopencl");
  PyObject *platforms = module ? clbpy_call_python("pyopencl", "get_platforms", "()") : NULL;
  Py_XDECREF(module);
  Py_XDECREF(platforms);
  return platforms != NULL;
}

PyObject *clbpy_array_to_pyopencl(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  if (self->tensor.conjugate || self->is_read_only) {
    return PyErr_Format(PyExc_ValueError, "pyopencl has no %s arrays; hand it a copy()",
                        self->is_read_only ? "read-only" : "conjugated views of");
  }
  if (!clbpy_require_intact(self) || !start_pyopencl() ||
      !CLBPY_CORE(clb_share_with_other_loader(self->queue, self->tensor.buffer.handle)) ||
      !CLBPY_CORE(clb_check(clRetainCommandQueue(self->queue->handle), "share the queue"))) {
    return NULL;
  }
  self->queue->is_shared = true;
  PyObject *queue = clbpy_adopt(CLBPY_CL_QUEUE, self->queue->handle);
  PyObject *result = NULL;
  clb_call core = {0};
  clbpy_interop interop;
  // The call's event stands for our queued work, should the array go on to another queue.
  if (queue && clbpy_open_interop(&interop, queue, &core)) {
    result = clbpy_conclude(&interop, clbpy_hand_over(&interop, self));
  }
  Py_XDECREF(queue);
  return result;
}
