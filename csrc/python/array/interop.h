// For the length of one call, pyopencl lends us a queue and some arrays. The call's work follows
// the arrays' events, and its own event joins them.
#pragma once

#include "python/array/array.h"

#include "runtime/call/launch.h"

typedef struct {
  PyObject *array;      // pyopencl's
  PyObject *base_data;  // what owns its buffer
  PyArray_Descr *descr;
  clb_tensor tensor;  // with no dtype, since not all of pyopencl's have one
  bool is_elsewhere;  // its own queue is not the call's
  bool is_read_only;

  // For the borrower to set:
  bool is_written;
  PyObject *stand_in;  // released at the close
} clbpy_borrowed;

typedef struct {
  clb_call *core;
  PyObject *queue;  // pyopencl's; borrowed
  int count;
  clbpy_borrowed arrays[CLBPY_MAX_ARGUMENTS];
} clbpy_interop;

// Never imports pyopencl: whoever has one of its arrays has done so.
bool clbpy_is_pyopencl_array(PyObject *object);

// Sets the call's queue. After a success, clbpy_close_interop must follow.
bool clbpy_open_interop(clbpy_interop *interop, PyObject *queue, clb_call *core);
// Checks that an array lies in its buffer, and makes the call wait for its events.
clbpy_borrowed *clbpy_borrow(clbpy_interop *interop, PyObject *array, const char *name);
// Returns pyopencl's event for the work, None for a plan, or NULL unless `ok`.
PyObject *clbpy_close_interop(clbpy_interop *interop, bool ok);

// Classes of pyopencl, each of which stands for one kind of OpenCL object.
typedef enum {
  CLBPY_CL_DEVICE,
  CLBPY_CL_QUEUE,
  CLBPY_CL_MEMORY,
  CLBPY_CL_BUFFER,
  CLBPY_CL_EVENT
} clbpy_cl_class;
// Takes over one reference to a queue, a buffer or an event, even if it fails.
PyObject *clbpy_adopt(clbpy_cl_class kind, void *handle);
bool clbpy_read_handle(clbpy_cl_class kind, PyObject *object, const char *name, void **handle);
