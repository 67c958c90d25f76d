// The work of clblast.pyclblast. Its functions pass on their arguments as a dict, whose names say
// what each is: "x", "x_inc", "x_offset" and so on. What CLBlast refuses with a status is a
// RuntimeError, as in pyclblast.
#include "python/array/interop.h"

#include <math.h>

#include "api/classic/classic.h"

#define NAMED(name) [CLB_BLAS_##name] = #name
static const char *const routine_names[] = {
    NAMED(SWAP), NAMED(SCAL), NAMED(COPY), NAMED(AXPY), NAMED(DOT),  NAMED(DOTC),  NAMED(NRM2),
    NAMED(ASUM), NAMED(SUM),  NAMED(AMAX), NAMED(AMIN), NAMED(MAX),  NAMED(MIN),   NAMED(GEMV),
    NAMED(GBMV), NAMED(SYMV), NAMED(SBMV), NAMED(SPMV), NAMED(HEMV), NAMED(HBMV),  NAMED(HPMV),
    NAMED(TRMV), NAMED(TBMV), NAMED(TPMV), NAMED(TRSV), NAMED(GER),  NAMED(GERC),  NAMED(SYR),
    NAMED(SPR),  NAMED(HER),  NAMED(HPR),  NAMED(SYR2), NAMED(SPR2), NAMED(HER2),  NAMED(HPR2),
    NAMED(GEMM), NAMED(SYMM), NAMED(HEMM), NAMED(SYRK), NAMED(HERK), NAMED(SYR2K), NAMED(HER2K),
    NAMED(TRMM), NAMED(TRSM),
};

enum { RESULT = CLB_ARG_RESULT - CLB_ARG_A };

typedef struct {
  const char *name;
  PyObject *array, *offsets;
  int64_t stride;
  clbpy_borrowed *borrowed;
} given_operand;

typedef struct {
  clb_classic blas;
  PyObject *queue, *alphas, *betas;
  int64_t batch_count;  // 1 unless it is given
  given_operand operands[CLB_CLASSIC_OPERANDS];

  clb_call core;
  clbpy_interop interop;
  clb_classic_lists lists;  // which are the call's to free
} py_call;

static bool is(const char *name, const char *other) {
  return strcmp(name, other) == 0;
}

// pyclblast takes floats too, such as n / 2.
static bool read_count(PyObject *value, const char *name, int64_t *count) {
  if (PyFloat_Check(value)) {
    const double number = PyFloat_AsDouble(value);
    *count = fabs(number) < 0x1p62 ? (int64_t)number : 0;
    if ((double)*count == number) return true;
  }
  *count = PyNumber_AsSsize_t(value, PyExc_OverflowError);
  if (*count != -1 || !PyErr_Occurred()) return true;
  return PyErr_ExceptionMatches(PyExc_TypeError) &&
         clbpy_fail(PyExc_TypeError, "%s must be an integer, not %.100R", name, value);
}

static bool read_option(PyObject *value, int if_false, int if_true, int *option) {
  const int truth = PyObject_IsTrue(value);
  *option = truth ? if_true : if_false;
  return truth >= 0;
}

// A name such as "ap", "a_ld" or "imax_offset".
static bool read_operand_part(py_call *call, const char *name, PyObject *value) {
  static const char letters[] = "abcxy";
  const char *suffix = name + strcspn(name, "_");
  const char *letter = suffix - name <= 2 ? strchr(letters, name[0]) : NULL;
  const ptrdiff_t index = letter ? letter - letters : RESULT;
  given_operand *given = &call->operands[index];
  clb_operand *operand = &call->blas.operands[index];
  if (is(suffix, "_offset")) return read_count(value, name, &operand->offset);
  if (is(suffix, "_stride")) return read_count(value, name, &given->stride);
  if (is(suffix, "_ld") || is(suffix, "_inc")) return read_count(value, name, &operand->step);
  if (!*suffix) given->name = name;
  *(*suffix ? &given->offsets : &given->array) = value;
  return true;
}

