// The type Device.
#pragma once

#include "python/base/extension.h"

typedef struct {
  PyObject ob_base;
  clb_device *device;
} clbpy_device;

// The device's queue, which is opened without the GIL at the first call.
bool clbpy_open_queue(clb_device *device, clb_queue **queue);

// Device's private methods, through which tests see and imitate what a user cannot.
PyObject *clbpy_device_twin(clbpy_device *self, PyObject *arguments, PyObject *changes);
PyObject *clbpy_device_facts(clbpy_device *self, PyObject *unused);
PyObject *clbpy_device_memory(clbpy_device *self, PyObject *unused);
PyObject *clbpy_device_programs(clbpy_device *self, PyObject *unused);
