// Batches by lists are no part of the Python interface. The check command and the tests reach them
// here.
#include "python/array/array.h"

#include "routines/blas/blas.h"

enum { MOST_OPERANDS = 3 };

static const int64_t farthest_offset = (int64_t)1 << 48;

static bool lies_in_buffer(const clb_list *list, int64_t count) {
  if (count == 0 || clb_view_is_empty(&list->view)) return true;
  for (int64_t i = 0; i < count; i++) {
    if (list->offsets[i] < -farthest_offset || list->offsets[i] > farthest_offset) return false;
  }
  const clb_view span = clb_list_span(list, count);
  return span.offset >= 0 &&
         (size_t)(span.offset + span.rows) * clb_dtype_size(span.dtype) <= span.buffer.bytes;
}

static bool read_list(PyObject *object, const clb_queue *queue, const int64_t *offsets,
                      int64_t count, clb_list *list) {
  const clbpy_array *array = (clbpy_array *)object;
  if (!clbpy_is_array(object) || array->queue != queue || array->tensor.shape.ndim != 2) {
    return clbpy_fail(PyExc_TypeError, "the operands must be matrices on one device");
  }
  *list = (clb_list){clbpy_tensor_matrices(&array->tensor), offsets};
  return lies_in_buffer(list, count) ||
         clbpy_fail(PyExc_ValueError, "an offset leads out of its operand's buffer");
}

static bool run(PyObject *inputs, clbpy_array *output, PyArrayObject *offsets,
                PyArrayObject *scalars) {
  const int input_count = (int)PyTuple_Size(inputs);
  const int64_t count = PyArray_DIM(offsets, 1);
  if ((input_count != 1 && input_count != 2) || PyArray_DIM(offsets, 0) != input_count + 1 ||
      PyArray_DIM(scalars, 0) != input_count || PyArray_DIM(scalars, 1) != count) {
    return clbpy_fail(PyExc_ValueError, "the operands, offsets and scalars do not match");
  }
  clb_list lists[MOST_OPERANDS];
  for (int i = 0; i <= input_count; i++) {
    PyObject *operand = i < input_count ? PyTuple_GetItem(inputs, i) : (PyObject *)output;
    const int64_t *row = (const int64_t *)PyArray_DATA(offsets) + i * count;
    if (!read_list(operand, output->queue, row, count, &lists[i])) return false;
  }
  clb_call core = {.queue = output->queue};
  const clb_scalar *alphas = PyArray_DATA(scalars);
  clb_math math = CLB_MATH_IEEE;
  return clbpy_require_writable(output, "the output") && clbpy_read_math(NULL, &math) &&
         CLBPY_CORE(input_count == 1 ? clb_axpy_listed(&core, count, alphas, lists[0], lists[1])
                                     : clb_gemm_listed(&core, count, alphas, lists[0], lists[1],
                                                       alphas + count, lists[2], math));
}

static PyArrayObject *copy_rows(PyObject *object, int type) {
  return (PyArrayObject *)PyArray_FROMANY(object, type, 2, 2, NPY_ARRAY_ENSURECOPY);
}

static PyObject *listed(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *inputs = NULL;
  clbpy_array *output = NULL;
  PyObject *given[2] = {0};
  if (!PyArg_ParseTuple(arguments, "O!O!OO", &PyTuple_Type, &inputs, clbpy_array_class, &output,
                        &given[0], &given[1])) {
    return NULL;
  }
  PyArrayObject *offsets = copy_rows(given[0], NPY_INT64);
  PyArrayObject *scalars = offsets ? copy_rows(given[1], NPY_COMPLEX128) : NULL;
  const bool ok = scalars && run(inputs, output, offsets, scalars);
  Py_XDECREF((PyObject *)offsets);
  Py_XDECREF((PyObject *)scalars);
  return ok ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"_listed", listed, METH_VARARGS,
     "_listed(inputs, output, offsets, scalars, /)\n--\n\n"
     "An axpy for each column of offsets, or with two inputs a gemm. offsets has a row for each\n"
     "operand, in elements. scalars has a row of alphas, and for a gemm one of betas."},
    {0},
};

bool clbpy_add_listed(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