static bool read_argument(py_call *call, const char *name, PyObject *value) {
  clb_classic *blas = &call->blas;
  const clb_classic_routine routine = blas->routine;
  const int trans =
      routine == CLB_BLAS_HERK || routine == CLB_BLAS_HER2K ? CLB_CONJUGATE_TRANS : CLB_TRANS;
  if (is(name, "m")) return read_count(value, name, &blas->m);
  if (is(name, "n")) return read_count(value, name, &blas->n);
  if (is(name, "k")) return read_count(value, name, &blas->k);
  if (is(name, "kl")) return read_count(value, name, &blas->kl);
  if (is(name, "ku")) return read_count(value, name, &blas->ku);
  if (is(name, "batch_count")) return read_count(value, name, &call->batch_count);
  if (is(name, "alpha")) return clbpy_read_scalar(value, name, &blas->alpha);
  if (is(name, "beta")) return clbpy_read_scalar(value, name, &blas->beta);
  if (is(name, "a_transp") || is(name, "ab_transp")) {
    return read_option(value, CLB_NO_TRANS, trans, &blas->trans_a);
  }
  if (is(name, "b_transp")) return read_option(value, CLB_NO_TRANS, trans, &blas->trans_b);
  if (is(name, "right_side")) return read_option(value, CLB_ON_LEFT, CLB_ON_RIGHT, &blas->side);
  if (is(name, "lower_triangle")) return read_option(value, CLB_UPPER, CLB_LOWER, &blas->triangle);
  if (is(name, "unit_diagonal")) return read_option(value, CLB_NON_UNIT, CLB_UNIT, &blas->diagonal);
  PyObject **kept = is(name, "queue")    ? &call->queue
                    : is(name, "alphas") ? &call->alphas
                    : is(name, "betas")  ? &call->betas
                                         : NULL;
  if (kept) *kept = value;
  return kept || read_operand_part(call, name, value);
}

static bool read_arguments(py_call *call, const char *routine, PyObject *arguments) {
  int index = CLB_COUNT(routine_names) - 1;
  while (index >= 0 && !(routine_names[index] && is(routine_names[index], routine))) index--;
  if (index < 0) return clbpy_fail(PyExc_ValueError, "there is no routine named '%s'", routine);
  call->blas.routine = (clb_classic_routine)index;
  PyObject *key = NULL;
  PyObject *value = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(arguments, &at, &key, &value);) {
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    if (!name || !read_argument(call, name, value)) return false;
  }
  return clbpy_read_math(NULL, &call->blas.math);
}

static bool is_search(const py_call *call) {
  return CLB_BLAS_AMAX <= call->blas.routine && call->blas.routine <= CLB_BLAS_MIN;
}

static bool check_index(const py_call *call, const given_operand *index) {
  PyArray_Descr *descr = index->borrowed->descr;
  const int64_t bits = 8 * PyDataType_ELSIZE(descr) - PyDataType_ISSIGNED(descr);
  if (PyDataType_ISINTEGER(descr) && (bits > 62 || call->blas.n <= (int64_t)1 << bits)) return true;
  return clbpy_fail(PyExc_ValueError, "%s has dtype %S, but must be of integers that reach n - 1",
                    index->name, descr);
}

// The first operand's dtype is the call's.
static bool check_dtype(py_call *call, const given_operand *given, const given_operand *first) {
  clb_classic *blas = &call->blas;
  const bool is_result = given == &call->operands[RESULT];
  if (is_result && is_search(call)) return check_index(call, given);
  clb_dtype *dtype = &given->borrowed->tensor.dtype;
  if (!clbpy_dtype_of(given->borrowed->descr, dtype) || !clb_dtype_is_blas(*dtype)) {
    return clbpy_fail(PyExc_ValueError, "%s has dtype %S, but must be floating-point or complex",
                      given->name, given->borrowed->descr);
  }
  if (given == first) blas->dtype = *dtype;
  const bool is_norm =
      is_result && (blas->routine == CLB_BLAS_NRM2 || blas->routine == CLB_BLAS_ASUM);
  return *dtype == blas->dtype || (is_norm && *dtype == clb_dtype_real(blas->dtype)) ||
         clbpy_fail(PyExc_ValueError, "%s has dtype %S, but %s has dtype %S", given->name,
                    given->borrowed->descr, first->name, first->borrowed->descr);
}

