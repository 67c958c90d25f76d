// The tuner. clblast.tune wraps these.
#include "python/tuning/question.h"
#include "python/tuning/workers.h"

#include "runtime/program/disk_cache.h"
#include "tuner/task.h"
#include "tuner/tuner.h"

// A tuning, with the numbers that it points to.
typedef struct {
  clb_tuning tuning;
  double fraction, seconds;
} request;

static bool read_limit(PyObject *object, const char *name, double *value, const double **limit) {
  if (!clbpy_is_given(object)) return true;
  *value = PyFloat_AsDouble(object);
  *limit = value;
  if (!PyErr_Occurred()) return true;
  PyObject *type = PyErr_ExceptionMatches(PyExc_OverflowError) ? PyExc_ValueError : PyExc_TypeError;
  return clbpy_fail(type, "%s must be a real number, not %.100R", name, object);
}

static bool read_limits(PyObject *fraction, PyObject *seconds, request *asked) {
  return read_limit(fraction, "fraction", &asked->fraction, &asked->tuning.fraction) &&
         read_limit(seconds, "seconds", &asked->seconds, &asked->tuning.seconds);
}

static PyObject *check_tuning(PyObject *Py_UNUSED(module), PyObject *arguments) {
  request asked = {0};
  PyObject *fraction = NULL;
  PyObject *seconds = NULL;
  clb_task task;
  if (!PyArg_ParseTuple(arguments, "O&OO", clbpy_read_question, &asked.tuning, &fraction,
                        &seconds) ||
      !read_limits(fraction, seconds, &asked) || !CLBPY_CORE(clb_task_find(&asked.tuning, &task))) {
    return NULL;
  }
  const clb_problem *problem = &task.problem.base;
  const char *routine = problem->operation->name;
  return Py_BuildValue("(sssNsds)", task.named ? task.named->name : routine, routine,
                       problem->operation->sizes, clbpy_shape_object(clb_shape_of(problem)),
                       clb_math_name(problem->math), clb_problem_work(problem),
                       problem->operation->flops ? "GFLOP/s" : "GB/s");
}

static PyObject *describe_timed(const clb_timed *timed, const char *error, double elapsed) {
  const clb_choice *choice = &timed->choice;
  return Py_BuildValue("(sNdNd)", choice->family->name,
                       clbpy_parameters_object(choice->family, &choice->parameters), timed->seconds,
                       error ? PyUnicode_FromFormat("%s", error) : Py_NewRef(Py_None), elapsed);
}

static PyObject *describe_trial(const clb_outcome *trial, double elapsed) {
  if (!trial) return Py_NewRef(Py_None);
  const char *error = trial->status == CLB_OK ? NULL : trial->error;
  return describe_timed(&(clb_timed){trial->choice, trial->seconds}, error, elapsed);
}

// An exception ends the search, and stays raised.
static bool report(void *callback, const clb_tuned *so_far, const clb_outcome *trial) {
  clbpy_take_gil();
  PyObject *answer = PyErr_Occurred() ? NULL
                                      : PyObject_CallFunction(
                                            callback, "NLd", describe_trial(trial, so_far->elapsed),
                                            (long long)so_far->trial_limit, so_far->time_limit);
  const bool goes_on = answer == Py_True;
  Py_XDECREF(answer);
  clbpy_drop_gil();
  return goes_on;
}

static PyObject *describe_result(const clb_device *device, const clb_tuned *tuned) {
  const bool has_row = isfinite(tuned->best.seconds);
  const clb_row row = has_row ? clb_tuned_row(device, tuned) : (clb_row){0};
  return Py_BuildValue(
      "(NNNNNN)", describe_timed(&tuned->best, NULL, 0), describe_timed(&tuned->before, NULL, 0),
      describe_timed(&tuned->usual, NULL, 0), has_row ? clbpy_row_object(&row) : Py_NewRef(Py_None),
      PyBool_FromLong(tuned->is_confirmed), PyBool_FromLong(tuned->is_exhausted));
}

