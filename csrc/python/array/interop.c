#include "python/array/interop.h"

#include "runtime/call/borrowing.h"
#include "runtime/queue/backlog.h"

static const char *const class_names[] = {"Device", "CommandQueue", "MemoryObjectHolder", "Buffer",
                                          "Event"};

// NULL until the program has imported it.
static PyTypeObject *find_array_type(void) {
  PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "pyopencl.array");
  PyObject *type = module ? PyObject_GetAttrString(module, "Array") : NULL;
  if (!type) PyErr_Clear();
  if (type && !PyType_Check(type)) Py_CLEAR(type);
  return (PyTypeObject *)type;
}

bool clbpy_is_pyopencl_array(PyObject *object) {
  static PyTypeObject *type;
  if (PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_IMMUTABLETYPE)) return false;  // one from C
  if (!type) type = find_array_type();
  return type && PyObject_TypeCheck(object, type);
}

// Borrowed.
static PyObject *class_of(clbpy_cl_class kind) {
  static PyObject *classes[CLB_COUNT(class_names)];
  if (classes[kind]) return classes[kind];
  PyObject *module = PyImport_ImportModule("pyopencl");
  classes[kind] = module ? PyObject_GetAttrString(module, class_names[kind]) : NULL;
  Py_XDECREF(module);
  return classes[kind];
}

PyObject *clbpy_adopt(clbpy_cl_class kind, void *handle) {
  PyObject *type = class_of(kind);
  PyObject *theirs =
      type ? PyObject_CallMethod(type, "from_int_ptr", "nO", (Py_ssize_t)handle, Py_False) : NULL;
  if (theirs) return theirs;
  if (kind == CLBPY_CL_QUEUE) clReleaseCommandQueue(handle);
  if (kind == CLBPY_CL_BUFFER) clReleaseMemObject(handle);
  if (kind == CLBPY_CL_EVENT) clReleaseEvent(handle);
  return NULL;
}

bool clbpy_read_handle(clbpy_cl_class kind, PyObject *object, const char *name, void **handle) {
  PyObject *type = class_of(kind);
  if (!type) return false;
  if (!PyObject_TypeCheck(object, (PyTypeObject *)type)) {
    return clbpy_fail(PyExc_TypeError, "%s: expected a pyopencl.%s, not %s", name,
                      class_names[kind], CLBPY_TYPE_NAME(object));
  }
  static PyObject *attribute;  // a call reads dozens, and CPython caches only interned names
  if (!attribute) attribute = PyUnicode_InternFromString("int_ptr");
  PyObject *number = attribute ? PyObject_GetAttr(object, attribute) : NULL;
  *handle = number ? PyLong_AsVoidPtr(number) : NULL;
  Py_XDECREF(number);
  return *handle || !PyErr_Occurred();
}

static clb_status begin(clb_call *core, cl_command_queue handle) {
  CLB_TRY(clb_queue_borrow(handle, &core->queue));
  clb_backlog_watch(core->queue);
  core->keeps_event = true;
  return clb_call_begin(core, 0, NULL);
}

static void give_back(clb_queue *queue) {
  clb_backlog_unwatch(queue);
  clb_queue_release(queue);
}

bool clbpy_open_interop(clbpy_interop *interop, PyObject *queue, clb_call *core) {
  interop->core = core;
  interop->queue = queue;
  interop->count = 0;
  void *handle = NULL;
  if (clbpy_read_handle(CLBPY_CL_QUEUE, queue, "queue", &handle) &&
      CLBPY_CORE(begin(core, handle))) {
    return true;
  }
  if (core->queue) give_back(core->queue);
  return false;
}

// A call follows its own queue's events already.
static clb_status follow(clb_call *core, cl_event event) {
  const clb_queue *queue = core->queue;
  cl_command_queue source = NULL;
  cl_int progress = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&source, NULL);
  if (source && (source == queue->handle || source == queue->borrowed)) return CLB_OK;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
  if (progress == CL_COMPLETE) return CLB_OK;
  if (source) clFlush(source);  // or the event might never come
  return clb_call_begin(core, 1, &event);
}

static bool follow_all(clb_call *core, PyObject *events, const char *name) {
  for (Py_ssize_t i = 0; i < PyList_Size(events); i++) {
    void *event = NULL;
    if (!clbpy_read_handle(CLBPY_CL_EVENT, PyList_GetItem(events, i), name, &event)) return false;
    if (!clbpy_check(follow(core, event))) return false;
  }
  return true;
}

static bool read_layout(clbpy_borrowed *borrowed, PyObject *shape, PyObject *strides,
                        const char *name) {
  clb_tensor *tensor = &borrowed->tensor;
  const int64_t width = (int64_t)PyDataType_ELSIZE(borrowed->descr);
  clb_extents steps;
  if (!clbpy_read_shape(shape, &tensor->shape) || !clbpy_read_shape(strides, &steps)) return false;
  bool is_whole = width > 0 && steps.ndim == tensor->shape.ndim && tensor->offset % width == 0;
  for (int i = 0; is_whole && i < steps.ndim; i++) {
    is_whole = tensor->shape.sizes[i] <= 1 || steps.sizes[i] % width == 0;
    tensor->strides[i] = steps.sizes[i] / width;
  }
  if (!is_whole) {
    return clbpy_fail(PyExc_ValueError,
                      "%s has offset %lld and strides %R, which are not whole elements of %S", name,
                      (long long)tensor->offset, strides, borrowed->descr);
  }
  tensor->offset /= width;
  return true;
}