static bool borrow_operands(py_call *call) {
  const given_operand *first = NULL;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    given_operand *given = &call->operands[i];
    if (!given->array) continue;
    if (!clbpy_is_pyopencl_array(given->array)) {
      return clbpy_fail(PyExc_ValueError, "%s must be a pyopencl array, not %s", given->name,
                        CLBPY_TYPE_NAME(given->array));
    }
    if (!first) first = given;
    given->borrowed = clbpy_borrow(&call->interop, given->array, given->name);
    if (!given->borrowed || !check_dtype(call, given, first)) return false;
    call->blas.operands[i].buffer = given->borrowed->tensor.buffer;
  }
  return true;
}

// The list's items, which must be as many as the alphas.
static PyObject *items_of(const py_call *call, PyObject *list, const char *name) {
  PyObject *items = PySequence_Tuple(list);
  if (!items || PyTuple_Size(items) == call->lists.count) return items;
  PyErr_Format(PyExc_RuntimeError, "there are %lld alphas, but %zd %s",
               (long long)call->lists.count, PyTuple_Size(items), name);
  Py_DECREF(items);
  return NULL;
}

static void *allocate(int64_t count, size_t size) {
  void *memory = PyMem_Calloc((size_t)count, size);
  return memory ? memory : PyErr_NoMemory();
}

static bool read_scalars(py_call *call, PyObject *list, const char *name, const clb_scalar **read) {
  PyObject *items = items_of(call, list, name);
  clb_scalar *scalars = items ? allocate(call->lists.count, sizeof *scalars) : NULL;
  bool ok = scalars != NULL;
  for (Py_ssize_t i = 0; ok && i < call->lists.count; i++) {
    ok = clbpy_read_scalar(PyTuple_GetItem(items, i), "each alpha and beta", &scalars[i]);
  }
  Py_XDECREF(items);
  *read = scalars;
  return ok;
}

static bool read_offsets(py_call *call, int operand) {
  char name[sizeof "x_offsets"];
  (void)snprintf(name, sizeof name, "%c_offsets", call->operands[operand].name[0]);
  PyObject *items = items_of(call, call->operands[operand].offsets, name);
  int64_t *offsets = items ? allocate(call->lists.count, sizeof *offsets) : NULL;
  bool ok = offsets != NULL;
  for (Py_ssize_t i = 0; ok && i < call->lists.count; i++) {
    ok = read_count(PyTuple_GetItem(items, i), "each offset", &offsets[i]);
  }
  Py_XDECREF(items);
  call->lists.offsets[operand] = offsets;
  if (ok) clb_classic_spread(&call->blas.operands[operand], call->lists.count, offsets);
  return ok;
}

static bool read_lists(py_call *call) {
  clb_classic_lists *lists = &call->lists;
  lists->count = PyObject_Length(call->alphas);
  bool ok = lists->count >= 0 && read_scalars(call, call->alphas, "alphas", &lists->alphas) &&
            (!call->betas || read_scalars(call, call->betas, "betas", &lists->betas));
  for (int i = 0; ok && i < CLB_CLASSIC_OPERANDS; i++) {
    if (call->operands[i].offsets) ok = read_offsets(call, i);
  }
  return ok;
}

static void free_lists(clb_classic_lists *lists) {
  PyMem_Free((void *)lists->alphas);
  PyMem_Free((void *)lists->betas);
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) PyMem_Free((void *)lists->offsets[i]);
}

static bool check_sizes(const py_call *call) {
  static const char *const names[] = {"m", "n", "k", "kl", "ku"};
  const clb_argument fault = call->blas.fault;
  const bool is_size = CLB_ARG_M <= fault && fault <= CLB_ARG_KU;
  if (!is_size && call->batch_count >= 0) return true;
  return clbpy_fail(PyExc_RuntimeError, "%s is negative",
                    is_size ? names[fault - CLB_ARG_M] : "batch_count");
}

