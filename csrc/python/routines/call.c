#include "python/array/profile.h"
#include "python/routines/call.h"

#include "dispatch/replay.h"
#include "runtime/memory/transfer.h"

static bool read_options(clbpy_call *call) {
  const char *const *names = call->routine->signature.names;
  PyObject *const *values = call->values;
  const bool overwrites =
      clbpy_has_trait(call, CLBPY_OVERWRITES | CLBPY_IN_PLACE | CLBPY_SCALAR_RESULT);
  call->alpha = (clb_scalar){1, 0};
  call->beta = (clb_scalar){names[CLBPY_BETA] || overwrites ? 0 : 1, 0};
  return clbpy_read_scalar(values[CLBPY_ALPHA], "alpha", &call->alpha) &&
         clbpy_read_scalar(values[CLBPY_BETA], "beta", &call->beta) &&
         (!names[CLBPY_MATH] || clbpy_read_math(values[CLBPY_MATH], &call->math)) &&
         clbpy_read_trans(values[CLBPY_TRANS], names[CLBPY_TRANS], &call->trans) &&
         clbpy_read_side(values[CLBPY_SIDE], &call->is_right) &&
         clbpy_read_flag(values[CLBPY_LOWER], "lower", &call->lower) &&
         clbpy_read_flag(values[CLBPY_UNIT_DIAGONAL], "unit_diagonal", &call->unit_diagonal) &&
         (!names[CLBPY_BIAS] || clbpy_read_epilogue(call));
}

void clbpy_apply_trans(clbpy_operand *operand, clbpy_trans trans) {
  clb_tensor *tensor = &operand->tensor;
  const int ndim = tensor->shape.ndim;
  if (trans == CLBPY_PLAIN || ndim < 2) return;  // the routine refuses what is no matrix
  clbpy_tensor_swap_axes(tensor, ndim - 2, ndim - 1);
  if (trans == CLBPY_ADJOINT && clb_dtype_is_complex(tensor->dtype)) {
    tensor->conjugate = !tensor->conjugate;
  }
  operand->is_transposed = true;
}

// Products and sums run along the first operand's last axis.
static int64_t usual_terms(const clbpy_call *call) {
  const clbpy_grain grain = call->routine->grain;
  const bool is_elementwise = grain == CLBPY_ELEMENTS || grain == CLBPY_BLOCKS;
  if (is_elementwise || clbpy_has_trait(call, CLBPY_INDEX_RESULT)) return 1;
  return clbpy_from_end(&call->operands[0].tensor.shape, 1);
}

static bool prepare(clbpy_call *call) {
  const char *trans_b_name = call->routine->signature.names[CLBPY_TRANS_B];
  clbpy_trans trans_b = CLBPY_PLAIN;
  if (!read_options(call) ||
      !clbpy_read_trans(call->values[CLBPY_TRANS_B], trans_b_name, &trans_b) ||
      !clbpy_read_operands(call) || !clbpy_choose_dtypes(call) || !clbpy_plan_operands(call)) {
    return false;
  }
  if (!clbpy_has_trait(call, CLBPY_OWN_TRANS)) clbpy_apply_trans(&call->operands[0], call->trans);
  clbpy_apply_trans(&call->operands[1], trans_b);
  call->terms = usual_terms(call);
  return call->routine->check(call) && clbpy_check_values(call);
}

static bool is_staged_copy(const clbpy_operand *operand) {
  return (PyObject *)operand->staged != operand->given;
}

// What a routine leaves alone in an output has to make the trip too.
static bool needs_contents(const clbpy_call *call, int operand) {
  if (operand >= call->count) return true;
  if (operand < call->count - 1) return !clb_scalar_is(call->alpha, 0);
  return !clb_scalar_is(call->beta, 0) || clbpy_has_trait(call, CLBPY_WRITES_PART);
}

static bool fill(const clbpy_operand *operand) {
  clbpy_array *staged = operand->staged;
  if (operand->host) return clbpy_upload(operand->host, staged);
  const size_t bytes = clb_tensor_bytes(&staged->tensor);
  return operand->given || bytes == 0 ||
         CLBPY_CORE(clb_zero(staged->queue, staged->tensor.buffer, bytes));
}

bool clbpy_has_array_input(const clbpy_call *call) {
  for (int i = 0; i < call->held; i++) {
    if (i != call->count - 1 && !call->operands[i].host) return true;
  }
  return false;
}

// An output that will go to NumPy is best made there.
static bool allocate(const clbpy_call *call, const clbpy_operand *operand) {
  const bool is_for_numpy = !operand->given && !clbpy_has_array_input(call);
  return (!is_for_numpy || clbpy_array_prefer_host(operand->staged)) &&
         clbpy_array_allocate(operand->staged);
}

// All at once, since those that overlap get one buffer.
static bool share(const clbpy_call *call, int first) {
  clb_host_operand shared[CLBPY_MAX_TENSORS];
  int count = 0;
  for (int i = first; i < call->held - call->is_in_place; i++) {
    const clbpy_operand *operand = &call->operands[i];
    if (operand->host && operand->staged->shared)
      shared[count++] = clbpy_array_to_share(operand->staged);
  }
  return count == 0 || CLBPY_CORE(clb_share_host_memory(call->core->queue, shared, count));
}

