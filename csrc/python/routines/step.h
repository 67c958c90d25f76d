// A call from the package's own Python, on up to three Arrays of one device.
#pragma once

#include "python/array/profile.h"
#include "python/routines/call.h"

enum { CLBPY_STEP_ARRAYS = 3 };

typedef struct {
  clbpy_array *arrays[CLBPY_STEP_ARRAYS];  // the output last; the others may be NULL
  clb_call core;
  int losses_before;
  clbpy_record record;
} clbpy_step;

// For "O!" in PyArg_ParseTuple.
#define CLBPY_ARRAY(step, place) clbpy_array_class, &(step).arrays[place]

// Unless this fails, clbpy_end_step must follow. That gives the output, if all went well.
bool clbpy_begin_step(clbpy_step *work);
PyObject *clbpy_end_step(clbpy_step *work, const char *name, bool ok);
