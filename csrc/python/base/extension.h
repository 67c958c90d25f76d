// What the files of the extension share. Include it first: Python.h must precede system headers.
// A function that returns false or NULL has raised an exception.
#pragma once

// The stable ABI lets one wheel serve every later Python. Free-threaded builds do not have it.
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030B0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NumPy's macros say `&*type`, which GCC before 10 refuses while the structure is incomplete.
#ifdef Py_LIMITED_API
struct _typeobject {  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
  PyVarObject head;
};
#endif

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL clbpy_numpy_api
#ifndef CLBPY_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "problem/problem.h"
#include "runtime/call/queues.h"
#include "runtime/system/fork.h"
#include "runtime/system/integers.h"

// Any kind of C function, as a PyMethodDef holds it.
#define CLBPY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

// Each adds its part to the module; module.c lists them.
bool clbpy_add_errors(PyObject *module);
bool clbpy_add_pauses(PyObject *module);
bool clbpy_add_devices(PyObject *module);
bool clbpy_add_array(PyObject *module);
bool clbpy_add_creation(PyObject *module);
bool clbpy_add_elementwise(PyObject *module);
bool clbpy_add_primitives(PyObject *module);
bool clbpy_add_factorisations(PyObject *module);
bool clbpy_add_routines(PyObject *module);
bool clbpy_add_memory(PyObject *module);
bool clbpy_add_profile(PyObject *module);
bool clbpy_add_parameters(PyObject *module);
bool clbpy_add_units(PyObject *module);
bool clbpy_add_tuning(PyObject *module);
bool clbpy_add_saved_rows(PyObject *module);
bool clbpy_add_pyclblast(PyObject *module);
bool clbpy_add_listed(PyObject *module);
bool clbpy_add_testing(PyObject *module);

// Evaluates a clb_status without the GIL. Then it emits the core's warnings as RuntimeWarnings, and
// raises unless the status is CLB_OK. A callback from the core takes the GIL and drops it again,
// and an exception that it leaves stands.
// In a forked child it raises at once, so whatever locks or calls the driver must go through it.
#define CLBPY_CORE(status) \
  (clbpy_drop_gil(), clbpy_leave_core(clb_is_forked ? clb_refuse_forked() : (status)))
// The second half alone, for a call that never waits and so kept the GIL.
bool clbpy_check(clb_status status);

// Unlike PyGILState_Ensure, these are safe in a daemon thread that outlives the interpreter.
void clbpy_drop_gil(void);
void clbpy_take_gil(void);
bool clbpy_has_dropped_gil(void);
void clbpy_close_notice(void);
// For this thread. A search has its own progress bar, and hears Ctrl-C between trials.
void clbpy_ignore_pauses(bool ignores);
static inline bool clbpy_leave_core(clb_status status) {
  clbpy_take_gil();
  clbpy_close_notice();
  // The last test is for static analysers.
  return !PyErr_Occurred() && clbpy_check(status) && status == CLB_OK;
}

// Each adds an item, which may be NULL, and releases it. On failure it clears the container.
void clbpy_append(PyObject **list, PyObject *item);
void clbpy_put(PyObject **dict, const char *key, PyObject *value);
// Calls an object's close() and releases it. An exception that is on its way stays.
void clbpy_close(PyObject *object);

// As dict.setdefault; the result is borrowed.
PyObject *clbpy_set_default(PyObject *dict, PyObject *key, PyObject *value);
// As Py_XSETREF: the old reference is released last, since that can run any code.
#define CLBPY_REPLACE(variable, value)           \
  do {                                           \
    PyObject *replaced = (PyObject *)(variable); \
    (variable) = (value);                        \
    Py_XDECREF(replaced);                        \
  } while (0)

// Makes a type that Python can neither change nor call, and adds it to the module.
PyTypeObject *clbpy_add_type(PyObject *module, const char *name, int size, PyType_Slot *slots);
// The name of an object's type, for a new error's message, so it clears any pending error. It lasts
// until the end of the block.
enum { CLBPY_NAME_SIZE = 128 };
const char *clbpy_type_name(PyObject *object, char text[CLBPY_NAME_SIZE]);
#define CLBPY_TYPE_NAME(object) clbpy_type_name(object, (char[CLBPY_NAME_SIZE]){0})

// Imports a module and calls its function. The format is Py_BuildValue's, of a tuple.
PyObject *clbpy_call_python(const char *module, const char *function, const char *format, ...);

// Raises, and yields false: `return clbpy_fail(PyExc_ValueError, "...")`. Formats as PyErr_Format.
#define clbpy_fail(...) (PyErr_Format(__VA_ARGS__), false)

// Readers of arguments. NULL stands for one that was left out, and errors quote `name`.
static inline bool clbpy_is_given(PyObject *object) {
  return object && object != Py_None;
}
// A Device, an index or a description. NULL and None mean the default device.
bool clbpy_read_device(PyObject *object, clb_device **device);
// Whatever np.dtype takes, and "bfloat16". NULL and None leave *dtype as it is.
bool clbpy_read_dtype(PyObject *object, clb_dtype *dtype);
// NULL and None mean CLBLAST_MATH, else "accurate".
bool clbpy_read_math(PyObject *object, clb_math *math);
// False, True, "N", "T" or "C". NULL means False.
typedef enum { CLBPY_PLAIN, CLBPY_TRANSPOSE, CLBPY_ADJOINT } clbpy_trans;
bool clbpy_read_trans(PyObject *object, const char *name, clbpy_trans *trans);
// A str with no zero character, in UTF-8 that lives as long as the object.
bool clbpy_read_text(PyObject *object, const char *name, const char **text);

// New references. A device has one Device for life.
PyObject *clbpy_device_object(clb_device *device);
PyArray_Descr *clbpy_dtype_object(clb_dtype dtype);
// False, with no exception, for a NumPy dtype that the core lacks. Ignores byte order.
bool clbpy_dtype_of(PyArray_Descr *descr, clb_dtype *dtype);
