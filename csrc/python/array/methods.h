// The methods of Array that clblast/_numpy/methods.py has, which is imported at their first use.
#pragma once

#include "python/base/extension.h"

// clang-format off
#define CLBPY_PYTHON_METHODS(X) \
  X(__array_namespace__) X(__dlpack__) X(__dlpack_device__) X(to_device) X(all) X(any) X(argmax) \
  X(argmin) X(argpartition) X(argsort) X(clip) X(conjugate) X(cumprod) X(cumsum) X(diagonal) \
  X(dot) X(fill) X(flatten) X(max) X(mean) X(min) X(nonzero) X(partition) X(prod) X(ravel) \
  X(repeat) X(round) X(searchsorted) X(sort) X(squeeze) X(std) X(sum) X(swapaxes) X(take) \
  X(tolist) X(trace) X(transpose) X(var)
// clang-format on

#define CLBPY_DEFINE_METHOD(name)                                                            \
  static PyObject *method_##name(PyObject *self, PyObject *arguments, PyObject *keywords) {  \
    return clbpy_call_python("clblast._numpy.methods", "call_method", "(sOOO)", #name, self, \
                             arguments, keywords ? keywords : Py_None);                      \
  }

#define CLBPY_LIST_METHOD(name)                                        \
  {#name, CLBPY_FUNCTION(method_##name), METH_VARARGS | METH_KEYWORDS, \
   "As ndarray's method of this name, on the device."},
