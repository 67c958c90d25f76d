// The families, the parameters in force, and overrides. clblast._parameters wraps these.
#include "python/parameters_shared.h"

#include "database/overrides.h"
#include "tuner/field.h"

static const char override_capsule[] = "clblast.override";

static PyObject *describe_parameter(const clb_parameter *parameter) {
  PyObject *values = PyList_New(0);
  for (int i = 0; values && i < parameter->value_count; i++) {
    clbpy_append(&values, PyLong_FromLong(parameter->values[i]));
  }
  return Py_BuildValue("(siiNN)", parameter->name, parameter->least, parameter->most, values,
                       PyBool_FromLong(parameter->optional));
}

static PyObject *describe_family(const clb_family *family) {
  PyObject *parameters = PyList_New(0);
  for (int i = 0; parameters && i < family->parameter_count; i++) {
    clbpy_append(&parameters, describe_parameter(&family->parameters[i]));
  }
  return Py_BuildValue("(ssNN)", family->name, clb_operation_name(family->operation),
                       clbpy_shape_object(family->tuning_shape), parameters);
}

static PyObject *list_families(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  PyObject *list = PyList_New(0);
  for (int i = 0; list && clb_families[i]; i++)
    clbpy_append(&list, describe_family(clb_families[i]));
  return list;
}

static PyObject *dtype_name(PyObject *Py_UNUSED(module), PyObject *object) {
  clb_dtype dtype = CLB_FLOAT32;
  return clbpy_read_dtype(object, &dtype) ? PyUnicode_FromString(clb_dtype_name(dtype)) : NULL;
}

static PyObject *find_device(PyObject *Py_UNUSED(module), PyObject *object) {
  clb_device *device = NULL;
  return clbpy_read_device(object, &device) ? clbpy_device_object(device) : NULL;
}

static bool read_family(PyObject *object, const clb_family **family) {
  const char *name = NULL;
  return clbpy_read_text(object, "kernel", &name) && clbpy_check(clb_family_find(name, family));
}

static PyObject *kernel_name(PyObject *Py_UNUSED(module), PyObject *object) {
  const clb_family *family = NULL;
  return read_family(object, &family) ? PyUnicode_FromString(family->name) : NULL;
}

static clb_status find_in_force(const clb_tuning *asked, clb_choice *choice) {
  clb_field field;
  CLB_TRY(clb_field_find(asked, &field));
  return clb_field_in_force(asked->device, &field, choice);
}

static PyObject *in_force(PyObject *Py_UNUSED(module), PyObject *question) {
  clb_tuning asked = {0};
  clb_choice choice;
  if (!clbpy_read_question(question, &asked) || !CLBPY_CORE(find_in_force(&asked, &choice))) {
    return NULL;
  }
  return Py_BuildValue("(sNs)", choice.family->name,
                       clbpy_parameters_object(choice.family, &choice.parameters),
                       clb_source_name(choice.source));
}

static void free_capsule(PyObject *capsule) {
  PyMem_Free(PyCapsule_GetPointer(capsule, override_capsule));
}

// Returns what restore takes.
static PyObject *set_override(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  PyObject *dict = NULL;
  int pin = 0;
  const clb_family *family = NULL;
  clb_parameters parameters;
  if (!PyArg_ParseTuple(arguments, "O&O!p", clbpy_read_question, &asked, &PyDict_Type, &dict,
                        &pin) ||
      !clbpy_check(clb_family_find(asked.name, &family)) ||
      !clbpy_read_values(dict, family, &parameters)) {
    return NULL;
  }
  clb_override *previous = PyMem_Malloc(sizeof *previous);
  if (!previous) return PyErr_NoMemory();
  PyObject *capsule = PyCapsule_New(previous, override_capsule, free_capsule);
  if (!capsule) {
    PyMem_Free(previous);
  } else if (!CLBPY_CORE(clb_override_set(asked.device, family, asked.sample.dtype, &parameters,
                                          pin, previous))) {
    Py_CLEAR(capsule);
  }
  return capsule;
}

static PyObject *restore(PyObject *Py_UNUSED(module), PyObject *capsule) {
  const clb_override *previous = PyCapsule_GetPointer(capsule, override_capsule);
  if (!previous) return NULL;
  if (!clb_is_forked) clb_override_restore(previous);  // a child may leave its parent's `with`
  Py_RETURN_NONE;
}

static PyObject *clear_overrides(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE((clb_overrides_clear(), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *forget_choices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE((clb_choices_forget(), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"clear_overrides", clear_overrides, METH_NOARGS,
     "clear_overrides()\n--\n\nUndo every override and pin, on every device."},
    {"_families", list_families, METH_NOARGS, NULL},
    {"_dtype_name", dtype_name, METH_O, NULL},
    {"_find_device", find_device, METH_O, NULL},
    {"_kernel_name", kernel_name, METH_O, NULL},
    {"_in_force", in_force, METH_O, NULL},
    {"_override", set_override, METH_VARARGS, NULL},
    {"_restore", restore, METH_O, NULL},
    {"_forget_choices", forget_choices, METH_NOARGS, NULL},
    {0},
};

bool clbpy_add_parameters(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