bool clbpy_stage(clbpy_call *call, int first) {
  if (!share(call, first)) return false;
  for (int i = first; i < call->held; i++) {
    clbpy_operand *operand = &call->operands[i];
    if (!is_staged_copy(operand)) continue;
    const clb_tensor *staged = &operand->staged->tensor;
    const bool is_ready = staged->buffer.handle != NULL;  // if it is shared, or is an input too
    if (!is_ready && !allocate(call, operand)) return false;
    if (!is_ready && needs_contents(call, i) && !fill(operand)) return false;
    operand->tensor.buffer = staged->buffer;
    operand->tensor.offset = staged->offset;
    if (operand->staged->shared) call->core->is_paced = true;
  }
  return true;
}

static clb_status visit(clb_call *core, const clb_view *views, const void *context) {
  const clbpy_call *call = context;
  return call->routine->run(core, views, call);
}

clb_status clbpy_convert(const clbpy_call *call, int first) {
  for (const clbpy_operand *each = call->operands + first; each < call->operands + call->held;
       each++) {
    if (!each->given || each->host || !is_staged_copy(each)) continue;
    CLB_TRY(
        clbpy_tensor_copy(call->core, ((clbpy_array *)each->given)->tensor, each->staged->tensor));
  }
  return CLB_OK;
}

static clb_status walk_operands(clb_call *core, const void *context) {
  const clbpy_call *call = context;
  clbpy_walk walk = {call->routine->grain, call->held, call->count - 1, .visit = visit,
                     .context = call};
  for (int i = 0; i < call->held; i++) walk.tensors[i] = &call->operands[i].tensor;
  core->served = (clb_choice){0};
  return clbpy_walk_run(core, &walk);
}

// Runs without the GIL.
static clb_status run(const clbpy_call *call) {
  CLB_TRY(clbpy_convert(call, 0));
  clb_request request;
  clb_request_init(&request, walk_operands, call, (const void *)&call->routine,
                   sizeof *call - offsetof(clbpy_call, routine));
  for (int i = 0; i < call->held; i++) clb_request_add_tensor(&request, &call->operands[i].tensor);
  if (call->factor) clb_request_add_tensor(&request, call->factor);
  return clb_run_or_replay(call->core, &request);
}

static PyObject *deliver_new(const clbpy_call *call, clbpy_array *output) {
  if (clbpy_has_trait(call, CLBPY_SCALAR_RESULT)) {
    return PyArray_Return((PyArrayObject *)clbpy_array_into_numpy(output));
  }
  return clbpy_has_array_input(call) ? Py_NewRef((PyObject *)output)
                                     : clbpy_array_into_numpy(output);
}

static PyObject *deliver(const clbpy_call *call) {
  for (int i = 0; i < call->count; i++) {
    const clbpy_operand *operand = &call->operands[i];
    if (!operand->host || !clbpy_is_written(call, i)) continue;
    if (!clbpy_download(operand->staged, operand->host)) return NULL;
  }
  const clbpy_operand *output = &call->operands[call->count - 1];
  if (clbpy_has_trait(call, CLBPY_UPDATES_PAIR)) {
    return PyTuple_Pack(2, call->operands[0].given, call->operands[1].given);
  }
  return output->given ? Py_NewRef(output->given) : deliver_new(call, output->staged);
}

static void mark_outputs(const clbpy_call *call) {
  for (int i = 0; i < call->count; i++) {
    if (clbpy_is_written(call, i))
      clbpy_array_mark_written(call->operands[i].staged, call->losses_before);
  }
}

static bool end_record(clbpy_record *record, bool ok, const clbpy_call *call) {
  if (!record->is_open) return ok;
  const clbpy_array *operands[CLBPY_MAX_OPERANDS] = {0};
  for (int i = 0; i < call->count; i++) operands[i] = call->operands[i].staged;
  const clb_family *family = call->core->served.family;
  record->kernel = family ? family->name : NULL;
  record->depth = clbpy_from_end(&call->operands[0].tensor.shape, 1);
  return clbpy_end_record(record, ok, call->routine->signature.function, operands);
}

static PyObject *perform(clbpy_call *call) {
  clbpy_record record;
  clbpy_begin_record(&record);
  PyObject *result = NULL;
  if (clbpy_should_stream(call)) {
    result = clbpy_stream(call);
  } else if (clbpy_stage(call, 0) && CLBPY_CORE(run(call))) {
    mark_outputs(call);
    result = deliver(call);
  }
  if (!end_record(&record, result != NULL, call)) Py_CLEAR(result);
  return result;
}

static PyObject *plan(clbpy_call *call) {
  return CLBPY_CORE(run(call)) ? Py_NewRef(Py_None) : NULL;
}

PyObject *clbpy_call_routine(clbpy_routine *routine, clbpy_arguments arguments, clb_call *core) {
  if (clbpy_has_pyopencl_argument(arguments)) {
    return clbpy_call_on_pyopencl(routine, arguments, core);
  }
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  if (!clbpy_parse(&routine->signature, arguments, values)) return NULL;
  if (routine->call_on_numbers) return routine->call_on_numbers(core, &routine->signature, values);
  clbpy_operand operands[CLBPY_MAX_TENSORS];
  for (int i = 0; i < CLBPY_MAX_OPERANDS; i++) clbpy_operand_init(&operands[i], NULL, NULL);
  clbpy_call call = {core, values, clb_loss_count(), operands, .routine = routine};
  while (call.count < CLBPY_MAX_OPERANDS && routine->signature.names[call.count]) call.count++;
  call.held = call.count;
  const bool is_plan = core->mode == CLB_PLAN;
  PyObject *result = prepare(&call) ? (is_plan ? plan : perform)(&call) : NULL;
  for (int i = 0; i < call.held; i++) {
    Py_XDECREF((PyObject *)call.operands[i].host);
    Py_XDECREF((PyObject *)call.operands[i].staged);
  }
  return result;
}
