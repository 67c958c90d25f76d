#include "python/array/profile.h"
#include "python/routines/elementwise.h"

#include "ops/map/map.h"
#include "runtime/memory/pool.h"

enum { MAX_INPUTS = 3, MAX_CONSTANTS = 2 };

typedef struct {
  clb_function function;
  const clb_function_row *row;
  clb_queue *queue;
  clb_dtype result_dtype;
  clb_dtype dtype;           // of the work
  const clb_extents *shape;  // of the result
  // A number on the host may be a constant, which has no `staged`: it travels with the launch.
  clbpy_operand *inputs;
  int constant_count;
  clb_scalar constants[MAX_CONSTANTS];
} operation;

// Inputs of different shapes need `room` for the result's.
static bool find_shape(operation *work, clb_extents *room) {
  work->shape = &work->inputs[0].tensor.shape;
  for (int i = 1; i < work->row->arity; i++) {
    const clb_extents *so_far = work->shape;
    const clb_extents *next = &work->inputs[i].tensor.shape;
    if (next->ndim == 0 || clb_extents_equal(so_far, next)) continue;
    clb_extents both = *so_far;
    if (!clbpy_shape_broadcast(&both, next, 0)) {
      return clbpy_fail(PyExc_ValueError, "%s: shapes %s and %s do not broadcast", work->row->name,
                        CLBPY_SHAPE(so_far), CLBPY_SHAPE(next));
    }
    *room = both;
    work->shape = room;
  }
  return true;
}

static bool choose_dtypes(operation *work) {
  const clb_function_row *row = work->row;
  if (!clbpy_computed_dtype(row, work->inputs, work->queue->device, &work->dtype)) return false;
  work->result_dtype = row->traits & CLB_PREDICATE     ? CLB_BOOL
                       : row->traits & CLB_REAL_RESULT ? clb_dtype_real(work->dtype)
                                                       : work->dtype;
  return clb_expression_for(&row->z, work->dtype) ||
         clbpy_check(clb_check_expression(work->queue->device, row->name, &row->z, work->dtype));
}

// As in NumPy, a target may be narrower than the result, and the inputs may be repeated to fill it.
static bool check_target(operation *work, const clbpy_array *target) {
  const clb_tensor *tensor = &target->tensor;
  if (target->queue != work->queue) {
    return clbpy_fail(PyExc_ValueError, "the target is on another device than the operands");
  }
  if (!clb_extents_equal(&tensor->shape, work->shape) &&
      !clbpy_tensor_broadcast(&(clb_tensor){.shape = *work->shape}, &tensor->shape, 0)) {
    return clbpy_fail(PyExc_ValueError, "the target has shape %s, but the result has shape %s",
                      CLBPY_SHAPE(&tensor->shape), CLBPY_SHAPE(work->shape));
  }
  work->shape = &tensor->shape;
  if (!clbpy_casts_in_kind(work->result_dtype, tensor->dtype)) {
    return clbpy_fail(PyExc_TypeError, "the target has dtype %s, which cannot hold a result of %s",
                      clb_dtype_name(tensor->dtype), clb_dtype_name(work->result_dtype));
  }
  return clbpy_require_writable(target, "the target") && clbpy_require_intact(target);
}

static bool is_number(const clbpy_operand *input) {
  return input->host && PyArray_NDIM(input->host) == 0;
}

// Python's own numbers are read far faster than their arrays.
static bool read_number(const clbpy_operand *input, clb_scalar *value) {
  const bool is_plain = PyFloat_CheckExact(input->given) || PyLong_CheckExact(input->given);
  return clbpy_read_scalar(is_plain ? input->given : (PyObject *)input->host, input->name, value);
}

// A number that underflows is lost in a sum anyway.
static bool is_in_range(const operation *work, const clbpy_operand *input, bool *is_so) {
  if (!is_number(input)) return clbpy_operand_is_in_range(input, work->dtype, is_so);
  const bool is_sum = work->function == CLB_MAP_ADD || work->function == CLB_MAP_SUBTRACT;
  clb_scalar value = {0};
  if (!read_number(input, &value)) return false;
  *is_so =
      (is_sum && clb_scalar_magnitude(value) < 1) || clbpy_scalar_is_in_range(value, work->dtype);
  return true;
}

