// pyopencl's arrays as operands, and Arrays as pyopencl's.
#pragma once

#include "python/call.h"
#include "python/loan.h"

bool clbpy_has_pyopencl_argument(clbpy_arguments arguments);
// As clbpy_call_routine. An output that the call makes is pyopencl's too.
PyObject *clbpy_call_on_pyopencl(clbpy_routine *routine, clbpy_arguments arguments,
                                 clb_call *core);
// A copy of a pyopencl array's elements.
PyObject *clbpy_pyopencl_to_numpy(PyObject *array, const char *name);
// If the object is a pyopencl array on a device's own queue, that queue; else NULL. Never raises.
clb_queue *clbpy_own_queue_of(PyObject *object);
// A copy of such an array, made on the device. A NULL dtype means its own.
clbpy_array *clbpy_array_from_pyopencl(PyObject *array, const clb_dtype *dtype, const char *name);

PyObject *clbpy_array_to_pyopencl(clbpy_array *self, PyObject *unused);
