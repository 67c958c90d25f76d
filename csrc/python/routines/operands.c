// Reading and checking a call's operands. Nothing here moves data.
#include "python/base/device.h"
#include "python/routines/call.h"

static bool check_host_output(const clbpy_operand *output) {
  if (!PyArray_ISWRITEABLE(output->host)) {
    return clbpy_fail(PyExc_ValueError, "%s is read-only", output->name);
  }
  return !clb_tensor_overlaps_itself(&output->tensor, PyArray_ITEMSIZE(output->host)) ||
         clbpy_fail(PyExc_ValueError, "%s cannot be written: its elements overlap", output->name);
}

static bool read_input(clbpy_operand *input, bool meets_floats) {
  if (clbpy_is_array(input->given)) {
    clbpy_tensor_set(&input->tensor, &((clbpy_array *)input->given)->tensor);
    return clbpy_require_intact((clbpy_array *)input->given);
  }
  input->host = clbpy_read_host(input->given, input->name, meets_floats);
  if (input->host) clbpy_describe_host(input->host, &input->tensor);
  return input->host != NULL;
}

static bool read_output(clbpy_operand *output) {
  if (clbpy_is_array(output->given)) {
    return read_input(output, false) &&
           clbpy_require_writable((clbpy_array *)output->given, output->name);
  }
  if (!clbpy_is_host_tensor(output->given)) {
    return clbpy_fail(PyExc_TypeError,
                      "%s is updated in place, so it must be an Array or a NumPy array, not %s",
                      output->name, CLBPY_TYPE_NAME(output->given));
  }
  return read_input(output, false) && check_host_output(output);
}

// The Arrays' own device, which must agree with `device`. The default serves where there is none.
static bool choose_queue(const clbpy_operand *operands, int count, PyObject *device_object,
                         clb_queue **queue) {
  clb_device *device = NULL;
  const char *witness = "device";
  if (clbpy_is_given(device_object) && !clbpy_read_device(device_object, &device)) return false;
  for (int i = 0; i < count; i++) {
    const clbpy_operand *operand = &operands[i];
    if (!operand->given || operand->host) continue;
    *queue = ((clbpy_array *)operand->given)->queue;
    if (device && device != (*queue)->device) {
      return clbpy_fail(PyExc_ValueError,
                        "%s is on the device '%s', but %s names or is on another, '%s'; "
                        "move it with asarray(..., device=)",
                        operand->name, (*queue)->device->name, witness, device->name);
    }
    device = (*queue)->device;
    witness = operand->name;
  }
  if (*queue) return true;
  return (device || clbpy_read_device(NULL, &device)) && clbpy_open_queue(device, queue);
}

bool clbpy_read_operands(clbpy_call *call) {
  const clbpy_signature *signature = &call->routine->signature;
  const int last = call->count - 1;
  call->is_in_place = clbpy_has_trait(call, CLBPY_IN_PLACE) && !clbpy_is_given(call->values[last]);
  for (int i = 0; i < call->count; i++) {
    clbpy_operand *operand = &call->operands[i];
    const int place = call->is_in_place && i == last ? last - 1 : i;
    operand->name = signature->names[place];
    if (place >= signature->required && !clbpy_is_given(call->values[place])) continue;
    operand->given = call->values[place];
    if (!(clbpy_is_written(call, i) ? read_output(operand) : read_input(operand, false)))
      return false;
  }
  for (int i = call->count; i < call->held; i++) {
    if (!read_input(&call->operands[i], false)) return false;
  }
  return choose_queue(call->operands, call->held, call->values[CLBPY_DEVICE], &call->core->queue);
}

static bool is_array_of_floats(PyObject *given) {
  return clbpy_is_array(given) && !clb_dtype_is_integer(((clbpy_array *)given)->tensor.dtype);
}

bool clbpy_read_inputs(clbpy_operand *inputs, int count, PyObject *device, clb_queue **queue) {
  bool has_floats = false;
  for (int i = 0; i < count; i++) has_floats |= is_array_of_floats(inputs[i].given);
  for (int i = 0; i < count; i++) {
    if (!read_input(&inputs[i], has_floats)) return false;
  }
  return choose_queue(inputs, count, device, queue);
}

