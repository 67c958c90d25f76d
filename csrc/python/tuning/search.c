// The tuner. clblast.tune wraps these.
#include "python/tuning/question.h"

#include "runtime/program/disk_cache.h"
#include "tuner/crew.h"
#include "tuner/field.h"
#include "tuner/tuner.h"

static const char crew_capsule[] = "clblast.crew";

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
  const clb_problem *problem = &field.problem.base;
  const char *routine = problem->operation->name;
  return Py_BuildValue("(sssNsds)", field.named ? field.named->name : routine, routine,
                       problem->operation->sizes, clbpy_shape_object(clb_shape_of(problem)),
                       clb_math_name(problem->math), clb_problem_work(problem),
                       clb_rate_unit(problem->operation));
}

// The workers run `code` in the Python `program`. Returns a capsule, to be dismissed once.
static PyObject *hire(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *program = NULL;
  const char *code = NULL;
  int size = 0;
  double time_limit = 0;
  clb_crew *crew = NULL;
  if (!PyArg_ParseTuple(arguments, "yyid", &program, &code, &size, &time_limit) ||
      !clbpy_check(clb_crew_of_processes((const char *[]){program, "-P", "-c", code, NULL}, size,
                                         time_limit, &crew))) {
    return NULL;
  }
  PyObject *capsule = PyCapsule_New(crew, crew_capsule, NULL);
  if (!capsule) clb_crew_free(crew);
  return capsule;
}

