#include "python/call.h"

static bool read_options(clbpy_call *call, PyObject *const *values) {
  const char *const *names = call->routine->signature.names;
  call->alpha = (clb_scalar){1, 0};
  call->beta = (clb_scalar){names[CLBPY_BETA] ? 0 : 1, 0};
  return clbpy_read_scalar(values[CLBPY_ALPHA], "alpha", &call->alpha) &&
         clbpy_read_scalar(values[CLBPY_BETA], "beta", &call->beta) &&
         (!names[CLBPY_MATH] || clbpy_read_math(values[CLBPY_MATH], &call->math));
}

static bool apply_trans(clbpy_operand *operand, PyObject *value, const char *name) {
  clbpy_trans trans = CLBPY_PLAIN;
  if (!clbpy_read_trans(value, name, &trans)) return false;
  clbpy_tensor *tensor = &operand->tensor;
  const int ndim = tensor->shape.ndim;
  if (trans == CLBPY_PLAIN || ndim < 2) return true;  // the routine refuses what is no matrix
  clbpy_tensor_swap_axes(tensor, ndim - 2, ndim - 1);
  if (trans == CLBPY_ADJOINT && clb_dtype_is_complex(tensor->dtype)) {
    tensor->conjugate = !tensor->conjugate;
  }
  operand->is_transposed = true;
  return true;
}

static bool prepare(clbpy_call *call, PyObject *const *values) {
  const char *const *names = call->routine->signature.names;
  return read_options(call, values) && clbpy_read_operands(call, values, values[CLBPY_DEVICE]) &&
         clbpy_choose_dtypes(call) && clbpy_plan_operands(call) &&
         apply_trans(&call->operands[0], values[CLBPY_TRANS], names[CLBPY_TRANS]) &&
         apply_trans(&call->operands[1], values[CLBPY_TRANS_B], names[CLBPY_TRANS_B]) &&
         call->routine->check(call);
}

static bool is_staged_copy(const clbpy_operand *operand) {
  return (PyObject *)operand->staged != operand->given;
}

// Gives each planned array its buffer, and uploads the host data that will be read.
static bool stage(clbpy_call *call) {
  for (int i = 0; i < call->count; i++) {
    clbpy_operand *operand = &call->operands[i];
    if (!is_staged_copy(operand)) continue;
    if (!clbpy_array_allocate(operand->staged)) return false;
    operand->tensor.buffer = operand->staged->tensor.buffer;
    const bool is_read = !clb_scalar_is(i == call->count - 1 ? call->beta : call->alpha, 0);
    if (operand->host && is_read && !clbpy_upload(operand->host, operand->staged)) return false;
  }
  return true;
}

static clb_status visit(clb_request *request, const clb_view *views, const void *context) {
  const clbpy_call *call = context;
  return call->routine->run(request, views, call);
}

// Runs without the GIL.
static clb_status run(clbpy_call *call) {
  clbpy_walk walk = {call->routine->grain, call->count, .visit = visit, .context = call};
  for (int i = 0; i < call->count; i++) {
    clbpy_operand *operand = &call->operands[i];
    walk.tensors[i] = &operand->tensor;
    if (!operand->given || operand->host || !is_staged_copy(operand)) continue;
    const clbpy_array *narrow = (clbpy_array *)operand->given;
    CLB_TRY(clbpy_tensor_copy(call->request, narrow->tensor, operand->staged->tensor));
  }
  call->request->served = (clb_choice){0};
  return clbpy_walk_run(call->request, &walk);
}

static PyObject *deliver(const clbpy_call *call) {
  const clbpy_operand *output = &call->operands[call->count - 1];
  if (output->host && !clbpy_download(output->staged, output->host)) return NULL;
  if (output->given) return Py_NewRef(output->given);
  for (int i = 0; i < call->count - 1; i++) {
    if (!call->operands[i].host) return Py_NewRef(output->staged);
  }
  return clbpy_array_to_numpy(output->staged);
}

PyObject *clbpy_call_routine(clbpy_routine *routine, clbpy_arguments arguments,
                             clb_request *request) {
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  if (!clbpy_parse(&routine->signature, arguments, values)) return NULL;
  clbpy_call call = {routine, request, .count = routine->signature.positional};
  const bool is_plan = request->call.stream.mode == CLB_PLAN;
  PyObject *result = NULL;
  if (prepare(&call, values) && (is_plan || stage(&call)) && CLBPY_CORE(run(&call))) {
    result = is_plan ? Py_NewRef(Py_None) : deliver(&call);
  }
  for (int i = 0; i < call.count; i++) {
    Py_XDECREF(call.operands[i].host);
    Py_XDECREF(call.operands[i].staged);
  }
  return result;
}
