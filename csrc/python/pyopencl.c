// For one call, an Array on the lent queue stands in for each of pyopencl's. None outlives the
// call, so every Array that a program holds is on a device's own queue.
#include "python/pyopencl.h"

#include "runtime/queue/loaders.h"
#include "runtime/memory/pool.h"

static Py_ssize_t count_of(clbpy_arguments arguments) {
  return arguments.positional + (arguments.keywords ? PyTuple_GET_SIZE(arguments.keywords) : 0);
}

bool clbpy_has_pyopencl_argument(clbpy_arguments arguments) {
  for (Py_ssize_t i = count_of(arguments) - 1; i >= 0; i--) {
    if (clbpy_is_pyopencl_array(arguments.values[i])) return true;
  }
  return false;
}

// The loan owns the stand-in.
static PyObject *stand_in_for(clbpy_loan *loan, PyObject *theirs, const char *name) {
  clbpy_lent *lent = clbpy_borrow(loan, theirs, name);
  if (!lent) return NULL;
  if (!clbpy_dtype_of(lent->descr, &lent->tensor.dtype)) {
    return PyErr_Format(PyExc_TypeError,
                        "%s has dtype %S, which no routine takes; convert it with astype()", name,
                        lent->descr);
  }
  clbpy_array *ours = clbpy_array_wrap(loan->core->queue, &lent->tensor);
  if (!ours) return NULL;
  ours->lender = Py_NewRef(lent->base_data);
  ours->is_read_only = lent->is_read_only;
  return lent->stand_in = (PyObject *)ours;
}

// From now on pyopencl owns the buffer: our pool could not tell when its queues have done with it.
static PyObject *hand_over_buffer(clbpy_array *owner) {
  const clb_buffer buffer = owner->tensor.buffer;
  if (owner->lender || !buffer.handle) return Py_NewRef(owner->lender ? owner->lender : Py_None);
  const clb_status status = clb_check(clRetainMemObject(buffer.handle), "share the buffer");
  if (status != CLB_OK && !clbpy_check(status)) return NULL;
  PyObject *theirs = clbpy_adopt(CLBPY_CL_BUFFER, buffer.handle);
  if (theirs && owner->shared) {
    if (PyObject_SetAttrString(theirs, "_clblast_owner", (PyObject *)owner) < 0) Py_CLEAR(theirs);
  } else if (theirs) {
    clb_pool_disown(owner->queue, buffer);
    owner->lender = Py_NewRef(theirs);
  }
  return theirs;
}

