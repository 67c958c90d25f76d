#include "python/array/profile.h"

static PyObject *listener;  // takes each call; NULL while no profile is open

void clbpy_begin_record(clbpy_record *record) {
  *record = (clbpy_record){.is_open = listener && !clb_is_recording()};
  if (!record->is_open) return;
  record->start = clb_seconds();
  clb_record_start(&record->steps);
}

static PyObject *describe_steps(const clb_record *record) {
  static const char *const kinds[] = {
      [CLB_LAUNCH] = "launch", [CLB_UPLOAD] = "upload", [CLB_DOWNLOAD] = "download"};
  PyObject *steps = PyList_New(0);
  for (int i = 0; steps && i < record->count; i++) {
    const clb_step *step = &record->steps[i];
    PyObject *item = Py_BuildValue("(szzLd)", kinds[step->kind], step->file, step->entry,
                                   (long long)step->bytes, step->seconds);
    clbpy_append(&steps, item);
  }
  return steps;
}

// Each one's shape, dtype and bytes.
static PyObject *describe_operands(const clbpy_array *const operands[3], clb_device **device) {
  PyObject *list = PyList_New(0);
  for (int i = 0; list && i < 3; i++) {
    if (!operands[i]) continue;
    const clb_tensor *tensor = &operands[i]->tensor;
    *device = operands[i]->queue->device;
    PyObject *item =
        Py_BuildValue("(Nsn)", clbpy_tuple_of(tensor->shape.sizes, tensor->shape.ndim, 1),
                      clb_dtype_name(tensor->dtype), (Py_ssize_t)clb_tensor_bytes(tensor));
    clbpy_append(&list, item);
  }
  return list;
}

static bool tell_listener(const clbpy_record *record, const char *name,
                          const clbpy_array *const operands[3]) {
  const double seconds = clb_seconds() - record->start;
  PyObject *hearer = Py_XNewRef(listener);  // another thread may have closed the profile
  if (!hearer) return true;
  clb_device *device = NULL;
  PyObject *described = describe_operands(operands, &device);
  PyObject *done = NULL;
  if (described) {
    done = PyObject_CallFunction(hearer, "sNzNLNd", name, clbpy_device_object(device),
                                 record->kernel, described, (long long)record->depth,
                                 describe_steps(&record->steps), seconds);
  }
  Py_XDECREF(done);
  Py_DECREF(hearer);
  return done != NULL;
}

bool clbpy_end_record(clbpy_record *record, bool ok, const char *name,
                      const clbpy_array *const operands[3]) {
  if (!record->is_open) return ok;
  clbpy_drop_gil();
  ok = clbpy_leave_core(clb_record_stop()) && ok && tell_listener(record, name, operands);
  free(record->steps.steps);
  return ok;
}

static PyObject *listen_to_calls(PyObject *Py_UNUSED(module), PyObject *callback) {
  CLBPY_REPLACE(listener, callback == Py_None ? NULL : Py_NewRef(callback));
  Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"_listen", listen_to_calls, METH_O, NULL},
    {0},
};

bool clbpy_add_profile(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