static bool widen_for(operation *work, const clbpy_operand *input) {
  bool fits = true;
  if (!is_in_range(work, input, &fits)) return false;
  if (fits) return true;
  const clb_dtype wider =
      clb_dtype_promote(work->dtype, clb_dtype_is_16_bit(work->dtype) ? CLB_FLOAT32 : CLB_FLOAT64);
  if (!clb_device_supports(work->queue->device, wider))
    return clbpy_refuse_range(input->name, work->dtype);
  work->dtype = wider;
  return widen_for(work, input);
}

static bool check_integers(const operation *work, const clbpy_operand *input) {
  if (PyLong_CheckExact(input->given) && !(work->row->traits & CLB_PREDICATE) &&
      !clbpy_holds_integer(work->dtype, input->given)) {
    return clbpy_fail(PyExc_OverflowError, "%s: %R is out of range for %s", work->row->name,
                      input->given, clb_dtype_name(work->dtype));
  }
  if (work->function != CLB_MAP_POWER || input == work->inputs) return true;
  PyObject *none = clbpy_call_python("clblast._ranges", "require_exponents", "(O)", input->host);
  Py_XDECREF(none);
  return none != NULL;
}

// Host data takes the precision of the others, and these see that its values survive.
static bool check_values(operation *work, const clbpy_operand *input) {
  if (!input->host) return true;
  if (clb_dtype_is_integer(work->dtype)) return check_integers(work, input);
  if (work->row->traits & CLB_ARITHMETIC) return widen_for(work, input);
  return is_number(input) || clbpy_check_range(input, work->dtype);
}

// A launch carries a double, and the kernel takes it in 32 bits or more. Where that would not be
// the value that NumPy uses, the number is uploaded.
static bool can_travel(const operation *work, clb_scalar value) {
  if (clb_dtype_is_integer(work->dtype)) {
    return fabs(value.re) < 0x1p53 && (value.re >= 0 || !clb_dtype_is_unsigned(work->dtype));
  }
  return !clb_dtype_is_16_bit(work->dtype) || work->row->traits & CLB_ARITHMETIC ||
         (2 * value.re == rint(2 * value.re) && fabs(value.re) <= 128);
}

static bool stage(operation *work, clbpy_operand *input) {
  if (is_number(input) && work->constant_count < MAX_CONSTANTS) {
    clb_scalar *value = &work->constants[work->constant_count];
    if (!read_number(input, value)) return false;
    if (can_travel(work, *value)) return ++work->constant_count;
  }
  if (input->host) {
    clb_dtype dtype = work->dtype;
    if (clb_dtype_is_integer(dtype)) (void)clbpy_dtype_of(PyArray_DESCR(input->host), &dtype);
    input->staged = clbpy_array_from_numpy(work->queue, input->host, dtype);
    if (!input->staged) return false;
    clbpy_tensor_set(&input->tensor, &input->staged->tensor);
  } else {
    input->staged = (clbpy_array *)Py_NewRef(input->given);
  }
  return true;
}

// As in NumPy, it takes the order of an input that has its shape.
static clbpy_array *plan_result(const operation *work) {
  for (int i = 0; i < work->row->arity; i++) {
    const clbpy_array *input = work->inputs[i].staged;
    if (!input || !clb_extents_equal(&input->tensor.shape, work->shape)) continue;
    return clbpy_array_plan(work->queue, &input->tensor, work->result_dtype, CLBPY_SAME_ORDER);
  }
  const clb_tensor like = {.shape = *work->shape};
  return clbpy_array_plan(work->queue, &like, work->result_dtype, CLBPY_C_ORDER);
}

// Runs without the GIL. A new result gets its buffer here, so that the GIL is dropped only once.
static clb_status run(operation *work, clbpy_array *result, const clbpy_array *target) {
  clb_tensor *z = &result->tensor;
  if (result != target) CLB_TRY(clb_pool_take(work->queue, clb_tensor_bytes(z), &z->buffer));
  clb_mapping mapping = {work->function, work->dtype, .operands[CLB_Z] = z,
                         .alpha = work->constants[0], .beta = work->constants[1]};
  // A real factor scales the parts of a complex number alone only from the right.
  const bool swaps =
      work->function == CLB_MAP_MULTIPLY && !work->inputs[0].staged && work->inputs[1].staged;
  for (int i = 0; i < work->row->arity; i++) {
    clbpy_operand *input = &work->inputs[i];
    if (!input->staged) continue;
    clbpy_tensor_broadcast(&input->tensor, &z->shape, 0);
    mapping.operands[i ^ swaps] = &input->tensor;
  }
  clb_call core = {.queue = work->queue};
  CLB_TRY(clb_map_or_replay(&core, &mapping));
  if (!target || target == result) return CLB_OK;
  return clbpy_tensor_copy(&core, result->tensor, target->tensor);
}

