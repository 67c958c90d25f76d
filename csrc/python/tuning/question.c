#include "python/base/arguments.h"
#include "python/tuning/question.h"

static bool read_size(PyObject *object, const char *name, int64_t *size) {
  if (!clbpy_is_given(object)) return true;
  if (PyBool_Check(object) || !PyIndex_Check(object)) {
    return clbpy_fail(PyExc_TypeError, "%s must be an integer, not %.100R", name, object);
  }
  *size = PyNumber_AsSsize_t(object, NULL);
  if (PyErr_Occurred()) return false;
  if (*size >= 1 && *size < PY_SSIZE_T_MAX) return true;
  return clbpy_fail(PyExc_ValueError, "%s is %.100S, but must be %s", name, object,
                    *size < 1 ? "at least 1" : "far smaller");
}

// A conjugate is as fast as any other operand, so "C" is tuned as "T".
static bool read_layout(PyObject *object, const char *name, bool *is_transposed) {
  clbpy_trans trans = CLBPY_PLAIN;
  if (!clbpy_read_trans(object, name, &trans)) return false;
  *is_transposed = trans != CLBPY_PLAIN;
  return true;
}

static bool read_window(PyObject *object, int window[2]) {
  if (!clbpy_is_given(object)) return true;
  int64_t taps[2];
  if (!clbpy_read_integer_pair(object, "kernel_size", 1, taps)) return false;
  if (clb_max(taps[0], taps[1]) > CLB_MAX_SIDE) {
    return clbpy_fail(PyExc_ValueError, "kernel_size is %.100R, but must be far smaller", object);
  }
  for (int i = 0; i < 2; i++) window[i] = (int)taps[i];
  return true;
}

int clbpy_read_question(PyObject *question, void *tuning) {
  enum { KERNEL, DEVICE, DTYPE, M, N, K, BATCH, TRANS_A, TRANS_B, MATH, WINDOW, FIELD_COUNT };
  if (!PyTuple_Check(question) || PyTuple_Size(question) != FIELD_COUNT) {
    return clbpy_fail(PyExc_TypeError, "expected a Question, not %.100R", question);
  }
  PyObject *fields[FIELD_COUNT];
  for (int i = 0; i < FIELD_COUNT; i++) fields[i] = PyTuple_GetItem(question, i);
  clb_tuning *asked = tuning;
  clb_sample *sample = &asked->sample;
  clb_shape *shape = &sample->shape;
  *sample = (clb_sample){.dtype = CLB_FLOAT32, .keeps_math = clbpy_is_given(fields[MATH])};
  return clbpy_read_text(fields[KERNEL], "kernel", &asked->name) &&
         clbpy_read_dtype(fields[DTYPE], &sample->dtype) && read_size(fields[M], "m", &shape->m) &&
         read_size(fields[N], "n", &shape->n) && read_size(fields[K], "k", &shape->k) &&
         read_size(fields[BATCH], "batch", &shape->batch) &&
         read_layout(fields[TRANS_A], "trans_a", &shape->trans_a) &&
         read_layout(fields[TRANS_B], "trans_b", &shape->trans_b) &&
         read_window(fields[WINDOW], shape->window) &&
         clbpy_read_math(fields[MATH], &sample->math) &&
         clbpy_read_device(fields[DEVICE], &asked->device);
}

static bool read_value(PyObject *key, PyObject *value, clb_named *named) {
  const char *name = NULL;
  if (!clbpy_read_text(key, "a parameter's name", &name)) return false;
  if (!PyLong_CheckExact(value)) {
    return clbpy_fail(PyExc_TypeError, "%s must be an integer, not %.100R", name, value);
  }
  return clbpy_check(clb_named_set(named, name, PyNumber_AsSsize_t(value, NULL)));
}

bool clbpy_read_values(PyObject *dict, clb_named named, const char *advice,
                       clb_parameters *parameters) {
  PyObject *key = NULL;
  PyObject *value = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &value);) {
    if (!read_value(key, value, &named)) return false;
  }
  return clbpy_check(clb_named_finish(&named, advice, parameters));
}

bool clbpy_read_choice(const char *kernel, PyObject *dict, clb_choice *choice) {
  return clbpy_check(clb_family_find(kernel, &choice->family)) &&
         clbpy_read_values(dict, (clb_named){.family = choice->family}, NULL, &choice->parameters);
}

PyObject *clbpy_parameters_object(const clb_family *family, const clb_parameters *parameters) {
  PyObject *dict = PyDict_New();
  for (int i = 0; dict && i < family->parameter_count; i++) {
    clbpy_put(&dict, family->parameters[i].name, PyLong_FromLong(parameters->values[i]));
  }
  return dict;
}

PyObject *clbpy_shape_object(clb_shape shape) {
  PyObject *dict =
      Py_BuildValue("{sLsLsLsLsNsN}", "m", (long long)shape.m, "n", (long long)shape.n, "k",
                    (long long)shape.k, "batch", (long long)shape.batch, "trans_a",
                    PyBool_FromLong(shape.trans_a), "trans_b", PyBool_FromLong(shape.trans_b));
  if (dict && shape.window[0]) {
    clbpy_put(&dict, "kernel_size", Py_BuildValue("(ii)", shape.window[0], shape.window[1]));
  }
  return dict;
}

PyObject *clbpy_row_object(const clb_row *row) {
  return Py_BuildValue("(ssNNsdN)", row->family->name, clb_dtype_name(row->dtype),
                       clbpy_parameters_object(row->family, &row->parameters),
                       row->is_measured ? clbpy_shape_object(row->shape) : PyDict_New(),
                       clb_math_name(row->math), row->seconds, PyBool_FromLong(row->chooses));
}
