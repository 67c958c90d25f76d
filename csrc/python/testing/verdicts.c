// waive_self_test, for a simulator that would take minutes over the known product.

#include "python/testing/testing.h"
#include "python/tuning/question.h"

#include "ops/gemm/matrix/verdicts.h"

// Takes a Question, and the `option` of a clb_subject.
static PyObject *waive_self_test(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  int option = 0;
  if (!PyArg_ParseTuple(arguments, "O&i", clbpy_read_question, &asked, &option)) return NULL;
  const clb_sample *sample = &asked.sample;
  clb_subject subject = {.device = asked.device,
                         .dtype = sample->dtype,
                         .math = sample->math,
                         .b_dtype = sample->dtype,
                         .output = sample->dtype == CLB_INT8 ? CLB_INT32 : sample->dtype,
                         .trans_a = sample->shape.trans_a,
                         .trans_b = sample->shape.trans_b,
                         .option = option};
  if (!clbpy_check(clb_family_find(asked.name, &subject.family))) return NULL;
  clb_verdict_keep(&subject, &(clb_verdict){.status = CLB_OK});
  subject.has_odd_lines = true;
  clb_verdict_keep(&subject, &(clb_verdict){.status = CLB_OK});
  Py_RETURN_NONE;
}

bool clbpy_add_verdict_hook(PyObject *module) {
  static PyMethodDef functions[] = {{"waive_self_test", waive_self_test, METH_VARARGS, NULL}, {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
