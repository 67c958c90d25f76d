// rotg and rotmg take and return numbers. Those go into one small Array, which the core updates.
#include "python/array/profile.h"
#include "python/routines/call.h"

#include "routines/blas/blas.h"
#include "runtime/memory/transfer.h"

enum { MAX_NUMBERS = 4, PARAM_SIZE = 5, STATE_SIZE = MAX_NUMBERS + PARAM_SIZE };

typedef struct {
  clb_call *core;
  int count;
  clbpy_operand numbers[MAX_NUMBERS];
  clbpy_array *state;
  const char *name;
  clbpy_record record;
} givens;

static bool is_plan(const givens *call) {
  return call->core->mode == CLB_PLAN;
}

static bool check_number(const clbpy_operand *number) {
  return number->tensor.shape.ndim == 0 ||
         clbpy_fail(PyExc_ValueError, "%s is an array, but must be one number", number->name);
}

static bool prepare(givens *call, const clbpy_signature *signature, PyObject *const *values) {
  clb_queue **queue = &call->core->queue;
  clb_dtype dtype = CLB_FLOAT32;
  call->name = signature->function;
  if (!is_plan(call)) clbpy_begin_record(&call->record);
  for (int i = 0; i < signature->required; i++) {
    call->numbers[call->count++] = (clbpy_operand){.name = signature->names[i], .given = values[i]};
  }
  if (!clbpy_read_inputs(call->numbers, call->count, values[CLBPY_DEVICE], queue) ||
      !clbpy_common_dtype(call->numbers, call->count, (*queue)->device, &dtype)) {
    return false;
  }
  for (int i = 0; i < call->count; i++) {
    if (!check_number(&call->numbers[i]) || !clbpy_check_range(&call->numbers[i], dtype))
      return false;
  }
  call->state =
      clbpy_array_plan(*queue, &(clb_tensor){.shape = {1, {STATE_SIZE}}}, dtype, CLBPY_C_ORDER);
  return call->state != NULL;
}

static bool stage(const givens *call) {
  const clb_tensor *tensor = &call->state->tensor;
  if (is_plan(call)) return true;
  bool ok = clbpy_array_allocate(call->state) &&
            CLBPY_CORE(clb_zero(call->state->queue, tensor->buffer, clb_tensor_bytes(tensor)));
  for (int i = 0; ok && i < call->count; i++) {
    PyObject *index = PyLong_FromLong(i);
    ok = index && clbpy_array_assign(call->state, index, call->numbers[i].given) == 0;
    Py_XDECREF(index);
  }
  return ok;
}

static clb_view part(const givens *call, int first, int count) {
  return clb_view_rows(clbpy_tensor_span(&call->state->tensor), first, count);
}

// Ends a call. If it has run, `pack` makes its result from the state as a NumPy array.
static PyObject *finish(givens *call, bool ok, PyObject *(*pack)(const givens *, PyObject *)) {
  PyObject *host = ok && !is_plan(call) ? clbpy_array_to_numpy(call->state) : NULL;
  PyObject *result = host ? pack(call, host) : NULL;
  if (ok && is_plan(call)) result = Py_NewRef(Py_None);
  const clbpy_array *const operands[3] = {call->state};
  if (!clbpy_end_record(&call->record, result != NULL, call->name, operands)) Py_CLEAR(result);
  Py_XDECREF(host);
  Py_XDECREF((PyObject *)call->state);
  for (int i = 0; i < call->count; i++) Py_XDECREF((PyObject *)call->numbers[i].host);
  return result;
}

static clb_status run_rotg(const givens *call) {
  clb_view c = part(call, 2, 1);
  if (clb_dtype_is_complex(c.dtype)) c.offset *= 2;
  c.dtype = clb_dtype_real(c.dtype);
  return clb_rotg(call->core, part(call, 0, 1), part(call, 1, 1), c, part(call, 3, 1));
}