static PyObject *run_search(const clb_tuning *tuning) {
  clb_tuned tuned;
  clbpy_ignore_pauses(true);
  const bool ok = CLBPY_CORE(clb_tune(tuning, &tuned));
  clbpy_ignore_pauses(false);
  return ok ? describe_result(tuning->device, &tuned) : NULL;
}

static bool read_trial(PyObject *trial, clb_timed *timed) {
  const char *kernel = NULL;
  PyObject *values = NULL;
  PyObject *unused = NULL;
  return PyArg_ParseTuple(trial, "sO!dOO", &kernel, &PyDict_Type, &values, &timed->seconds, &unused,
                          &unused) &&
         clbpy_read_choice(kernel, values, &timed->choice);
}

static PyObject *tune(PyObject *Py_UNUSED(module), PyObject *arguments) {
  request asked = {.tuning.report = report};
  clb_tuning *tuning = &asked.tuning;
  PyObject *fraction = NULL;
  PyObject *seconds = NULL;
  unsigned long long seed = 0;
  long long space_size = 0;
  PyObject *pool = NULL;
  PyObject *trials = NULL;
  PyObject *callback = NULL;
  if (!PyArg_ParseTuple(arguments, "O&OOKLOO!O", clbpy_read_question, tuning, &fraction, &seconds,
                        &seed, &space_size, &pool, &PyTuple_Type, &trials, &callback) ||
      !read_limits(fraction, seconds, &asked)) {
    return NULL;
  }
  clbpy_pool_runner runner = clbpy_pool_runner_make(pool, PyTuple_GetItem(arguments, 0));
  tuning->runner = pool == Py_None ? NULL : &runner.base;
  tuning->listener = callback;
  tuning->seed = seed;
  tuning->space_size = space_size;
  tuning->earlier_count = PyTuple_Size(trials);
  clb_timed *earlier = PyMem_Calloc(tuning->earlier_count, sizeof *earlier);
  if (!earlier) return PyErr_NoMemory();
  tuning->earlier = earlier;
  bool ok = true;
  for (int64_t i = 0; ok && i < tuning->earlier_count; i++) {
    ok = read_trial(PyTuple_GetItem(trials, i), &earlier[i]);
  }
  PyObject *result = ok ? run_search(tuning) : NULL;
  PyMem_Free(earlier);
  return result;
}

static clb_status count_space(const clb_tuning *asked, int64_t *size) {
  clb_task task;
  CLB_TRY(clb_task_find(asked, &task));
  *size = clb_task_size(asked->device, &task);
  return CLB_OK;
}

static PyObject *space_size(PyObject *Py_UNUSED(module), PyObject *question) {
  clb_tuning asked = {0};
  int64_t size = 0;
  if (!clbpy_read_question(question, &asked) || !CLBPY_CORE(count_space(&asked, &size)))
    return NULL;
  return PyLong_FromLongLong(size);
}

// A call's work, its operands' bytes, and the seconds of a trial.
static PyObject *costs(PyObject *Py_UNUSED(module), PyObject *question) {
  clb_tuning asked = {0};
  clb_task task;
  if (!clbpy_read_question(question, &asked) || !CLBPY_CORE(clb_task_find(&asked, &task))) {
    return NULL;
  }
  const clb_problem *problem = &task.problem.base;
  return Py_BuildValue("(ddd)", clb_problem_work(problem), clb_operand_bytes(problem),
                       clb_trial_cost(problem));
}

static PyObject *cache_folder(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  char path[CLB_PATH_SIZE];
  if (!clb_disk_cache_folder(path)) Py_RETURN_NONE;
  return PyUnicode_DecodeFSDefault(path);
}

static PyMethodDef functions[] = {
    {"_check_tuning", check_tuning, METH_VARARGS, NULL}, {"_tune", tune, METH_VARARGS, NULL},
    {"_space_size", space_size, METH_O, NULL},           {"_costs", costs, METH_O, NULL},
    {"_cache_folder", cache_folder, METH_NOARGS, NULL},  {0},
};

bool clbpy_add_tuning(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0 && clbpy_add_workers(module);
}