static bool plan(const clbpy_call *call, clbpy_operand *operand, clb_dtype dtype,
                 clbpy_order order) {
  clb_queue *queue = call->core->queue;
  // Sharing ends with a wait, which a list's few elements are not worth.
  const bool is_shared = operand->host && !clbpy_is_untyped(operand->given) &&
                         clbpy_can_share(queue, operand->host, dtype);
  operand->staged = is_shared ? clbpy_array_plan_over(queue, operand->host, dtype)
                              : clbpy_array_plan(queue, &operand->tensor, dtype, order);
  if (operand->staged) clbpy_tensor_set(&operand->tensor, &operand->staged->tensor);
  return operand->staged != NULL;
}

bool clbpy_plan_operands(clbpy_call *call) {
  for (int i = 0; i < call->held; i++) {
    clbpy_operand *operand = &call->operands[i];
    const clb_dtype dtype = operand->dtype;
    if (!operand->given) continue;
    if (call->is_in_place && i == call->count - 1) {
      operand->staged = (clbpy_array *)Py_NewRef((PyObject *)operand[-1].staged);
      operand->tensor = operand[-1].tensor;
    } else if (!operand->host && operand->tensor.dtype == dtype) {
      operand->staged = (clbpy_array *)Py_NewRef(operand->given);
    } else if (!plan(call, operand, dtype, CLBPY_SAME_ORDER)) {
      return false;
    }
  }
  return true;
}

bool clbpy_expect_output(clbpy_call *call, const clb_extents *shape) {
  return clbpy_expect_output_in(call, shape, CLBPY_C_ORDER);
}

bool clbpy_expect_output_in(clbpy_call *call, const clb_extents *shape, clbpy_order order) {
  clbpy_operand *output = &call->operands[call->count - 1];
  if (output->given) {
    return clb_extents_equal(&output->tensor.shape, shape) ||
           clbpy_fail(PyExc_ValueError, "%s has shape %s, but must have shape %s", output->name,
                      CLBPY_SHAPE(&output->tensor.shape), CLBPY_SHAPE(shape));
  }
  if (!clb_scalar_is(call->beta, 0)) {
    return clbpy_fail(PyExc_ValueError, "beta is not zero, but there is no %s for it to scale",
                      output->name);
  }
  output->tensor.shape = *shape;
  return plan(call, output, call->output_dtype, order);
}

bool clbpy_expect_axes(const clbpy_operand *operand, int least, int most, const char *kind) {
  const int ndim = operand->staged->tensor.shape.ndim;
  return (least <= ndim && ndim <= most) || clbpy_refuse_shape(operand, kind);
}

bool clbpy_expect_vector(const clbpy_operand *operand) {
  return clbpy_expect_axes(operand, 1, 1, "a vector");
}

bool clbpy_expect_vectors(const clbpy_operand *operand) {
  return clbpy_expect_axes(operand, 1, CLB_MAX_AXES, "a vector or a batch of them");
}

bool clbpy_expect_matrix(const clbpy_operand *operand) {
  return clbpy_expect_axes(operand, 2, 2, "a matrix");
}

bool clbpy_expect_matrices(const clbpy_operand *operand) {
  return clbpy_expect_axes(operand, 2, CLB_MAX_AXES, "a matrix or a batch of them");
}

bool clbpy_expect_same_shape(const clbpy_operand *a, const clbpy_operand *b) {
  return clb_extents_equal(&a->tensor.shape, &b->tensor.shape) ||
         clbpy_refuse_pair(a, b, "the shapes must be equal");
}

bool clbpy_refuse_shape(const clbpy_operand *operand, const char *kind) {
  return clbpy_fail(PyExc_ValueError, "%s has shape %s, but must be %s", operand->name,
                    CLBPY_SHAPE(&operand->staged->tensor.shape), kind);
}

bool clbpy_refuse_pair(const clbpy_operand *a, const clbpy_operand *b, const char *complaint) {
  return clbpy_fail(PyExc_ValueError, "%s has shape %s%s and %s has shape %s%s: %s", a->name,
                    CLBPY_SHAPE(&a->staged->tensor.shape), a->is_transposed ? ", transposed," : "",
                    b->name, CLBPY_SHAPE(&b->staged->tensor.shape),
                    b->is_transposed ? ", transposed" : "", complaint);
}

void clbpy_make_column(clbpy_operand *vector) {
  clbpy_tensor_insert_axis(&vector->tensor, vector->tensor.shape.ndim);
}
