#include "python/base/arguments.h"

#include "routines/blas/blas.h"
#include "runtime/system/text.h"

static bool intern_names(clbpy_signature *signature) {
  // Backwards, so that the first one vouches for them all.
  for (int i = CLBPY_MAX_ARGUMENTS - 1; i >= 0; i--) {
    if (!signature->names[i] || signature->interned[i]) continue;
    signature->interned[i] = PyUnicode_InternFromString(signature->names[i]);
    if (!signature->interned[i]) return false;
  }
  return true;
}

// Keywords written in source code are interned, so their addresses nearly always suffice.
static int find_keyword(const clbpy_signature *signature, PyObject *keyword) {
  for (int i = 0; i < CLBPY_MAX_ARGUMENTS; i++) {
    if (signature->interned[i] == keyword) return i;
  }
  for (int i = 0; i < CLBPY_MAX_ARGUMENTS; i++) {
    const char *name = signature->names[i];
    if (name && PyUnicode_CompareWithASCIIString(keyword, name) == 0) return i;
  }
  return -1;
}

static bool refuse_keyword(const clbpy_signature *signature, PyObject *keyword) {
  clb_guess guess = {.typed = PyUnicode_AsUTF8AndSize(keyword, NULL)};
  if (!guess.typed) return false;
  for (int i = 0; i < CLBPY_MAX_ARGUMENTS; i++) {
    if (signature->names[i]) clb_guess_offer(&guess, signature->names[i]);
  }
  return clbpy_fail(PyExc_TypeError,
                    guess.nearest ? "%s() got an unexpected keyword argument %R. Did you mean '%s'?"
                                  : "%s() got an unexpected keyword argument %R",
                    signature->function, keyword, guess.nearest);
}

static bool place_keywords(clbpy_signature *signature, clbpy_arguments arguments,
                           PyObject **values) {
  if (!signature->interned[0] && !intern_names(signature)) return false;
  for (Py_ssize_t i = 0; i < PyTuple_Size(arguments.keywords); i++) {
    PyObject *keyword = PyTuple_GetItem(arguments.keywords, i);
    const int at = find_keyword(signature, keyword);
    if (at < 0) return refuse_keyword(signature, keyword);
    if (values[at]) {
      return clbpy_fail(PyExc_TypeError, "%s() got multiple values for %R", signature->function,
                        keyword);
    }
    values[at] = arguments.values[arguments.positional + i];
  }
  return true;
}

bool clbpy_parse(clbpy_signature *signature, clbpy_arguments arguments,
                 PyObject *values[CLBPY_MAX_ARGUMENTS]) {
  if (arguments.positional > signature->positional) {
    return clbpy_fail(
        PyExc_TypeError,
        "%s() takes at most %d positional arguments, but got %zd; pass options by name",
        signature->function, signature->positional, arguments.positional);
  }
  memset((void *)values, 0, CLBPY_MAX_ARGUMENTS * sizeof(PyObject *));
  for (int i = 0; i < arguments.positional; i++) values[i] = arguments.values[i];
  if (arguments.keywords && !place_keywords(signature, arguments, values)) return false;
  const unsigned required = signature->required_keywords | ((1U << signature->required) - 1);
  for (int i = 0; required >> i; i++) {
    if (values[i] || !(required >> i & 1)) continue;
    return clbpy_fail(PyExc_TypeError, "%s() is missing the argument '%s'", signature->function,
                      signature->names[i]);
  }
  return true;
}

static bool convert_number(PyObject *object, clb_scalar *scalar) {
  if (PyFloat_Check(object) || PyLong_CheckExact(object)) {
    *scalar = (clb_scalar){PyFloat_AsDouble(object), 0};
    return !PyErr_Occurred();
  }
  PyObject *number = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, object, NULL);
  if (!number) return false;
  *scalar = (clb_scalar){PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
  Py_DECREF(number);
  return true;
}

bool clbpy_read_scalar(PyObject *object, const char *name, clb_scalar *scalar) {
  if (!object) return true;
  const bool is_array = PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) > 0;
  const bool is_text = PyUnicode_Check(object) || PyBytes_Check(object);
  if (!is_array && PyArray_Check(object) && !PyArray_CheckExact(object)) {
    PyObject *unmasked = clbpy_call_python("clblast._host", "as_ndarray", "(Os)", object, name);
    if (!unmasked) return false;
    Py_DECREF(unmasked);
  }
  if (!is_array && !is_text) {
    if (convert_number(object, scalar)) return true;
    if (PyErr_ExceptionMatches(PyExc_OverflowError)) {
      return clbpy_fail(PyExc_ValueError, "%s is too large for a float64", name);
    }
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) return false;
  }
  return clbpy_fail(PyExc_TypeError, "%s must be a number, not %s", name, CLBPY_TYPE_NAME(object));
}

bool clbpy_read_flag(PyObject *object, const char *name, bool *flag) {
  if (!object) return true;
  int64_t code = -1;
  if (PyBool_Check(object) || PyArray_IsScalar(object, Bool)) {
    code = PyObject_IsTrue(object);
  } else if (PyArray_IsIntegerScalar(object)) {
    code = PyNumber_AsSsize_t(object, NULL);
  }
  *flag = code == 1;
  return code == 0 || code == 1 ||
         clbpy_fail(PyArray_IsIntegerScalar(object) ? PyExc_ValueError : PyExc_TypeError,
                    "%s must be False or True, not %.100R", name, object);
}

