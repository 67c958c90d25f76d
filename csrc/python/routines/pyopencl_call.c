// A routine's call on pyopencl's arrays. For its length, an Array on their queue stands in for
// each. None outlives the call, so every Array that a program holds is on a device's own queue.
#include "python/array/pyopencl.h"
#include "python/routines/call.h"

static Py_ssize_t count_of(clbpy_arguments arguments) {
  return arguments.positional + (arguments.keywords ? PyTuple_Size(arguments.keywords) : 0);
}

bool clbpy_has_pyopencl_argument(clbpy_arguments arguments) {
  for (Py_ssize_t i = count_of(arguments) - 1; i >= 0; i--) {
    if (clbpy_is_pyopencl_array(arguments.values[i])) return true;
  }
  return false;
}

// A routine returns what it wrote: an array or a NumPy scalar, or a tuple of them.
static PyObject *translate(clbpy_interop *interop, PyObject *result, PyObject *const *values) {
  if (PyTuple_CheckExact(result)) {
    PyObject *tuple = PyTuple_New(PyTuple_Size(result));
    for (Py_ssize_t i = 0; tuple && i < PyTuple_Size(result); i++) {
      PyObject *item = translate(interop, PyTuple_GetItem(result, i), values);
      PyTuple_SetItem(tuple, i, item);
      if (!item) Py_CLEAR(tuple);
    }
    return tuple;
  }
  for (clbpy_borrowed *borrowed = interop->arrays; borrowed < interop->arrays + interop->count;
       borrowed++) {
    if (borrowed->stand_in != result) continue;
    borrowed->is_written = true;
    return Py_NewRef(borrowed->array);
  }
  bool is_new = clbpy_is_array(result);
  for (int i = 0; i < CLBPY_MAX_OPERANDS; i++) is_new = is_new && result != values[i];
  return is_new ? clbpy_hand_over(interop, (clbpy_array *)result) : Py_NewRef(result);
}

static int count_operands(const clbpy_signature *signature) {
  return (int)clb_max(CLBPY_MAX_OPERANDS, signature->required);
}

static bool check_companion(const clbpy_interop *interop, PyObject *operand, const char *name) {
  if (!clbpy_is_array(operand) || ((clbpy_array *)operand)->queue == interop->core->queue) {
    return true;
  }
  return clbpy_fail(PyExc_ValueError,
                    "%s is an Array on clblast's queue, but the pyopencl arrays are on another; "
                    "make them on the queue of %s.to_pyopencl(), or copy them with asarray()",
                    name, name);
}

static PyObject *call_with_stand_ins(clbpy_interop *interop, clbpy_routine *routine,
                                     clbpy_arguments arguments, PyObject *const *values,
                                     clb_call *core) {
  const clbpy_signature *signature = &routine->signature;
  PyObject *swapped[CLBPY_MAX_ARGUMENTS];
  const Py_ssize_t count = count_of(arguments);
  for (Py_ssize_t i = 0; i < count; i++) swapped[i] = arguments.values[i];
  for (int place = 0; place < CLBPY_MAX_ARGUMENTS; place++) {
    PyObject *value = values[place];
    const char *name = signature->names[place];
    if (!value) continue;
    const bool is_term = place >= CLBPY_SCALE_A && place <= CLBPY_BIAS;
    if ((place < count_operands(signature) || is_term) && !check_companion(interop, value, name))
      return NULL;
    if (!clbpy_is_pyopencl_array(value)) continue;
    PyObject *stand_in = clbpy_stand_in_for(interop, value, name);
    if (!stand_in) return NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
      if (swapped[i] == value) swapped[i] = stand_in;
    }
  }
  arguments.values = swapped;
  PyObject *ours = clbpy_call_routine(routine, arguments, core);
  PyObject *result = ours ? translate(interop, ours, values) : NULL;
  Py_XDECREF(ours);
  return result;
}

// An epilogue's terms give the queue only if no operand does.
static PyObject *queue_of(const clbpy_signature *signature, PyObject *const *values) {
  PyObject *arrays[CLB_TERM_COUNT + CLBPY_MAX_ARGUMENTS];
  const int count = count_operands(signature);
  for (int i = 0; i < CLB_TERM_COUNT; i++) arrays[i] = values[CLBPY_SCALE_A + i];
  for (int i = 0; i < count; i++) arrays[CLB_TERM_COUNT + i] = values[i];
  return clbpy_pyopencl_queue_of(arrays, CLB_TERM_COUNT + count);
}

PyObject *clbpy_call_on_pyopencl(clbpy_routine *routine, clbpy_arguments arguments,
                                 clb_call *core) {
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  if (!clbpy_parse(&routine->signature, arguments, values)) return NULL;
  PyObject *queue = queue_of(&routine->signature, values);
  PyObject *result = NULL;
  clbpy_interop interop;
  if (queue && clbpy_open_interop(&interop, queue, core)) {
    result =
        clbpy_conclude(&interop, call_with_stand_ins(&interop, routine, arguments, values, core));
  }
  Py_XDECREF(queue);
  return result;
}
