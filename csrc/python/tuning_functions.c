// The tuner. clblast.tune wraps these.
#include "python/parameters_shared.h"

#include "database/store.h"
#include "families/operation.h"
#include "tuner/field.h"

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
  clb_field field;
  if (!PyArg_ParseTuple(arguments, "O&OO", clbpy_read_question, &asked.tuning, &fraction,
                        &seconds) ||
      !read_limits(fraction, seconds, &asked) ||
      !CLBPY_CORE(clb_field_find(&asked.tuning, &field))) {
    return NULL;
  }
  const clb_problem *problem = &field.problem;
  const char *routine = clb_operation_name(problem->operation);
  return Py_BuildValue("(sssNsds)", field.named ? field.named->name : routine, routine,
                       clb_operations[problem->operation]->sizes,
                       clbpy_shape_object(clb_problem_shape(problem)), clb_math_name(problem->math),
                       clb_problem_work(problem), clb_rate_unit(problem->operation));
}

typedef struct {
  PyObject *callback;
  bool was_interrupted;
} listener;

// Ctrl-C ends the search with its best so far. Any other exception stays raised.
static bool report(void *context, const clb_tuned *so_far) {
  listener *self = context;
  const PyGILState_STATE state = PyGILState_Ensure();
  if (!PyErr_Occurred() && PyErr_CheckSignals() == 0) {
    Py_XDECREF(PyObject_CallFunction(self->callback, "LLddd", (long long)so_far->trial_count,
                                     (long long)so_far->trial_limit, so_far->elapsed,
                                     so_far->time_limit, so_far->best.seconds));
  }
  if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) {
    PyErr_Clear();
    self->was_interrupted = true;
  }
  const bool goes_on = !self->was_interrupted && !PyErr_Occurred();
  PyGILState_Release(state);
  return goes_on;
}

static PyObject *describe_timed(const clb_timed *timed, const char *error) {
  const clb_choice *choice = &timed->choice;
  return Py_BuildValue("(sNdN)", choice->family->name,
                       clbpy_parameters_object(choice->family, &choice->parameters), timed->seconds,
                       error ? PyUnicode_FromFormat("%s", error) : Py_NewRef(Py_None));
}

static PyObject *describe_result(const clb_device *device, const clb_tuned *tuned,
                                 bool was_interrupted) {
  PyObject *trials = PyList_New(0);
  for (int64_t i = 0; trials && i < tuned->trial_count; i++) {
    clbpy_append(&trials, describe_timed(&tuned->trials[i].timed, tuned->trials[i].error.data));
  }
  const clb_row row = clb_tuned_row(device, tuned);
  clb_text line = {0};
  clb_row_print(&line, &row);
  PyObject *result = NULL;
  if (trials && clbpy_check(clb_text_status(&line))) {
    result = Py_BuildValue(
        "(NNNOLdsN)", describe_timed(&tuned->best, NULL), describe_timed(&tuned->before, NULL),
        describe_timed(&tuned->usual, NULL), trials, (long long)tuned->space_size, tuned->elapsed,
        line.data, PyBool_FromLong(was_interrupted));
  }
  Py_XDECREF(trials);
  clb_text_free(&line);
  return result;
}

static PyObject *tune(PyObject *Py_UNUSED(module), PyObject *arguments) {
  listener listening = {0};
  request asked = {.tuning = {.report = report, .listener = &listening}};
  PyObject *fraction = NULL;
  PyObject *seconds = NULL;
  unsigned long long seed = 0;
  if (!PyArg_ParseTuple(arguments, "O&OOKO", clbpy_read_question, &asked.tuning, &fraction,
                        &seconds, &seed, &listening.callback) ||
      !read_limits(fraction, seconds, &asked)) {
    return NULL;
  }
  asked.tuning.seed = seed;
  clb_tuned tuned;
  PyThreadState *thread = PyEval_SaveThread();
  const clb_status status = clb_tune(&asked.tuning, &tuned);
  PyEval_RestoreThread(thread);

  PyObject *result = NULL;
  if (!PyErr_Occurred() && clbpy_check(status)) {
    result = describe_result(asked.tuning.device, &tuned, listening.was_interrupted);
  }
  clb_tuned_free(&tuned);
  return result;
}

static clb_status count_space(const clb_tuning *asked, int64_t *size) {
  clb_field field;
  CLB_TRY(clb_field_find(asked, &field));
  *size = clb_field_size(asked->device, &field);
  return CLB_OK;
}

static PyObject *space_size(PyObject *Py_UNUSED(module), PyObject *question) {
  clb_tuning asked = {0};
  int64_t size = 0;
  if (!clbpy_read_question(question, &asked) || !CLBPY_CORE(count_space(&asked, &size)))
    return NULL;
  return PyLong_FromLongLong(size);
}

// Up to `count` different sets of a family's space, for tests.
static PyObject *random_sets(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  int count = 0;
  unsigned long long seed = 0;
  clb_field field;
  if (!PyArg_ParseTuple(arguments, "O&iK", clbpy_read_question, &asked, &count, &seed) ||
      !CLBPY_CORE(clb_field_find(&asked, &field))) {
    return NULL;
  }
  const clb_space space = {asked.device, &field.problem, field.families[0]};
  clb_walk walk = clb_walk_start(&space, seed);
  PyObject *sets = PyList_New(0);
  for (clb_parameters set; sets && count-- > 0 && clb_walk_next(&walk, &space, &set);) {
    clbpy_append(&sets, clbpy_parameters_object(space.family, &set));
  }
  return sets;
}

static clb_status save_line(const clb_device *device, const char *line, char path[CLB_PATH_SIZE]) {
  clb_row row;
  CLB_TRY(clb_row_parse(clb_span_of(line), &row));
  if (!row.is_measured) return clb_fail(CLB_BAD_VALUE, "not a measured row: %s", line);
  return clb_store_save(device, &row, path);
}

static PyObject *save_row(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *device_object = NULL;
  const char *line = NULL;
  clb_device *device = NULL;
  char path[CLB_PATH_SIZE];
  if (!PyArg_ParseTuple(arguments, "Os", &device_object, &line) ||
      !clbpy_read_device(device_object, &device) || !CLBPY_CORE(save_line(device, line, path))) {
    return NULL;
  }
  return PyUnicode_DecodeFSDefault(path);
}

static PyMethodDef functions[] = {
    {"_check_tuning", check_tuning, METH_VARARGS, NULL},
    {"_tune", tune, METH_VARARGS, NULL},
    {"_space_size", space_size, METH_O, NULL},
    {"_random_sets", random_sets, METH_VARARGS, NULL},
    {"_save_row", save_row, METH_VARARGS, NULL},
    {0},
};

bool clbpy_add_tuning(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
