// The module clblast._core.
#define CLBPY_IMPORTS_NUMPY
#include "python/base/extension.h"

#include "runtime/system/loader.h"

static bool (*const parts[])(PyObject *module) = {
    clbpy_add_errors,     clbpy_add_pauses,         clbpy_add_devices,    clbpy_add_array,
    clbpy_add_creation,   clbpy_add_routines,       clbpy_add_parameters, clbpy_add_tuning,
    clbpy_add_saved_rows, clbpy_add_listed,         clbpy_add_testing,    clbpy_add_memory,
    clbpy_add_profile,    clbpy_add_pyclblast,      clbpy_add_units,      clbpy_add_elementwise,
    clbpy_add_primitives, clbpy_add_factorisations,
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "clblast._core",
    .m_doc = "The compiled part of clblast.",
    .m_size = -1,
};

static bool name_spare_prefix(void) {
  PyObject *prefix = NULL;
  if (!PyUnicode_FSConverter(PySys_GetObject("prefix"), &prefix)) return false;
  clb_set_spare_prefix(PyBytes_AsString(prefix));
  Py_DECREF(prefix);
  return true;
}

PyMODINIT_FUNC PyInit__core(void) {
  import_array();
  if (!name_spare_prefix()) return NULL;
  PyObject *module = PyModule_Create(&definition);
  for (int i = 0; module && i < CLB_COUNT(parts); i++) {
    if (!parts[i](module)) Py_CLEAR(module);
  }
  return module;
}