// In floating point, since nothing bounds the strides.
static bool lies_in_buffer(const clbpy_borrowed *borrowed) {
  const clb_tensor *tensor = &borrowed->tensor;
  double lowest = (double)tensor->offset;
  double highest = lowest;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const double distance = (double)(tensor->shape.sizes[i] - 1) * (double)tensor->strides[i];
    *(distance < 0 ? &lowest : &highest) += distance;
  }
  return lowest >= 0 &&
         (highest + 1) * (double)PyDataType_ELSIZE(borrowed->descr) <= (double)tensor->buffer.bytes;
}

static bool read_buffer(const clb_queue *queue, clbpy_borrowed *borrowed, const char *name) {
  if (!clbpy_shape_is_addressable(&borrowed->tensor.shape, CLB_COMPLEX128)) {
    return clbpy_fail(PyExc_ValueError, "%s has more elements than any memory", name);
  }
  if (clb_extents_size(&borrowed->tensor.shape) == 0) return true;
  void *handle = NULL;
  if (!clbpy_read_handle(CLBPY_CL_MEMORY, borrowed->base_data, name, &handle)) return false;
  const clb_status status = clb_buffer_borrow(queue, handle, &borrowed->tensor.buffer);
  if (status == CL_INVALID_MEM_OBJECT) {
    return clbpy_fail(PyExc_ValueError, "%s cannot be used: %s", name, clb_last_error());
  }
  if (!clbpy_check(status)) return false;
  cl_mem_flags flags = 0;
  const cl_int code = clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  if (!clbpy_check(clb_check(code, "use the given buffer"))) return false;
  borrowed->is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
  return lies_in_buffer(borrowed) ||
         clbpy_fail(PyExc_ValueError, "%s reaches outside its buffer of %zu bytes", name,
                    borrowed->tensor.buffer.bytes);
}

static bool read_array(clbpy_interop *interop, clbpy_borrowed *borrowed, PyObject *fields,
                       const char *name) {
  PyObject *shape = NULL;
  PyObject *strides = NULL;
  PyObject *queue = NULL;
  PyObject *events = NULL;
  long long offset = 0;
  if (!PyArg_ParseTuple(fields, "O!OOLOOO!", &PyArrayDescr_Type, &borrowed->descr, &shape, &strides,
                        &offset, &borrowed->base_data, &queue, &PyList_Type, &events)) {
    return false;
  }
  borrowed->tensor.offset = offset;
  borrowed->is_elsewhere = queue != interop->queue;
  if (!PyDataType_ISNOTSWAPPED(borrowed->descr)) {
    return clbpy_fail(PyExc_TypeError, "%s has dtype %R, whose bytes are swapped", name,
                      borrowed->descr);
  }
  return read_layout(borrowed, shape, strides, name) &&
         read_buffer(interop->core->queue, borrowed, name) &&
         follow_all(interop->core, events, name);
}

static PyObject *fields_of(PyObject *array) {
  static PyObject *getter;
  if (!getter) {
    getter = clbpy_call_python("operator", "attrgetter", "(sssssss)", "dtype", "shape", "strides",
                               "offset", "base_data", "queue", "events");
  }
  return getter ? PyObject_CallFunctionObjArgs(getter, array, NULL) : NULL;
}

clbpy_borrowed *clbpy_borrow(clbpy_interop *interop, PyObject *array, const char *name) {
  clbpy_borrowed *borrowed = &interop->arrays[interop->count];
  *borrowed = (clbpy_borrowed){.array = array};
  PyObject *fields = fields_of(array);
  const bool ok = fields && read_array(interop, borrowed, fields, name);
  if (ok) {
    Py_INCREF(borrowed->array);
    Py_INCREF(borrowed->base_data);
    Py_INCREF((PyObject *)borrowed->descr);
    interop->count++;
  }
  Py_XDECREF(fields);
  return ok ? borrowed : NULL;
}

// An input on another queue needs the event too, or that queue could overwrite it too soon.
static bool add_event(const clbpy_borrowed *borrowed, PyObject *event) {
  if (!borrowed->is_written && !borrowed->is_elsewhere) return true;
  PyObject *none = PyObject_CallMethod(borrowed->array, "add_event", "O", event);
  Py_XDECREF(none);
  return none != NULL;
}

PyObject *clbpy_close_interop(clbpy_interop *interop, bool ok) {
  cl_event handle = NULL;
  const clb_status status = clb_call_end(interop->core, CLB_OK, ok ? &handle : NULL);
  give_back(interop->core->queue);
  PyObject *event = NULL;
  if (ok && clbpy_check(status)) {
    event = handle ? clbpy_adopt(CLBPY_CL_EVENT, handle) : Py_NewRef(Py_None);
  } else if (handle) {
    clReleaseEvent(handle);
  }
  for (const clbpy_borrowed *borrowed = interop->arrays;
       borrowed < interop->arrays + interop->count; borrowed++) {
    if (event && handle && !add_event(borrowed, event)) Py_CLEAR(event);
    Py_XDECREF(borrowed->stand_in);
    Py_DECREF(borrowed->array);
    Py_DECREF(borrowed->base_data);
    Py_DECREF(borrowed->descr);
  }
  return event;
}