// An operand's offset counts from where its array starts, and it may reach to the buffer's end.
static bool place(py_call *call, int index) {
  const given_operand *given = &call->operands[index];
  clb_operand *operand = &call->blas.operands[index];
  clbpy_borrowed *borrowed = given->borrowed;
  const clb_argument argument = CLB_ARG_A + index;
  const bool is_vector = argument == CLB_ARG_X || argument == CLB_ARG_Y;
  if (clb_classic_has_bad_step(&call->blas, argument)) {
    return clbpy_fail(
        PyExc_RuntimeError,
        is_vector ? "%s_inc is %lld" : "%s_ld is %lld, which is less than a row's length",
        given->name, (long long)operand->step);
  }
  if (call->batch_count != 1) clb_classic_repeat(operand, call->batch_count, given->stride);
  if (operand->extent == 0) return true;

  const int64_t width = (int64_t)PyDataType_ELSIZE(borrowed->descr);
  const int64_t room = (int64_t)borrowed->tensor.buffer.bytes / width - borrowed->tensor.offset;
  if (!clb_classic_fits(operand, room)) {
    return clbpy_fail(
        PyExc_RuntimeError,
        "the sizes, steps and offsets lead outside %s, whose buffer has %lld elements "
        "from its start",
        given->name, (long long)room);
  }
  operand->view.offset += borrowed->tensor.offset;
  borrowed->is_written = operand->access & CLB_WRITES;
  return !borrowed->is_written || !borrowed->is_read_only ||
         clbpy_fail(PyExc_ValueError, "%s is read-only", given->name);
}

static bool prepare(py_call *call) {
  if (!borrow_operands(call)) return false;
  clb_classic_describe(&call->blas);
  if (!check_sizes(call) || (call->alphas && !read_lists(call))) return false;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    if (call->operands[i].borrowed && !place(call, i)) return false;
  }
  return true;
}

// The core finds an int64, whose low bytes are the index in any width.
static clb_status search(py_call *call, size_t width) {
  clb_call *core = &call->core;
  clb_view *found = &call->blas.result.view;
  const clb_view wanted = *found;
  core->keeps_event = false;  // the last command is no launch
  found->offset = 0;
  CLB_TRY(clb_take_temporary_view(core, found));
  CLB_TRY(clb_classic_run(&call->core, &call->blas));
  CLB_TRY(
      clb_check(clEnqueueCopyBuffer(core->queue->handle, found->buffer.handle, wanted.buffer.handle,
                                    0, (size_t)wanted.offset * width, width, 0, NULL, NULL),
                "store the index"));
  return clb_flush(core);
}

static clb_status run(py_call *call) {
  if (call->alphas) return clb_classic_run_listed(&call->core, &call->blas, &call->lists);
  const clbpy_borrowed *result = call->operands[RESULT].borrowed;
  if (result && is_search(call)) {
    const clb_status status = search(call, (size_t)PyDataType_ELSIZE(result->descr));
    clb_release_temporaries(&call->core, 0);
    return status;
  }
  // A real result goes to the real part of a complex element.
  clb_view *view = &call->blas.result.view;
  if (result && result->tensor.dtype != view->dtype) view->offset *= 2;
  return clb_classic_run(&call->core, &call->blas);
}

static PyObject *call_classic(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *routine = NULL;
  PyObject *named = NULL;
  py_call call = {.blas = {.takes_empty_lines = true, .layout = CLB_ROW_MAJOR, .alpha = {1, 0}},
                  .queue = Py_None,
                  .batch_count = 1};
  if (!PyArg_ParseTuple(arguments, "sO!", &routine, &PyDict_Type, &named) ||
      !read_arguments(&call, routine, named) ||
      !clbpy_open_interop(&call.interop, call.queue, &call.core)) {
    return NULL;
  }
  PyObject *event = clbpy_close_interop(&call.interop, prepare(&call) && CLBPY_CORE(run(&call)));
  free_lists(&call.lists);
  return event;
}

static PyObject *device_of(PyObject *Py_UNUSED(module), PyObject *theirs) {
  void *handle = NULL;
  clb_device *device = NULL;
  if (!clbpy_read_handle(CLBPY_CL_DEVICE, theirs, "device", &handle)) return NULL;
  return CLBPY_CORE(clb_device_of(handle, &device)) ? clbpy_device_object(device) : NULL;
}

static PyMethodDef functions[] = {
    {"_classic", call_classic, METH_VARARGS, NULL},
    {"_device_of", device_of, METH_O, NULL},
    {0},
};

bool clbpy_add_pyclblast(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
