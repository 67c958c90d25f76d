// pyopencl's arrays as operands, and Arrays as pyopencl's.
#pragma once

#include "python/call.h"
#include "python/loan.h"

bool clbpy_has_pyopencl_argument(clbpy_arguments arguments);
// As clbpy_call_routine. An output that the call makes is pyopencl's too.
PyObject *clbpy_call_on_pyopencl(clbpy_routine *routine, clbpy_arguments arguments,
                                 clb_request *request);
// A copy of a pyopencl array's elements.
PyObject *clbpy_pyopencl_to_numpy(PyObject *array, const char *name);
PyObject *clbpy_array_to_pyopencl(clbpy_array *self, PyObject *unused);
