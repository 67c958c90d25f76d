// The core's dtypes as NumPy's, and back.
#include "python/base/extension.h"

// Those of ml_dtypes go by their names.
static const int type_numbers[CLB_DTYPE_COUNT] = {
    [CLB_FLOAT16] = NPY_HALF,       [CLB_BFLOAT16] = NPY_NOTYPE,    [CLB_FLOAT32] = NPY_FLOAT,
    [CLB_FLOAT64] = NPY_DOUBLE,     [CLB_COMPLEX64] = NPY_CFLOAT,   [CLB_COMPLEX128] = NPY_CDOUBLE,
    [CLB_INT64] = NPY_INT64,        [CLB_INT32] = NPY_INT32,        [CLB_INT8] = NPY_INT8,
    [CLB_FLOAT8_E4M3] = NPY_NOTYPE, [CLB_FLOAT8_E5M2] = NPY_NOTYPE, [CLB_UINT8] = NPY_UINT8,
    [CLB_BOOL] = NPY_BOOL,          [CLB_INT16] = NPY_INT16,        [CLB_UINT16] = NPY_UINT16,
    [CLB_UINT32] = NPY_UINT32,      [CLB_UINT64] = NPY_UINT64,
};

static bool find_by_name(const char *name, clb_dtype *dtype) {
  for (int i = 0; i < CLB_DTYPE_COUNT; i++) {
    if (type_numbers[i] != NPY_NOTYPE || strcmp(name, clb_dtype_name((clb_dtype)i)) != 0) continue;
    *dtype = (clb_dtype)i;
    return true;
  }
  return false;
}

static bool find_by_type(PyTypeObject *type, clb_dtype *dtype) {
  PyObject *name = PyType_GetName(type);
  const char *text = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
  if (!text) PyErr_Clear();
  const bool is_found = text && find_by_name(text, dtype);
  Py_XDECREF(name);
  return is_found;
}

// NumPy knows such a name once ml_dtypes is imported, which a user who holds such data has done.
PyArray_Descr *clbpy_dtype_object(clb_dtype dtype) {
  if (type_numbers[dtype] != NPY_NOTYPE) return PyArray_DescrFromType(type_numbers[dtype]);
  PyObject *name = PyUnicode_FromString(clb_dtype_name(dtype));
  if (!name) return NULL;
  PyArray_Descr *descr = NULL;
  if (!PyArray_DescrConverter(name, &descr)) {
    PyErr_Format(PyExc_TypeError, "NumPy has no %U until you import ml_dtypes", name);
  }
  Py_DECREF(name);
  return descr;
}

bool clbpy_dtype_of(PyArray_Descr *descr, clb_dtype *dtype) {
  if (PyTypeNum_ISUSERDEF(descr->type_num)) return find_by_type(descr->typeobj, dtype);
  // C has several integer types of one size.
  const bool is_integer = PyTypeNum_ISINTEGER(descr->type_num);
  for (int i = 0; i < CLB_DTYPE_COUNT; i++) {
    const bool is_alike =
        is_integer && PyTypeNum_ISINTEGER(type_numbers[i]) &&
        PyTypeNum_ISSIGNED(type_numbers[i]) == PyTypeNum_ISSIGNED(descr->type_num) &&
        (size_t)PyDataType_ELSIZE(descr) == clb_dtype_size((clb_dtype)i);
    if (type_numbers[i] != descr->type_num && !is_alike) continue;
    *dtype = (clb_dtype)i;
    return true;
  }
  return false;
}

bool clbpy_read_dtype(PyObject *object, clb_dtype *dtype) {
  if (!clbpy_is_given(object)) return true;
  const char *name = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, NULL) : "";
  if (!name) return false;
  if (find_by_name(name, dtype)) return true;
  PyArray_Descr *descr = NULL;
  const bool found = PyArray_DescrConverter(object, &descr) && clbpy_dtype_of(descr, dtype);
  if (!found && (descr || PyErr_ExceptionMatches(PyExc_TypeError))) {
    PyErr_Format(PyExc_TypeError,
                 "dtype must be float16, bfloat16, float32, float64, complex64, complex128, "
                 "float8_e4m3fn, float8_e5m2, bool or an integer of 8 to 64 bits, not %.100S",
                 descr ? (PyObject *)descr : object);
  }
  Py_XDECREF((PyObject *)descr);
  return found;
}
