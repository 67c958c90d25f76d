// The core's dtypes as NumPy's, and back.
#include "python/base/extension.h"

static const int type_numbers[CLB_DTYPE_COUNT] = {
    [CLB_FLOAT16] = NPY_HALF,   [CLB_BFLOAT16] = NPY_NOTYPE,  [CLB_FLOAT32] = NPY_FLOAT,
    [CLB_FLOAT64] = NPY_DOUBLE, [CLB_COMPLEX64] = NPY_CFLOAT, [CLB_COMPLEX128] = NPY_CDOUBLE,
    [CLB_INT64] = NPY_INT64,
};

// NumPy knows the name once ml_dtypes is imported, which a user who holds such data has done.
static PyArray_Descr *bfloat16_object(void) {
  PyObject *name = PyUnicode_FromString("bfloat16");
  if (!name) return NULL;
  PyArray_Descr *descr = NULL;
  if (!PyArray_DescrConverter(name, &descr)) {
    PyErr_SetString(PyExc_TypeError, "NumPy has no bfloat16 until you import ml_dtypes");
  }
  Py_DECREF(name);
  return descr;
}

PyArray_Descr *clbpy_dtype_object(clb_dtype dtype) {
  return dtype == CLB_BFLOAT16 ? bfloat16_object() : PyArray_DescrFromType(type_numbers[dtype]);
}

bool clbpy_dtype_of(PyArray_Descr *descr, clb_dtype *dtype) {
  if (PyTypeNum_ISUSERDEF(descr->type_num)) {
    const bool is_bfloat16 = strcmp(descr->typeobj->tp_name, "ml_dtypes.bfloat16") == 0 ||
                             strcmp(descr->typeobj->tp_name, "bfloat16") == 0;
    if (is_bfloat16) *dtype = CLB_BFLOAT16;
    return is_bfloat16;
  }
  const int type_number = descr->type_num == NPY_LONGLONG ? NPY_INT64 : descr->type_num;
  for (int i = 0; i < CLB_DTYPE_COUNT; i++) {
    if (type_numbers[i] != type_number) continue;
    *dtype = (clb_dtype)i;
    return true;
  }
  return false;
}

bool clbpy_read_dtype(PyObject *object, clb_dtype *dtype) {
  if (!clbpy_is_given(object)) return true;
  if (PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, "bfloat16") == 0) {
    *dtype = CLB_BFLOAT16;
    return true;
  }
  PyArray_Descr *descr = NULL;
  const bool found = PyArray_DescrConverter(object, &descr) && clbpy_dtype_of(descr, dtype);
  if (!found && (descr || PyErr_ExceptionMatches(PyExc_TypeError))) {
    PyErr_Format(PyExc_TypeError,
                 "dtype must be float16, bfloat16, float32, float64, complex64, complex128 or "
                 "int64, not %.100S",
                 descr ? (PyObject *)descr : object);
  }
  Py_XDECREF(descr);
  return found;
}
