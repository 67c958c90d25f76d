// pyopencl's arrays as operands, and Arrays as pyopencl's.
#pragma once

#include "python/array/interop.h"

// A copy of a pyopencl array's elements.
PyObject *clbpy_pyopencl_to_numpy(PyObject *array, const char *name);
// If the object is a pyopencl array on a device's own queue, that queue; else NULL. Never raises.
clb_queue *clbpy_own_queue_of(PyObject *object);
// A copy of such an array, made on the device. A NULL dtype means its own.
clbpy_array *clbpy_array_from_pyopencl(PyObject *array, const clb_dtype *dtype, const char *name);

PyObject *clbpy_array_to_pyopencl(clbpy_array *self, PyObject *unused);

// The steps of a call on such arrays.

// The stand-in lasts until the close.
PyObject *clbpy_stand_in_for(clbpy_interop *interop, PyObject *theirs, const char *name);
// The new array is borrowed too, so as to get the call's event.
PyObject *clbpy_hand_over(clbpy_interop *interop, clbpy_array *array);
// That of the last operand that has one, which is the output if that is given.
PyObject *clbpy_pyopencl_queue_of(PyObject *const *values, int count);
// Passes the result on, unless clbpy_close_interop fails.
PyObject *clbpy_conclude(clbpy_interop *interop, PyObject *result);