static bool prepare(operation *work, const clbpy_array *target, clb_extents *room) {
  const int count = work->row->arity;
  bool ok = clbpy_read_inputs(work->inputs, count, NULL, &work->queue) && find_shape(work, room) &&
            choose_dtypes(work) && (!target || check_target(work, target));
  for (int i = 0; ok && i < count; i++) ok = check_values(work, &work->inputs[i]);
  for (int i = 0; ok && i < count; i++) ok = stage(work, &work->inputs[i]);
  return ok;
}

static clbpy_array *compute(operation *work, clbpy_array *target, clb_extents *room) {
  const int losses_before = clb_loss_count();
  if (!prepare(work, target, room)) return NULL;
  const bool is_direct = target && target->tensor.dtype == work->result_dtype;
  clbpy_array *result =
      is_direct ? (clbpy_array *)Py_NewRef((PyObject *)target) : plan_result(work);
  if (result && !CLBPY_CORE(run(work, result, target))) Py_CLEAR(result);
  if (!result) return NULL;
  if (target) CLBPY_REPLACE(result, (clbpy_array *)Py_NewRef((PyObject *)target));
  if (!target) clbpy_array_make_result(result);
  clbpy_array_mark_written(result, losses_before);
  return result;
}

PyObject *clbpy_apply(clb_function function, PyObject *const *given, clbpy_array *target) {
  static const char *const names[][MAX_INPUTS] = {
      {"the operand"},
      {"the left operand", "the right operand"},
      {"the first operand", "the second operand", "the third operand"}};
  const clb_function_row *row = &clb_functions[function];
  clbpy_operand inputs[MAX_INPUTS];
  inputs[1].staged = NULL;
  for (int i = 0; i < row->arity; i++) {
    clbpy_operand_init(&inputs[i], names[row->arity - 1][i], given[i]);
  }
  operation work = {function, row, target ? target->queue : NULL, .inputs = inputs};
  clbpy_record record;
  clbpy_begin_record(&record);
  clb_extents shape;
  clbpy_array *result = compute(&work, target, &shape);
  const clbpy_array *const operands[] = {inputs[0].staged, inputs[1].staged, result};
  if (!clbpy_end_record(&record, result != NULL, row->name, operands)) Py_CLEAR(result);
  for (int i = 0; i < row->arity; i++) {
    Py_XDECREF((PyObject *)inputs[i].host);
    Py_XDECREF((PyObject *)inputs[i].staged);
  }
  return (PyObject *)result;
}

// Each row is a function of its inputs and, if it follows them and is not None, a target.
static PyObject *call_row(clb_function function, PyObject *const *arguments, Py_ssize_t count) {
  const clb_function_row *row = &clb_functions[function];
  PyObject *target = count == row->arity + 1 ? arguments[row->arity] : Py_None;
  if (count < row->arity || count > row->arity + 1 ||
      (target != Py_None && !clbpy_is_array(target))) {
    return PyErr_Format(PyExc_TypeError,
                        "%s takes %d operands, and then may take an Array to write", row->name,
                        row->arity);
  }
  return clbpy_apply(function, arguments, target == Py_None ? NULL : (clbpy_array *)target);
}

#define DEFINE(id, ...)                                                                    \
  static PyObject *call_##id(PyObject *module, PyObject *const *given, Py_ssize_t count) { \
    (void)module;                                                                          \
    return call_row(id, given, count);                                                     \
  }
#define LIST(id, name, ...)                        \
  {name, CLBPY_FUNCTION(call_##id), METH_FASTCALL, \
   name                                            \
   "($module, /, *operands)\n--\n\nAs NumPy's or SciPy's ufunc of this name, on the device."},

CLB_ARRAY_FUNCTIONS(DEFINE)

// The rows have a module of their own, which pickle must find among those that are imported.
bool clbpy_add_elementwise(PyObject *module) {
  static PyMethodDef rows[] = {CLB_ARRAY_FUNCTIONS(LIST){0}};
  static PyMethodDef functions[] = {{"_result_type", clbpy_result_type, METH_VARARGS, NULL}, {0}};
  PyObject *home = PyImport_AddModule("clblast._ufuncs");
  return home && PyModule_AddFunctions(home, rows) == 0 &&
         PyModule_AddObjectRef(module, "_UFUNCS", PyModule_GetDict(home)) == 0 &&
         PyModule_AddFunctions(module, functions) == 0;
}
