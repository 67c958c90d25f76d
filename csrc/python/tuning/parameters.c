// The families, the parameters in force, and overrides. clblast._parameters wraps these.
#include "python/tuning/question.h"

#include "database/overrides.h"
#include "tuner/task.h"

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
  return Py_BuildValue("(ssNN)", family->name, family->operation->name,
                       clbpy_shape_object(clb_tuning_shape(family)), parameters);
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

static PyObject *nearest_name(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_guess guess = {0};
  PyObject *names = NULL;
  if (!PyArg_ParseTuple(arguments, "sO!", &guess.typed, &PyTuple_Type, &names)) return NULL;
  for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++) {
    const char *name = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, i), NULL);
    if (!name) return NULL;
    clb_guess_offer(&guess, name);
  }
  return Py_BuildValue("z", guess.nearest);
}

static clb_status find_in_force(const clb_tuning *asked, clb_choice *choice) {
  clb_task task;
  CLB_TRY(clb_task_find(asked, &task));
  return clb_task_in_force(asked->device, &task, choice);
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

// Returns its serial. The pin is a clb_pin, and the advice is for a set that lacks some names.
static PyObject *begin_override(PyObject *Py_UNUSED(module), PyObject *arguments) {
  clb_tuning asked = {0};
  PyObject *dict = NULL;
  int pin = 0;
  const char *advice = NULL;
  if (!PyArg_ParseTuple(arguments, "O&O!i|z", clbpy_read_question, &asked, &PyDict_Type, &dict,
                        &pin, &advice)) {
    return NULL;
  }
  clb_named named = {.is_lenient = pin == CLB_ALWAYS_PINNED};
  if (!clbpy_check(clb_family_find(asked.name, &named.family))) return NULL;
  clb_override override = {asked.device, named.family, asked.sample.dtype, .pin = (clb_pin)pin};
  const bool ok = clbpy_read_values(dict, named, advice, &override.parameters) &&
                  CLBPY_CORE(clb_override_begin(&override));
  PyObject *serial = ok ? PyLong_FromLongLong(override.serial) : NULL;
  if (!serial && override.serial) clb_override_end(override.serial);
  return serial;
}

static PyObject *with_serial(PyObject *number, void (*action)(int64_t serial)) {
  const int64_t serial = PyLong_AsLongLong(number);
  if (PyErr_Occurred()) return NULL;
  if (!clb_is_forked) action(serial);  // a child may leave its parent's `with`
  Py_RETURN_NONE;
}

static PyObject *end_override(PyObject *Py_UNUSED(module), PyObject *serial) {
  return with_serial(serial, clb_override_end);
}

static PyObject *settle_override(PyObject *Py_UNUSED(module), PyObject *serial) {
  return with_serial(serial, clb_override_settle);
}

static PyObject *clear_overrides(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE((clb_overrides_clear(), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *forget_choices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE((clb_choices_forget(true), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"clear_overrides", clear_overrides, METH_NOARGS,
     "clear_overrides()\n--\n\nUndo every override and pin, on every device."},
    {"_families", list_families, METH_NOARGS, NULL},
    {"_dtype_name", dtype_name, METH_O, NULL},
    {"_find_device", find_device, METH_O, NULL},
    {"_kernel_name", kernel_name, METH_O, NULL},
    {"_in_force", in_force, METH_O, NULL},
    {"_nearest_name", nearest_name, METH_VARARGS, NULL},
    {"_override", begin_override, METH_VARARGS, NULL},
    {"_end_override", end_override, METH_O, NULL},
    {"_settle_override", settle_override, METH_O, NULL},
    {"_forget_choices", forget_choices, METH_NOARGS, NULL},
    {0},
};

bool clbpy_add_parameters(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