static PyObject *view_as_pyopencl(clbpy_array *array, PyObject *queue) {
  const clbpy_tensor *tensor = &array->tensor;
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

// The new array joins the loan, so as to get its event.
static PyObject *hand_over(clbpy_loan *loan, clbpy_array *array) {
  PyObject *theirs = view_as_pyopencl(array, loan->queue);
  clbpy_lent *lent = theirs ? clbpy_borrow(loan, theirs, "the array") : NULL;
  if (lent) lent->is_written = true;
  if (!lent) Py_CLEAR(theirs);
  return theirs;
}

// A routine returns what it wrote: an array or a NumPy scalar, or a tuple of them.
static PyObject *translate(clbpy_loan *loan, PyObject *result, PyObject *const *values) {
  if (PyTuple_CheckExact(result)) {
    PyObject *tuple = PyTuple_New(PyTuple_GET_SIZE(result));
    for (Py_ssize_t i = 0; tuple && i < PyTuple_GET_SIZE(result); i++) {
      PyObject *item = translate(loan, PyTuple_GET_ITEM(result, i), values);
      PyTuple_SET_ITEM(tuple, i, item);
      if (!item) Py_CLEAR(tuple);
    }
    return tuple;
  }
  for (clbpy_lent *lent = loan->arrays; lent < loan->arrays + loan->count; lent++) {
    if (lent->stand_in != result) continue;
    lent->is_written = true;
    return Py_NewRef(lent->array);
  }
  bool is_new = clbpy_is_array(result);
  for (int i = 0; i < CLBPY_MAX_OPERANDS; i++) is_new = is_new && result != values[i];
  return is_new ? hand_over(loan, (clbpy_array *)result) : Py_NewRef(result);
}

static int count_operands(const clbpy_signature *signature) {
  return (int)clb_max(CLBPY_MAX_OPERANDS, signature->required);
}

// That of the last operand that has one, which is the output if that is given.
static PyObject *queue_of(PyObject *const *values, int count) {
  for (int i = count - 1; i >= 0; i--) {
    if (!values[i] || !clbpy_is_pyopencl_array(values[i])) continue;
    PyObject *queue = PyObject_GetAttrString(values[i], "queue");
    if (queue != Py_None) return queue;
    Py_DECREF(queue);
  }
  return PyErr_Format(PyExc_ValueError,
                      "no operand is a pyopencl array with a queue; give one with with_queue()");
}

static bool check_companion(const clbpy_loan *loan, PyObject *operand, const char *name) {
  if (!clbpy_is_array(operand) || ((clbpy_array *)operand)->queue == loan->core->queue) {
    return true;
  }
  return clbpy_fail(PyExc_ValueError,
                    "%s is an Array on clblast's queue, but the pyopencl arrays are on another; "
                    "make them on the queue of %s.to_pyopencl(), or copy them with asarray()",
                    name, name);
}

static PyObject *call_with_stand_ins(clbpy_loan *loan, clbpy_routine *routine,
                                     clbpy_arguments arguments, PyObject *const *values,
                                     clb_call *core) {
  const clbpy_signature *signature = &routine->signature;
  PyObject *swapped[CLBPY_MAX_ARGUMENTS];
  for (Py_ssize_t i = 0; i < count_of(arguments); i++) swapped[i] = arguments.values[i];
  for (int place = 0; place < CLBPY_MAX_ARGUMENTS; place++) {
    PyObject *value = values[place];
    const char *name = signature->names[place];
    if (!value) continue;
    if (place < count_operands(signature) && !check_companion(loan, value, name)) return NULL;
    if (!clbpy_is_pyopencl_array(value)) continue;
    PyObject *stand_in = stand_in_for(loan, value, name);
    if (!stand_in) return NULL;
    for (Py_ssize_t i = 0; i < count_of(arguments); i++) {
      if (swapped[i] == value) swapped[i] = stand_in;
    }
  }
  arguments.values = swapped;
  PyObject *ours = clbpy_call_routine(routine, arguments, core);
  PyObject *result = ours ? translate(loan, ours, values) : NULL;
  Py_XDECREF(ours);
  return result;
}

// Passes the result on, unless the loan cannot be closed.
static PyObject *conclude(clbpy_loan *loan, PyObject *result) {
  PyObject *event = clbpy_close_loan(loan, result != NULL);
  if (!event) Py_CLEAR(result);
  Py_XDECREF(event);
  return result;
}

PyObject *clbpy_call_on_pyopencl(clbpy_routine *routine, clbpy_arguments arguments,
                                 clb_call *core) {
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  if (!clbpy_parse(&routine->signature, arguments, values)) return NULL;
  PyObject *queue = queue_of(values, count_operands(&routine->signature));
  PyObject *result = NULL;
  clbpy_loan loan;
  if (queue && clbpy_open_loan(&loan, queue, core)) {
    result = conclude(&loan, call_with_stand_ins(&loan, routine, arguments, values, core));
  }
  Py_XDECREF(queue);
  return result;
}

// Borrows an array for as long as `copy` takes.
static PyObject *copy_lent(PyObject *array, const char *name, const clb_dtype *dtype,
                           PyObject *(*copy)(clbpy_array *lent, const clb_dtype *dtype)) {
  PyObject *queue = queue_of(&array, 1);
  PyObject *result = NULL;
  clb_call core = {0};
  clbpy_loan loan;
  if (queue && clbpy_open_loan(&loan, queue, &core)) {
    PyObject *ours = stand_in_for(&loan, array, name);
    result = conclude(&loan, ours ? copy((clbpy_array *)ours, dtype) : NULL);
  }
  Py_XDECREF(queue);
  return result;
}

static PyObject *copy_to_host(clbpy_array *lent, const clb_dtype *Py_UNUSED(dtype)) {
  return clbpy_array_to_numpy(lent);
}

static PyObject *copy_on_device(clbpy_array *lent, const clb_dtype *dtype) {
  return (PyObject *)clbpy_array_copy(lent, dtype ? *dtype : lent->tensor.dtype, CLBPY_SAME_ORDER);
}

PyObject *clbpy_pyopencl_to_numpy(PyObject *array, const char *name) {
  return copy_lent(array, name, NULL, copy_to_host);
}

clbpy_array *clbpy_array_from_pyopencl(PyObject *array, const clb_dtype *dtype, const char *name) {
  return (clbpy_array *)copy_lent(array, name, dtype, copy_on_device);
}

// What is wrong with an array shows later, when it is borrowed.
clb_queue *clbpy_own_queue_of(PyObject *object) {
  if (!clbpy_is_pyopencl_array(object)) return NULL;
  PyObject *theirs = queue_of(&object, 1);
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
  clbpy_loan loan;
  // The loan's event stands for our queued work, should the array go on to another queue.
  if (queue && clbpy_open_loan(&loan, queue, &core)) {
    result = conclude(&loan, hand_over(&loan, self));
  }
  Py_XDECREF(queue);
  return result;
}