static PyObject *pack_rotg(const givens *call, PyObject *host) {
  (void)call;
  PyObject *reals = PyObject_GetAttrString(host, "real");
  if (!reals) return NULL;
  PyObject *result =
      Py_BuildValue("(NNNN)", PySequence_GetItem(host, 0), PySequence_GetItem(host, 1),
                    PySequence_GetItem(reals, 2), PySequence_GetItem(host, 3));
  Py_DECREF(reals);
  return result;
}

static PyObject *rotg(clb_call *core, const clbpy_signature *signature, PyObject *const *values) {
  givens call = {.core = core};
  const bool ok = prepare(&call, signature, values) && stage(&call) && CLBPY_CORE(run_rotg(&call));
  return finish(&call, ok, pack_rotg);
}

static clbpy_routine rotg_routine = {
    {"rotg", 2, 2, .names = {"a", "b", [CLBPY_DEVICE] = "device"}},
    .call_on_numbers = rotg,
    .returns = "number number real number",
    .doc =
        "rotg(a, b, *, device=None)\n--\n\n"
        "The rotation with c a + s b = r and c b - conj(s) a = 0. Returns (r, z, c, s).\n\n"
        "As in BLAS, a real r has the sign of the larger input, and z is s if |a| > |b| or b = 0,\n"
        "else 1 / c, or 1 if c = 0. For complex inputs, r has a's phase, c is real and z is b.\n\n"
        ">>> [round(float(each), 5) for each in rotg(4, 3)]\n"
        "[5.0, 0.6, 0.8, 0.6]",
};

static bool check_real(const givens *call) {
  const clb_device *device = call->state->queue->device;
  for (const clbpy_operand *number = call->numbers; number < call->numbers + call->count;
       number++) {
    clb_dtype dtype = CLB_FLOAT32;
    if (!clbpy_common_dtype(number, 1, device, &dtype)) return false;
    if (!clb_dtype_is_complex(dtype)) continue;
    return clbpy_fail(PyExc_TypeError, "%s is complex, but must be real", number->name);
  }
  return true;
}

static PyObject *pack_rotmg(const givens *call, PyObject *host) {
  PyObject *holder = host;
  for (int i = 0; i < call->count; i++) {
    if (!call->numbers[i].host) holder = (PyObject *)call->state;
  }
  return Py_BuildValue("(NNNN)", PySequence_GetItem(host, 0), PySequence_GetItem(host, 1),
                       PySequence_GetItem(host, 2),
                       PySequence_GetSlice(holder, MAX_NUMBERS, STATE_SIZE));
}

static PyObject *rotmg(clb_call *core, const clbpy_signature *signature, PyObject *const *values) {
  givens call = {.core = core};
  const bool ok =
      prepare(&call, signature, values) && check_real(&call) && stage(&call) &&
      CLBPY_CORE(clb_rotmg(core, part(&call, 0, 1), part(&call, 1, 1), part(&call, 2, 1),
                           part(&call, 3, 1), part(&call, MAX_NUMBERS, PARAM_SIZE)));
  return finish(&call, ok, pack_rotmg);
}

static clbpy_routine rotmg_routine = {
    {"rotmg", 4, 4, .names = {"d1", "d2", "x1", "y1", [CLBPY_DEVICE] = "device"}},
    .call_on_numbers = rotmg,
    .returns = "real real real array",
    .doc =
        "rotmg(d1, d2, x1, y1, *, device=None)\n--\n\n"
        "The modified rotation H that zeroes the second part of (sqrt(d1) x1, sqrt(d2) y1).\n\n"
        "Returns the new (d1, d2, x1), and H as rotm's param, with 0 for each implied entry.\n"
        "H (x1, y1) is (the new x1, 0), and H^T diag(the new d1, d2) H is diag(d1, d2).\n\n"
        ">>> d1, d2, x1, param = rotmg(1, 1, 2, 1)\n"
        ">>> float(x1), param.tolist()\n"
        "(2.5, [0.0, 0.0, -0.5, 0.5, 0.0])",
};

clbpy_routine *const clbpy_givens_routines[] = {&rotg_routine, &rotmg_routine, NULL};
