// The steps of clblast.array_api.linalg. Each takes batches of matrices with three axes, and works
// in the last. All outputs are new arrays, and all dtypes agree.
#include "python/routines/step.h"

#include "dispatch/dispatch.h"
#include "ops/factor/factor.h"
#include "ops/factor/whole_rows.h"
#include "routines/lapack/lapack.h"

typedef struct {
  clbpy_step step;
  clb_view views[CLBPY_STEP_ARRAYS];
  clb_math math;
} job;

// "fast" would cost a factorisation its accuracy, and an iteration its convergence.
static bool read_math(clb_math *math) {
  if (!clbpy_read_math(NULL, math)) return false;
  if (*math == CLB_MATH_FAST) *math = CLB_MATH_ACCURATE;
  return true;
}

static bool begin(job *work) {
  for (int i = 0; i < CLBPY_STEP_ARRAYS; i++) {
    const clbpy_array *each = work->step.arrays[i];
    if (each) work->views[i] = clbpy_tensor_matrices(&each->tensor);
  }
  return read_math(&work->math) && clbpy_begin_step(&work->step);
}

// For a step whose outputs are its arrays from `first` on.
static PyObject *end_factorisation(job *work, int first, const char *name, bool ok) {
  for (int i = first; ok && i < CLBPY_STEP_ARRAYS - 1; i++) {
    clbpy_array_mark_written(work->step.arrays[i], work->step.losses_before);
  }
  return clbpy_end_step(&work->step, name, ok);
}

static PyObject *potrf(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!", CLBPY_ARRAY(work.step, 0), CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work))
    return NULL;
  const bool ok = CLBPY_CORE(clb_potrf(&work.step.core, work.views[0], work.views[2], work.math));
  return clbpy_end_step(&work.step, "potrf", ok);
}

static PyObject *getrf(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!O!", CLBPY_ARRAY(work.step, 0), CLBPY_ARRAY(work.step, 1),
                        CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work)) {
    return NULL;
  }
  const clb_view *views = work.views;
  const bool ok = CLBPY_CORE(clb_getrf(&work.step.core, views[0], views[2], views[1], work.math));
  return end_factorisation(&work, 1, "getrf", ok);
}

static PyObject *geqrt(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!O!", CLBPY_ARRAY(work.step, 0), CLBPY_ARRAY(work.step, 1),
                        CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work)) {
    return NULL;
  }
  const clb_reflectors q = {work.views[0], work.views[1]};
  return end_factorisation(&work, 0, "geqrt",
                           CLBPY_CORE(clb_geqrt(&work.step.core, work.views[2], q, work.math)));
}

static PyObject *gemqrt(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  int is_upper = 0;
  if (!PyArg_ParseTuple(arguments, "pO!O!O!", &is_upper, CLBPY_ARRAY(work.step, 0),
                        CLBPY_ARRAY(work.step, 1), CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work)) {
    return NULL;
  }
  const clb_reflectors q = {work.views[0], work.views[1]};
  const bool ok = CLBPY_CORE(clb_gemqrt(&work.step.core, q, work.views[2], is_upper, work.math));
  return clbpy_end_step(&work.step, "gemqrt", ok);
}

static PyObject *trtrs(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  int is_lower = 0;
  int is_unit = 0;
  if (!PyArg_ParseTuple(arguments, "ppO!O!", &is_lower, &is_unit, CLBPY_ARRAY(work.step, 0),
                        CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work)) {
    return NULL;
  }
  const clb_structure triangle = {CLB_TRIANGULAR, .lower = is_lower, .unit_diagonal = is_unit};
  const bool ok =
      CLBPY_CORE(clb_trtrs(&work.step.core, work.views[0], triangle, work.views[2], work.math));
  return clbpy_end_step(&work.step, "trtrs", ok);
}

static PyObject *laswp(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  int is_backward = 0;
  if (!PyArg_ParseTuple(arguments, "pO!O!", &is_backward, CLBPY_ARRAY(work.step, 0),
                        CLBPY_ARRAY(work.step, 2)) ||
      !begin(&work)) {
    return NULL;
  }
  const clb_swaps swaps = {work.views[0], 0, work.views[0].rows, .is_backward = is_backward};
  return clbpy_end_step(&work.step, "laswp",
                        CLBPY_CORE(clb_swap_rows(&work.step.core, &swaps, work.views[2])));
}

static PyObject *jacobi(PyObject *Py_UNUSED(module), PyObject *arguments) {
  job work = {0};
  int sweeps = 0;
  if (!PyArg_ParseTuple(arguments, "iO!", &sweeps, CLBPY_ARRAY(work.step, 2)) || !begin(&work))
    return NULL;
  clb_factor_problem problem = clb_factor_in_place(CLB_JACOBI, work.views[2]);
  problem.sweeps = sweeps;
  return clbpy_end_step(&work.step, "jacobi",
                        CLBPY_CORE(clb_solve(&work.step.core, &problem.base)));
}

static PyObject *jacobi_width(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_array *a = NULL;
  if (!PyArg_ParseTuple(arguments, "O!", clbpy_array_class, &a)) return NULL;
  const clb_view matrices = clbpy_tensor_matrices(&a->tensor);
  return PyLong_FromLongLong(clb_jacobi_width(a->queue->device, &matrices));
}

static PyObject *factorisation_math(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  clb_math math = CLB_MATH_ACCURATE;
  return read_math(&math) ? PyUnicode_FromString(clb_math_name(math)) : NULL;
}

bool clbpy_add_factorisations(PyObject *module) {
  static PyMethodDef functions[] = {{"_potrf", potrf, METH_VARARGS, NULL},
                                    {"_getrf", getrf, METH_VARARGS, NULL},
                                    {"_geqrt", geqrt, METH_VARARGS, NULL},
                                    {"_gemqrt", gemqrt, METH_VARARGS, NULL},
                                    {"_trtrs", trtrs, METH_VARARGS, NULL},
                                    {"_laswp", laswp, METH_VARARGS, NULL},
                                    {"_jacobi", jacobi, METH_VARARGS, NULL},
                                    {"_jacobi_width", jacobi_width, METH_VARARGS, NULL},
                                    {"_factorisation_math", factorisation_math, METH_NOARGS, NULL},
                                    {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
