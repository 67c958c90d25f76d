// rewrite_ptx, through which tests see what only NVIDIA's driver would.

#include "python/testing/testing.h"

#include "runtime/program/ptx.h"

static PyObject *rewrite_ptx(PyObject *Py_UNUSED(module), PyObject *text) {
  const char *ptx = NULL;
  if (!clbpy_read_text(text, "ptx", &ptx)) return NULL;
  clb_text rewritten = {0};
  PyObject *result =
      clbpy_check(clb_ptx_rewrite(ptx, &rewritten)) ? PyUnicode_FromString(rewritten.data) : NULL;
  clb_text_free(&rewritten);
  return result;
}

bool clbpy_add_ptx_hook(PyObject *module) {
  static PyMethodDef functions[] = {{"rewrite_ptx", rewrite_ptx, METH_O, NULL}, {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