static bool read_integer(PyObject *object, const char *name, int64_t least, int64_t *value) {
  const int64_t most = (int64_t)1 << 40;
  *value = PyNumber_AsSsize_t(object, NULL);
  if (*value == -1 && PyErr_Occurred()) {
    return PyErr_ExceptionMatches(PyExc_TypeError) &&
           clbpy_fail(PyExc_TypeError, "%s must be an integer, not %.100R", name, object);
  }
  return (least <= *value && *value <= most) ||
         clbpy_fail(PyExc_ValueError, "%s is %.100R, but must be at %s %lld", name, object,
                    *value < least ? "least" : "most", (long long)(*value < least ? least : most));
}

bool clbpy_read_integer(PyObject *object, const char *name, int64_t least, int64_t *value) {
  return !clbpy_is_given(object) || read_integer(object, name, least, value);
}

bool clbpy_read_integer_pair(PyObject *object, const char *name, int64_t least, int64_t values[2]) {
  if (!object) return true;
  const bool is_array = PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) > 0;
  const bool is_sequence = is_array || PyTuple_Check(object) || PyList_Check(object);
  PyObject *pair = is_sequence ? PySequence_Tuple(object) : PyTuple_Pack(2, object, object);
  const bool ok = pair &&
                  (PyTuple_Size(pair) == 2 ||
                   clbpy_fail(PyExc_ValueError, "%s is %.100R, but must be one integer or two",
                              name, object)) &&
                  read_integer(PyTuple_GetItem(pair, 0), name, least, &values[0]) &&
                  read_integer(PyTuple_GetItem(pair, 1), name, least, &values[1]);
  Py_XDECREF(pair);
  return ok;
}

bool clbpy_read_side(PyObject *object, bool *is_right) {
  const char *text = NULL;
  if (!object) return true;
  if (!clbpy_read_text(object, "side", &text)) return false;
  *is_right = clb_same_name(text, "right") || clb_same_name(text, "r");
  return *is_right || clb_same_name(text, "left") || clb_same_name(text, "l") ||
         clbpy_fail(PyExc_ValueError, "side must be 'left' or 'right', not %.100R", object);
}

bool clbpy_read_text(PyObject *object, const char *name, const char **text) {
  if (!PyUnicode_Check(object)) {
    return clbpy_fail(PyExc_TypeError, "%s must be a str, not %s", name, CLBPY_TYPE_NAME(object));
  }
  Py_ssize_t length = 0;
  *text = PyUnicode_AsUTF8AndSize(object, &length);
  if (!*text) return false;
  return strlen(*text) == (size_t)length ||
         clbpy_fail(PyExc_ValueError, "%s holds a null character: %.100R", name, object);
}

bool clbpy_read_math(PyObject *object, clb_math *math) {
  const char *text = NULL;
  if (clbpy_is_given(object) && !clbpy_read_text(object, "math", &text)) return false;
  return clbpy_check(clb_math_parse(text, math));
}

bool clbpy_read_trans(PyObject *object, const char *name, clbpy_trans *trans) {
  *trans = CLBPY_PLAIN;
  if (!object) return true;
  if (PyBool_Check(object) || PyArray_IsScalar(object, Bool)) {
    *trans = PyObject_IsTrue(object) ? CLBPY_TRANSPOSE : CLBPY_PLAIN;
    return true;
  }
  if (PyLong_Check(object)) {
    // 0 and 1 as truth values, and 2 as scipy.linalg.blas has it.
    int overflow = 0;
    const long code = PyLong_AsLongAndOverflow(object, &overflow);
    *trans = (clbpy_trans)clb_clamp(code, CLBPY_PLAIN, CLBPY_ADJOINT);
    if (code == (long)*trans) return true;
  } else if (PyUnicode_Check(object) && PyUnicode_GetLength(object) == 1) {
    const Py_UCS4 letter = PyUnicode_ReadChar(object, 0) & ~(Py_UCS4)('a' - 'A');  // a capital
    *trans = letter == 'T' ? CLBPY_TRANSPOSE : letter == 'C' ? CLBPY_ADJOINT : CLBPY_PLAIN;
    if (*trans != CLBPY_PLAIN || letter == 'N') return true;
  }
  const bool is_right_type = PyLong_Check(object) || PyUnicode_Check(object);
  return clbpy_fail(is_right_type ? PyExc_ValueError : PyExc_TypeError,
                    "%s must be False, True, 'N', 'T' or 'C', not %.100R", name, object);
}

bool clbpy_check_pickle_format(PyObject *arguments) {
  PyObject *format = PyTuple_GetItem(arguments, 0);
  const long number = format ? PyLong_AsLong(format) : -1;
  if (PyErr_Occurred()) return false;
  return number == CLBPY_PICKLE_FORMAT ||
         clbpy_fail(PyExc_ValueError,
                    "this pickle has format version %ld, but this clblast reads %d; upgrade it",
                    number, CLBPY_PICKLE_FORMAT);
}
