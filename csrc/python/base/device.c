// The type Device, and the module's functions that concern whole devices.
#include "python/base/arguments.h"
#include "python/base/device.h"

#include "routines/caches.h"

static PyTypeObject *device_type;
static PyObject *known_devices;  // each Device, by the address of its clb_device
// Once the drivers have been listed, finding a device waits for nothing, so it keeps the GIL.
static bool drivers_are_loaded;

PyObject *clbpy_device_object(clb_device *device) {
  PyObject *key = PyLong_FromVoidPtr(device);
  clbpy_device *fresh = key ? PyObject_New(clbpy_device, device_type) : NULL;
  if (fresh) fresh->device = device;
  PyObject *known = fresh ? clbpy_set_default(known_devices, key, (PyObject *)fresh) : NULL;
  Py_XINCREF(known);
  Py_XDECREF((PyObject *)fresh);
  Py_XDECREF(key);
  return known;
}

// Wheels and conda environments bring drivers that the system's loader does not look for.
static clb_status add_advice(clb_status status) {
  if (status != CL_DEVICE_NOT_FOUND) return status;
  clbpy_take_gil();
  PyObject *advice = clbpy_call_python("clblast._drivers", "advise_on_absence", "()");
  const char *text = advice && advice != Py_None ? PyUnicode_AsUTF8AndSize(advice, NULL) : NULL;
  if (text) clb_set_error("%s", text);
  Py_XDECREF(advice);
  clbpy_drop_gil();
  return status;
}

static bool list_devices(clb_device **devices, int *count) {
  if (drivers_are_loaded) return clbpy_check(clb_devices(devices, count));
  if (!CLBPY_CORE(add_advice(clb_devices(devices, count)))) return false;
  drivers_are_loaded = true;
  return true;
}

static bool find_device(PyObject *description, clb_device **device) {
  const char *text = NULL;
  return description && clbpy_read_text(description, "device", &text) &&
         clbpy_check(clb_device_find(text, device));
}

bool clbpy_read_device(PyObject *object, clb_device **device) {
  if (object && Py_IS_TYPE(object, device_type)) {
    *device = ((clbpy_device *)object)->device;
    return true;
  }
  clb_device *devices = NULL;
  int count = 0;
  if (!drivers_are_loaded && !list_devices(&devices, &count)) return false;
  if (!clbpy_is_given(object)) return clbpy_check(clb_default_device(device));
  if (PyUnicode_Check(object)) return find_device(object, device);
  if (!PyArray_IsIntegerScalar(object) || PyBool_Check(object)) {
    return clbpy_fail(PyExc_TypeError,
                      "device must be a Device, an index, 'gpu', 'cpu' or part of a name, not %s",
                      CLBPY_TYPE_NAME(object));
  }
  const Py_ssize_t index = PyNumber_AsSsize_t(object, NULL);
  if (PyErr_Occurred() || !list_devices(&devices, &count)) return false;
  if (index < 0 || index >= count) {
    return clbpy_fail(PyExc_ValueError, "device is %zd, but the indices run from 0 to %d", index,
                      count - 1);
  }
  *device = &devices[index];
  return true;
}

bool clbpy_open_queue(clb_device *device, clb_queue **queue) {
  *queue = clb_device_queue_if_open(device);
  return *queue || CLBPY_CORE(clb_device_queue(device, queue));
}

static clb_status finish(clb_device *device) {
  clb_queue *queue = clb_device_queue_if_open(device);
  return queue ? clb_queue_finish(queue) : CLB_OK;
}

