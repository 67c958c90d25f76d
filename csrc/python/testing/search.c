// Private functions through which tests and benchmarks drive the search with no device.
#include "python/testing/testing.h"
#include "python/tuning/question.h"

#include "tuner/search.h"
#include "tuner/task.h"

// Up to `count` different sets of a family's space.
static PyObject *random_sets(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  int count = 0;
  unsigned long long seed = 0;
  clb_task task;
  if (!PyArg_ParseTuple(arguments, "O&iK", clbpy_read_question, &asked, &count, &seed) ||
      !CLBPY_CORE(clb_task_find(&asked, &task))) {
    return NULL;
  }
  const clb_space space = {asked.device, &task.problem.base, task.families[0]};
  clb_walk walk = clb_walk_start(&space, seed);
  PyObject *sets = PyList_New(0);
  for (clb_parameters set; sets && count-- > 0 && clb_walk_next(&walk, &space, &set);) {
    clbpy_append(&sets, clbpy_parameters_object(space.family, &set));
  }
  return sets;
}

// A family whose parameters are the indices of an array of timings, which is NaN where invalid.
typedef struct {
  clb_problem problem;  // first, so that the family's hook can find the rest
  PyArrayObject *timings;
  int places[CLB_MAX_DISTANCE];
  clb_parameter parameters[CLB_MAX_PARAMETERS];
  clb_family family;
} recording;

static double recorded_seconds(const recording *record, const int *values) {
  npy_intp index[CLB_MAX_PARAMETERS];
  for (int i = 0; i < CLB_MAX_PARAMETERS; i++) index[i] = values[i];
  return *(const double *)PyArray_GetPtr(record->timings, index);
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device;
  return isnan(recorded_seconds((const recording *)problem, values)) ? "not recorded" : NULL;
}

static bool read_recording(recording *record) {
  const int count = PyArray_NDIM(record->timings);
  bool fits = count <= CLB_MAX_PARAMETERS && PyArray_TYPE(record->timings) == NPY_DOUBLE;
  for (int i = 0; i < CLB_MAX_DISTANCE; i++) record->places[i] = i;
  for (int i = 0; fits && i < count; i++) {
    const npy_intp length = PyArray_DIM(record->timings, i);
    record->parameters[i] = (clb_parameter){.values = record->places, .value_count = (int)length};
    fits = length >= 1 && length <= CLB_MAX_DISTANCE;
  }
  record->family = (clb_family){
      .parameters = record->parameters, .parameter_count = count, .violation = violation};
  return fits || clbpy_fail(PyExc_ValueError, "the timings must be a small array of float64");
}

// The seconds of each trial of a search with no starting point, until one is as low as the goal.
static PyObject *replay(PyObject *Py_UNUSED(module), PyObject *arguments) {
  recording record = {0};
  unsigned long long seed = 0;
  double goal = 0;
  if (!PyArg_ParseTuple(arguments, "O!Kd", &PyArray_Type, &record.timings, &seed, &goal) ||
      !read_recording(&record)) {
    return NULL;
  }
  clb_search search;
  const clb_space space = {.problem = &record.problem, .family = &record.family};
  PyObject *trials = clbpy_check(clb_search_start(&search, space, seed)) ? PyList_New(0) : NULL;
  clb_tried tried;
  while (trials && clb_history_best(&search.history) > goal &&
         clb_search_next(&search, &tried.parameters)) {
    tried.seconds = recorded_seconds(&record, tried.parameters.values);
    const bool is_recorded = clbpy_check(clb_history_record(&search.history, tried));
    clbpy_append(&trials, is_recorded ? PyFloat_FromDouble(tried.seconds) : NULL);
  }
  clb_search_free(&search);
  return trials;
}

static PyMethodDef functions[] = {
    {"random_sets", random_sets, METH_VARARGS, NULL},
    {"replay", replay, METH_VARARGS, NULL},
    {0},
};

bool clbpy_add_search_hooks(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