static PyObject *dismiss(PyObject *Py_UNUSED(module), PyObject *capsule) {
  clb_crew *crew = PyCapsule_GetPointer(capsule, crew_capsule);
  return crew && CLBPY_CORE((clb_crew_free(crew), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *serve(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  clb_serve();
  Py_RETURN_NONE;
}

static PyObject *describe_timed(const clb_timed *timed, const char *error, double elapsed) {
  const clb_choice *choice = &timed->choice;
  return Py_BuildValue("(sNdNd)", choice->family->name,
                       clbpy_parameters_object(choice->family, &choice->parameters), timed->seconds,
                       error ? PyUnicode_FromFormat("%s", error) : Py_NewRef(Py_None), elapsed);
}

static PyObject *describe_trials(const clb_tuned *tuned, int64_t first) {
  PyObject *trials = PyList_New(0);
  for (int64_t i = first; trials && i < tuned->trial_count; i++) {
    const clb_trial *trial = &tuned->trials[i];
    clbpy_append(&trials, describe_timed(&trial->timed, trial->error.data, trial->elapsed));
  }
  return trials;
}

typedef struct {
  PyObject *callback;
  int64_t trials_told;
  bool was_interrupted;
} listener;

static void absorb_interrupt(listener *self) {
  if (!PyErr_Occurred() || !PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) return;
  PyErr_Clear();
  self->was_interrupted = true;
}

// Ctrl-C ends the search with its best so far. Any other exception stays raised.
static bool report(void *context, const clb_tuned *so_far) {
  listener *self = context;
  clbpy_take_gil();
  if (!PyErr_Occurred()) PyErr_CheckSignals();
  absorb_interrupt(self);
  if (!PyErr_Occurred()) {
    PyObject *news = describe_trials(so_far, self->trials_told);
    self->trials_told = so_far->trial_count;
    Py_XDECREF(PyObject_CallFunction(self->callback, "NLd", news, (long long)so_far->trial_limit,
                                     so_far->time_limit));
    absorb_interrupt(self);
  }
  const bool goes_on = !self->was_interrupted && !PyErr_Occurred();
  clbpy_drop_gil();
  return goes_on;
}

static PyObject *describe_result(const clb_device *device, const clb_tuned *tuned,
                                 bool was_interrupted) {
  clb_text line = {0};
  if (isfinite(tuned->best.seconds)) {
    const clb_row row = clb_tuned_row(device, tuned);
    clb_row_print(&line, &row);
  }
  PyObject *result = NULL;
  if (clbpy_check(clb_text_status(&line))) {
    result = Py_BuildValue("(NNNNzNNN)", describe_timed(&tuned->best, NULL, 0),
                           describe_timed(&tuned->before, NULL, 0),
                           describe_timed(&tuned->usual, NULL, 0), describe_trials(tuned, 0),
                           line.data, PyBool_FromLong(tuned->is_confirmed),
                           PyBool_FromLong(tuned->is_exhausted), PyBool_FromLong(was_interrupted));
  }
  clb_text_free(&line);
  return result;
}

static PyObject *run_search(clb_tuning tuning, PyObject *callback) {
  listener listening = {.callback = callback};
  tuning.report = report;
  tuning.listener = &listening;
  clb_tuned tuned = {0};
  PyObject *result = NULL;
  clbpy_ignore_pauses(true);
  if (CLBPY_CORE(clb_tune(&tuning, &tuned))) {
    result = describe_result(tuning.device, &tuned, listening.was_interrupted);
  }
  clbpy_ignore_pauses(false);
  clb_tuned_free(&tuned);
  return result;
}

static bool read_trial(PyObject *trial, clb_timed *timed) {
  const char *kernel = NULL;
  PyObject *values = NULL;
  PyObject *unused = NULL;
  clb_choice *choice = &timed->choice;
  return PyArg_ParseTuple(trial, "sO!dOO", &kernel, &PyDict_Type, &values, &timed->seconds, &unused,
                          &unused) &&
         clbpy_check(clb_family_find(kernel, &choice->family)) &&
         clbpy_read_values(values, (clb_named){.family = choice->family}, NULL,
                           &choice->parameters);
}

static PyObject *tune(PyObject *Py_UNUSED(module), PyObject *arguments) {
  request asked = {0};
  clb_tuning *tuning = &asked.tuning;
  PyObject *fraction = NULL;
  PyObject *seconds = NULL;
  unsigned long long seed = 0;
  long long space_size = 0;
  PyObject *crew = NULL;
  PyObject *trials = NULL;
  PyObject *callback = NULL;
  if (!PyArg_ParseTuple(arguments, "O&OOKLOO!O", clbpy_read_question, tuning, &fraction, &seconds,
                        &seed, &space_size, &crew, &PyTuple_Type, &trials, &callback) ||
      !read_limits(fraction, seconds, &asked) ||
      (crew != Py_None && !(tuning->crew = PyCapsule_GetPointer(crew, crew_capsule)))) {
    return NULL;
  }
  tuning->seed = seed;
  tuning->space_size = space_size;
  tuning->earlier_count = PyTuple_GET_SIZE(trials);
  clb_timed *earlier = PyMem_Calloc(tuning->earlier_count, sizeof *earlier);
  if (!earlier) return PyErr_NoMemory();
  tuning->earlier = earlier;
  bool ok = true;
  for (int64_t i = 0; ok && i < tuning->earlier_count; i++) {
    ok = read_trial(PyTuple_GET_ITEM(trials, i), &earlier[i]);
  }
  PyObject *result = ok ? run_search(*tuning, callback) : NULL;
  PyMem_Free(earlier);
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

static PyObject *pace(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  int workers = 0;
  clb_field field;
  if (!PyArg_ParseTuple(arguments, "O&i", clbpy_read_question, &asked, &workers) ||
      !CLBPY_CORE(clb_field_find(&asked, &field))) {
    return NULL;
  }
  return PyFloat_FromDouble(clb_crew_pace(asked.device, &field.problem.base, workers));
}

static PyObject *cache_folder(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  char path[CLB_PATH_SIZE];
  if (!clb_disk_cache_folder(path)) Py_RETURN_NONE;
  return PyUnicode_DecodeFSDefault(path);
}

static PyMethodDef functions[] = {
    {"_check_tuning", check_tuning, METH_VARARGS, NULL},
    {"_tune", tune, METH_VARARGS, NULL},
    {"_space_size", space_size, METH_O, NULL},
    {"_pace", pace, METH_VARARGS, NULL},
    {"_hire", hire, METH_VARARGS, NULL},
    {"_dismiss", dismiss, METH_O, NULL},
    {"_serve", serve, METH_NOARGS, NULL},
    {"_cache_folder", cache_folder, METH_NOARGS, NULL},
    {0},
};

bool clbpy_add_tuning(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