static PyObject *device_synchronize(clbpy_device *self, PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE(finish(self->device)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *device_supports(clbpy_device *self, PyObject *object) {
  clb_dtype dtype = CLB_FLOAT64;  // np.dtype(None)
  if (clbpy_read_dtype(object, &dtype)) {
    return PyBool_FromLong(clb_device_supports(self->device, dtype));
  }
  if (!PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
  // A dtype that no device has is an answer; something that is no dtype is an error.
  PyErr_Clear();
  PyArray_Descr *descr = NULL;
  if (!PyArray_DescrConverter(object, &descr)) return NULL;
  Py_DECREF(descr);
  Py_RETURN_FALSE;
}

// Decoded leniently, since drivers promise no encoding.
static PyObject *device_text(clbpy_device *self, void *offset) {
  return PyUnicode_FromFormat("%s", (const char *)self->device + *(const size_t *)offset);
}

static PyObject *device_kind(clbpy_device *self, void *Py_UNUSED(unused)) {
  return PyUnicode_FromString(clb_device_type_name(self->device->type));
}

static PyObject *device_why_unusable(clbpy_device *self, void *Py_UNUSED(unused)) {
  return Py_BuildValue("z", self->device->why_unusable);
}

static PyObject *device_repr(clbpy_device *self) {
  const clb_device *device = self->device;
  const char *why = device->why_unusable;
  return PyUnicode_FromFormat("<Device '%s' (%s, %s%s%s)%s%s>", device->name,
                              clb_device_type_name(device->type), device->architecture,
                              device->architecture[0] ? ", " : "", device->driver,
                              why ? ", unusable: " : "", why ? why : "");
}

static PyObject *device_html(clbpy_device *self, PyObject *Py_UNUSED(unused)) {
  return clbpy_call_python("clblast._devices", "device_html", "(O)", self);
}

// A Device is pickled as its name, which means more in another process than an index does.
static PyObject *device_reduce(clbpy_device *self, PyObject *Py_UNUSED(unused)) {
  PyObject *restore = PyObject_GetAttrString((PyObject *)device_type, "_restore");
  return Py_BuildValue("N(is)", restore, CLBPY_PICKLE_FORMAT, self->device->name);
}

static PyObject *device_restore(PyObject *Py_UNUSED(type), PyObject *arguments) {
  int version = 0;
  PyObject *name = NULL;
  if (!clbpy_check_pickle_format(arguments)) return NULL;
  if (!PyArg_ParseTuple(arguments, "iU", &version, &name)) return NULL;
  return clbpy_call_python("clblast._unpickling", "find_device", "(O)", name);
}

static PyObject *device_itself(PyObject *self, PyObject *Py_UNUSED(unused)) {
  return Py_NewRef(self);
}

#define TEXT_FACT(field, doc)                           \
  {                                                     \
#field, (getter)device_text, NULL, doc, &(size_t) { \
      offsetof(clb_device, field)                       \
    }                                                   \
  }

static PyGetSetDef device_attributes[] = {
    TEXT_FACT(name, "The device's name."),
    TEXT_FACT(vendor, "Its maker, such as 'NVIDIA', 'AMD' or 'Intel'."),
    TEXT_FACT(architecture, "Such as 'sm_90', 'gfx90a' or 'avx2'; empty if unknown."),
    TEXT_FACT(driver, "The OpenCL platform and its version."),
    {"type", (getter)device_kind, NULL, "'gpu', 'cpu' or 'accelerator'.", NULL},
    {"why_unusable", (getter)device_why_unusable, NULL, "Why clblast cannot use it, or None.",
     NULL},
    {0},
};

static PyMethodDef device_methods[] = {
    {"supports", CLBPY_FUNCTION(device_supports), METH_O,
     "supports($self, dtype, /)\n--\n\nWhether the device can hold and compute in a dtype."},
    {"synchronize", CLBPY_FUNCTION(device_synchronize), METH_NOARGS,
     "synchronize($self, /)\n--\n\nWait for the work queued on the device."},
    {"_repr_html_", CLBPY_FUNCTION(device_html), METH_NOARGS, NULL},
    {"__reduce__", CLBPY_FUNCTION(device_reduce), METH_NOARGS, NULL},
    {"__copy__", device_itself, METH_NOARGS, NULL},
    {"__deepcopy__", device_itself, METH_O, NULL},
    {"_restore", device_restore, METH_VARARGS | METH_CLASS, NULL},
    {"_twin", CLBPY_FUNCTION(clbpy_device_twin), METH_VARARGS | METH_KEYWORDS, NULL},
    {"_facts", CLBPY_FUNCTION(clbpy_device_facts), METH_NOARGS, NULL},
    {"_memory", CLBPY_FUNCTION(clbpy_device_memory), METH_NOARGS, NULL},
    {"_programs", CLBPY_FUNCTION(clbpy_device_programs), METH_NOARGS, NULL},
    {0},
};

static PyType_Slot device_slots[] = {
    {Py_tp_doc, "An OpenCL device. Get one from devices() or default_device()."},
    {Py_tp_repr, device_repr},
    {Py_tp_getset, device_attributes},
    {Py_tp_methods, device_methods},
    {0},
};

static PyObject *devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  clb_device *all = NULL;
  int count = 0;
  PyObject *list = list_devices(&all, &count) ? PyList_New(0) : NULL;
  for (int i = 0; list && i < count; i++) clbpy_append(&list, clbpy_device_object(&all[i]));
  return list;
}

static PyObject *default_device(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  clb_device *device = NULL;
  return clbpy_read_device(NULL, &device) ? clbpy_device_object(device) : NULL;
}

static bool parse_device(clbpy_signature *signature, clbpy_arguments arguments,
                         clb_device **device) {
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  return clbpy_parse(signature, arguments, values) && clbpy_read_device(values[0], device);
}

static PyObject *set_default_device(PyObject *Py_UNUSED(module), PyObject *const *values,
                                    Py_ssize_t count, PyObject *keywords) {
  static clbpy_signature signature = {"set_default_device", 1, 1, .names = {"device"}};
  clb_device *device = NULL;
  if (!parse_device(&signature, (clbpy_arguments){values, count, keywords}, &device)) return NULL;
  if (!clbpy_check(clb_device_check_usable(device))) return NULL;
  clb_set_default_device(values[0] == Py_None ? NULL : device);
  Py_RETURN_NONE;
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *const *values, Py_ssize_t count,
                             PyObject *keywords) {
  static clbpy_signature signature = {"synchronize", 0, 1, .names = {"device"}};
  clb_device *device = NULL;
  if (!parse_device(&signature, (clbpy_arguments){values, count, keywords}, &device)) return NULL;
  return CLBPY_CORE(finish(device)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *fill_cache(PyObject *Py_UNUSED(module), PyObject *const *values, Py_ssize_t count,
                            PyObject *keywords) {
  static clbpy_signature signature = {"fill_cache", 0, 1, .names = {"device"}};
  clb_device *device = NULL;
  if (!parse_device(&signature, (clbpy_arguments){values, count, keywords}, &device)) return NULL;
  return CLBPY_CORE(clb_fill_cache(device)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *clear_cache(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE(clb_clear_cache()) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"devices", devices, METH_NOARGS, "devices()\n--\n\nEvery OpenCL device of this machine."},
    {"default_device", default_device, METH_NOARGS,
     "default_device()\n--\n\n"
     "The device that was set, else CLBLAST_DEVICE, else the strongest GPU, else the CPU."},
    {"set_default_device", CLBPY_FUNCTION(set_default_device), METH_FASTCALL | METH_KEYWORDS,
     "set_default_device(device)\n--\n\n"
     "Choose the default device, for all threads: a Device, an index, 'gpu', 'cpu' or part\n"
     "of a name. None undoes the choice."},
    {"synchronize", CLBPY_FUNCTION(synchronize), METH_FASTCALL | METH_KEYWORDS,
     "synchronize(device=None)\n--\n\n"
     "Wait for the work queued on a device. Reading a result waits by itself."},
    {"fill_cache", CLBPY_FUNCTION(fill_cache), METH_FASTCALL | METH_KEYWORDS,
     "fill_cache(device=None)\n--\n\n"
     "Compile now what common calls need, in every dtype that the device has."},
    {"clear_cache", clear_cache, METH_NOARGS,
     "clear_cache()\n--\n\n"
     "Forget compiled programs, in memory and on disk, and free idle device memory."},
    {0},
};

bool clbpy_add_devices(PyObject *module) {
  known_devices = PyDict_New();
  if (!known_devices) return false;
  device_type = clbpy_add_type(module, "clblast.Device", sizeof(clbpy_device), device_slots);
  return device_type && PyModule_AddFunctions(module, functions) == 0;
}
