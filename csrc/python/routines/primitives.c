// The steps that clblast.array_api is made of, besides element-wise functions: reductions, gathers,
// scatters, scans and sorts. Each takes Arrays on one device, and writes to the last.
#include "python/routines/step.h"

#include "ops/gather/gather.h"
#include "ops/scan/scan.h"
#include "ops/sort/sort.h"

// A converter for PyArg_ParseTuple: an Array, or NULL for None.
static int read_array(PyObject *object, void *array) {
  *(PyObject **)array = object == Py_None ? NULL : object;
  return object == Py_None || clbpy_is_array(object) ||
         clbpy_fail(PyExc_TypeError, "expected an Array, not %s", CLBPY_TYPE_NAME(object));
}

// The same for the name of a reduction.
static int read_reduction(PyObject *name, void *found) {
  for (clb_reduction row = 0; PyUnicode_Check(name) && row < CLB_REDUCTION_COUNT; row++) {
    if (PyUnicode_CompareWithASCIIString(name, clb_reductions[row].name) != 0) continue;
    *(clb_reduction *)found = row;
    return true;
  }
  return clbpy_fail(PyExc_ValueError, "there is no reduction %R", name);
}

static const clb_tensor *tensor_of(const clbpy_step *work, int place) {
  return work->arrays[place] ? &work->arrays[place]->tensor : NULL;
}

// A view of a new array in C order, whose dtype and count of axes are as the kernel needs them.
static bool read_dense(const clbpy_array *array, clb_dtype dtype, int ndim, clb_view *view) {
  clb_tensor packed = array->tensor;
  clbpy_tensor_pack(&packed, CLBPY_C_ORDER);
  packed.buffer = array->tensor.buffer;
  if (packed.dtype != dtype || packed.shape.ndim != ndim || array->tensor.conjugate ||
      !(clb_extents_size(&packed.shape) == 0 || clb_is_same_tensor(&packed, &array->tensor))) {
    return clbpy_fail(PyExc_ValueError, "expected a new %s array of %d axes", clb_dtype_name(dtype),
                      ndim);
  }
  *view = clbpy_tensor_matrices(&packed);
  return true;
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  clb_reduction row = CLB_SUM;
  if (!PyArg_ParseTuple(arguments, "O&O!O&O!", read_reduction, &row, CLBPY_ARRAY(work, 0),
                        read_array, &work.arrays[1], CLBPY_ARRAY(work, 2)) ||
      !clbpy_begin_step(&work)) {
    return NULL;
  }
  return clbpy_end_step(&work, clb_reductions[row].name,
                        CLBPY_CORE(clb_reduce_axes(&work.core, row, tensor_of(&work, 0),
                                                   tensor_of(&work, 1), tensor_of(&work, 2))));
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!O!", CLBPY_ARRAY(work, 0), CLBPY_ARRAY(work, 1),
                        CLBPY_ARRAY(work, 2)) ||
      !clbpy_begin_step(&work)) {
    return NULL;
  }
  const clb_lookup lookup = {tensor_of(&work, 0), tensor_of(&work, 1), tensor_of(&work, 2)};
  work.arrays[0] = work.arrays[2];  // for a profile: what is read of the table is like the values
  return clbpy_end_step(&work, "gather", CLBPY_CORE(clb_gather(&work.core, &lookup)));
}

static PyObject *scatter(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!O!", CLBPY_ARRAY(work, 0), CLBPY_ARRAY(work, 1),
                        CLBPY_ARRAY(work, 2)) ||
      !clbpy_begin_step(&work)) {
    return NULL;
  }
  const clb_lookup lookup = {tensor_of(&work, 2), tensor_of(&work, 1), tensor_of(&work, 0)};
  return clbpy_end_step(&work, "scatter", CLBPY_CORE(clb_scatter(&work.core, &lookup)));
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  clb_reduction row = CLB_SUM;
  clb_view x;
  if (!PyArg_ParseTuple(arguments, "O&O!", read_reduction, &row, CLBPY_ARRAY(work, 2)) ||
      !read_dense(work.arrays[2], tensor_of(&work, 2)->dtype, 3, &x) || !clbpy_begin_step(&work)) {
    return NULL;
  }
  return clbpy_end_step(&work, "scan", CLBPY_CORE(clb_scan(&work.core, row, x)));
}

static PyObject *sort(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  int descends = 0;
  long long wanted = 0;
  if (!PyArg_ParseTuple(arguments, "pLO&O!", &descends, &wanted, read_array, &work.arrays[1],
                        CLBPY_ARRAY(work, 2))) {
    return NULL;
  }
  clbpy_array *places = work.arrays[1];
  clb_sorting sorting = {.descends = descends, .wanted = wanted};
  if (!read_dense(work.arrays[2], tensor_of(&work, 2)->dtype, 2, &sorting.values) ||
      (places && !read_dense(places, CLB_INT64, 2, &sorting.places)) || !clbpy_begin_step(&work)) {
    return NULL;
  }
  const bool ok = CLBPY_CORE(clb_sort(&work.core, &sorting));
  if (ok && places) clbpy_array_mark_written(places, work.losses_before);
  return clbpy_end_step(&work, "sort", ok);
}

static PyObject *search(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clbpy_step work = {0};
  int is_right = 0;
  if (!PyArg_ParseTuple(arguments, "pO!O!O!", &is_right, CLBPY_ARRAY(work, 0), CLBPY_ARRAY(work, 1),
                        CLBPY_ARRAY(work, 2)) ||
      !clbpy_begin_step(&work)) {
    return NULL;
  }
  return clbpy_end_step(
      &work, "searchsorted",
      CLBPY_CORE(clb_search_sorted(&work.core, tensor_of(&work, 0), tensor_of(&work, 1), is_right,
                                   tensor_of(&work, 2))));
}

bool clbpy_add_primitives(PyObject *module) {
  static PyMethodDef functions[] = {{"_reduce", reduce, METH_VARARGS, NULL},
                                    {"_gather", gather, METH_VARARGS, NULL},
                                    {"_scatter", scatter, METH_VARARGS, NULL},
                                    {"_scan", scan, METH_VARARGS, NULL},
                                    {"_sort", sort, METH_VARARGS, NULL},
                                    {"_search", search, METH_VARARGS, NULL},
                                    {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
