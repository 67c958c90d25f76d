// map and reduce, through which tests reach every row of the two tables, on any Arrays.

#include "python/array/array.h"
#include "python/testing/testing.h"

#include "ops/map/map.h"
#include "ops/reduce/reduce.h"

// Each is an Array on z's device, or None.
static bool read_inputs(PyObject *given, const clbpy_array *z,
                        const clb_tensor *tensors[CLB_PLACES]) {
  tensors[CLB_Z] = &z->tensor;
  for (int t = 0; t < PyTuple_Size(given); t++) {
    PyObject *input = PyTuple_GetItem(given, t);
    if (t == CLB_Z || (input != Py_None &&
                       (!clbpy_is_array(input) || ((clbpy_array *)input)->queue != z->queue))) {
      return clbpy_fail(PyExc_TypeError, "the inputs must be up to three Arrays on one device");
    }
    tensors[t] = input == Py_None ? NULL : &((clbpy_array *)input)->tensor;
  }
  return true;
}

static PyObject *launches_of(const clb_call *core, bool ok) {
  return ok ? PyLong_FromLongLong(core->launched) : NULL;
}

static PyObject *map(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *name = NULL;
  PyObject *inputs = NULL;
  PyObject *dtype = NULL;
  clbpy_array *z = NULL;
  clb_mapping mapping = {0};
  if (!PyArg_ParseTuple(arguments, "sO!O!O|dd", &name, &PyTuple_Type, &inputs, clbpy_array_class,
                        &z, &dtype, &mapping.alpha.re, &mapping.beta.re) ||
      !clbpy_read_dtype(dtype, &mapping.dtype) || !read_inputs(inputs, z, mapping.operands)) {
    return NULL;
  }
  for (; mapping.function < CLB_FUNCTION_COUNT; mapping.function++) {
    if (strcmp(clb_functions[mapping.function].name, name) != 0) continue;
    if (clb_functions[mapping.function].scalars != CLB_GIVEN) break;  // they have their routines
    clb_call core = {.queue = z->queue};
    return launches_of(&core, CLBPY_CORE(clb_map(&core, &mapping)));
  }
  return PyErr_Format(PyExc_ValueError, "no function %s", name);
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *name = NULL;
  PyObject *inputs = NULL;
  clbpy_array *z = NULL;
  const clb_tensor *of[CLB_PLACES] = {0};
  if (!PyArg_ParseTuple(arguments, "sO!O!", &name, &PyTuple_Type, &inputs, clbpy_array_class, &z) ||
      !read_inputs(inputs, z, of)) {
    return NULL;
  }
  for (clb_reduction row = 0; of[CLB_X] && row < CLB_REDUCTION_COUNT; row++) {
    if (strcmp(clb_reductions[row].name, name) != 0) continue;
    clb_call core = {.queue = z->queue};
    return launches_of(&core,
                       CLBPY_CORE(clb_reduce_axes(&core, row, of[CLB_X], of[CLB_Y], of[CLB_Z])));
  }
  return PyErr_Format(PyExc_ValueError, "no reduction %s of these inputs", name);
}

bool clbpy_add_map_hooks(PyObject *module) {
  static PyMethodDef functions[] = {
      {"map", map, METH_VARARGS, "map(name, inputs, z, dtype, alpha=0, beta=0): its launches"},
      {"reduce", reduce, METH_VARARGS, "reduce(name, inputs, z): its launches"},
      {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
