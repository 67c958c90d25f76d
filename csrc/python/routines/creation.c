// asarray, empty and zeros.
#include "python/array/array.h"
#include "python/array/pyopencl.h"
#include "python/base/device.h"
#include "python/routines/call.h"

#include "runtime/memory/transfer.h"

bool clbpy_read_copying(PyObject *object, clbpy_copying *copying) {
  *copying = CLBPY_COPY_IF_NEEDED;
  if (!clbpy_is_given(object)) return true;
  if (!PyBool_Check(object) && !PyArray_IsScalar(object, Bool)) {
    return clbpy_fail(PyExc_TypeError, "copy must be True, False or None, not %.100R", object);
  }
  *copying = PyObject_IsTrue(object) ? CLBPY_COPY_ALWAYS : CLBPY_COPY_NEVER;
  return true;
}

static clbpy_array *refuse_sharing(const char *reason) {
  PyErr_Format(PyExc_ValueError, "copy is False, but x must be copied: %s", reason);
  return NULL;
}

static clbpy_array *share(clb_queue *queue, PyArrayObject *host, clb_dtype dtype) {
  const char *obstacle = clbpy_obstacle_to_sharing(host, dtype);
  if (obstacle) return refuse_sharing(obstacle);
  if (PyArray_SIZE(host) == 0) return clbpy_array_from_numpy(queue, host, dtype);
  if (!clb_device_works_in_place(queue->device)) {
    PyErr_Format(PyExc_ValueError, "copy=False: the device '%s' cannot share the host's memory",
                 queue->device->name);
    return NULL;
  }
  clbpy_array *array = clbpy_array_plan_over(queue, host, dtype);
  if (array && !clbpy_array_allocate(array)) Py_CLEAR(array);
  return array;
}

// The dtype that host data keeps on a device.
static bool natural_dtype(PyObject *object, PyArrayObject *host, const clb_device *device,
                          clb_dtype *dtype) {
  if (clbpy_dtype_of(PyArray_DESCR(host), dtype)) {
    if (clbpy_is_untyped(object) && !clb_device_supports(device, *dtype)) {
      *dtype = clb_dtype_is_complex(*dtype) ? CLB_COMPLEX64 : CLB_FLOAT32;
      return clbpy_check_range(&(clbpy_operand){.name = "x", .given = object, .host = host},
                               *dtype);
    }
    return true;
  }
  return clbpy_fail(
      PyExc_TypeError,
      "x has dtype %S, which no device holds; convert it with dtype=", PyArray_DESCR(host));
}

// Integers may come to be indices, which then need no wait for their check.
static bool note_extremes(clbpy_array *array, PyArrayObject *host) {
  enum { MOST_INDICES = 1 << 22 };  // more are likely to be data, and take long to look through
  const npy_intp size = PyArray_SIZE(host);
  if (!PyArray_ISINTEGER(host) || !clb_dtype_is_integer(array->tensor.dtype) || size == 0 ||
      size > MOST_INDICES) {
    return true;
  }
  array->extremes = clbpy_call_python("clblast._ranges", "extremes", "(O)", host);
  return array->extremes != NULL;
}

static clbpy_array *from_host(PyObject *object, const clb_dtype *wanted, clb_queue *queue,
                              clbpy_copying copying) {
  if (copying == CLBPY_COPY_NEVER && !clbpy_is_host_tensor(object)) {
    return refuse_sharing(clbpy_is_array(object) ? "it changes device" : "it is no NumPy array");
  }
  PyArrayObject *host = clbpy_read_host(object, "x", wanted && !clb_dtype_is_integer(*wanted));
  if (!host) return NULL;
  clb_dtype dtype = wanted ? *wanted : CLB_FLOAT32;
  clbpy_array *array = NULL;
  if (wanted || natural_dtype(object, host, queue->device, &dtype)) {
    array = copying == CLBPY_COPY_NEVER ? share(queue, host, dtype)
                                        : clbpy_array_from_numpy(queue, host, dtype);
  }
  if (array && !note_extremes(array, host)) Py_CLEAR(array);
  Py_DECREF(host);
  return array;
}

static clbpy_array *from_array(clbpy_array *array, clb_dtype dtype, clbpy_copying copying) {
  if (dtype == array->tensor.dtype && copying != CLBPY_COPY_ALWAYS) {
    return (clbpy_array *)Py_NewRef((PyObject *)array);
  }
  if (copying == CLBPY_COPY_NEVER) return refuse_sharing("its dtype changes");
  return clbpy_array_copy(array, dtype, CLBPY_SAME_ORDER);
}

clbpy_array *clbpy_as_array(PyObject *object, const clb_dtype *dtype, clb_device *device,
                            clbpy_copying copying) {
  clbpy_array *array = clbpy_is_array(object) ? (clbpy_array *)object : NULL;
  if (array && (!device || device == array->queue->device)) {
    return from_array(array, dtype ? *dtype : array->tensor.dtype, copying);
  }
  if (array && copying == CLBPY_COPY_NEVER) return refuse_sharing("its device changes");
  clb_queue *queue = clbpy_own_queue_of(object);
  if (queue && (!device || device == queue->device) && copying != CLBPY_COPY_NEVER) {
    return clbpy_array_from_pyopencl(object, dtype, "x");
  }
  if (!device && !clbpy_read_device(NULL, &device)) return NULL;
  return clbpy_open_queue(device, &queue) ? from_host(object, dtype, queue, copying) : NULL;
}

static PyObject *asarray(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                         PyObject *keywords) {
  enum { X, DTYPE, DEVICE, COPY };
  static clbpy_signature signature = {"asarray", 1, 2, .names = {"x", "dtype", "device", "copy"}};
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  clb_dtype dtype = CLB_FLOAT32;
  clb_device *device = NULL;
  clbpy_copying copying = CLBPY_COPY_IF_NEEDED;
  const bool ok = clbpy_parse(&signature, (clbpy_arguments){arguments, count, keywords}, values) &&
                  clbpy_read_dtype(values[DTYPE], &dtype) &&
                  clbpy_read_copying(values[COPY], &copying) &&
                  (!clbpy_is_given(values[DEVICE]) || clbpy_read_device(values[DEVICE], &device));
  if (!ok) return NULL;
  const clb_dtype *wanted = clbpy_is_given(values[DTYPE]) ? &dtype : NULL;
  return (PyObject *)clbpy_as_array(values[X], wanted, device, copying);
}

static bool check_sizes(const clb_extents *shape) {
  for (int i = 0; i < shape->ndim; i++) {
    if (shape->sizes[i] >= 0) continue;
    return clbpy_fail(PyExc_ValueError, "shape %s has a negative size", CLBPY_SHAPE(shape));
  }
  return true;
}

static clbpy_array *allocate(clbpy_signature *signature, clbpy_arguments arguments) {
  enum { SHAPE, DTYPE, DEVICE };
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  clb_tensor like = {0};
  clb_device *device = NULL;
  clb_queue *queue = NULL;
  const bool ok = clbpy_parse(signature, arguments, values) &&
                  clbpy_read_shape(values[SHAPE], &like.shape) && check_sizes(&like.shape) &&
                  clbpy_read_device(values[DEVICE], &device) && clbpy_open_queue(device, &queue);
  if (!ok) return NULL;
  clb_dtype dtype = clbpy_default_dtype(device);
  if (!clbpy_read_dtype(values[DTYPE], &dtype)) return NULL;
  return clbpy_array_new(queue, &like, dtype, CLBPY_C_ORDER);
}

static PyObject *empty(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords) {
  static clbpy_signature signature = {"empty", 1, 2, .names = {"shape", "dtype", "device"}};
  return (PyObject *)allocate(&signature, (clbpy_arguments){arguments, count, keywords});
}

static PyObject *zeros(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                       PyObject *keywords) {
  static clbpy_signature signature = {"zeros", 1, 2, .names = {"shape", "dtype", "device"}};
  clbpy_array *array = allocate(&signature, (clbpy_arguments){arguments, count, keywords});
  const size_t bytes = array ? clb_tensor_bytes(&array->tensor) : 0;
  if (bytes && !CLBPY_CORE(clb_zero(array->queue, array->tensor.buffer, bytes))) Py_CLEAR(array);
  return (PyObject *)array;
}

static PyMethodDef functions[] = {
    {"asarray", CLBPY_FUNCTION(asarray), METH_FASTCALL | METH_KEYWORDS,
     "asarray(x, dtype=None, *, device=None, copy=None)\n--\n\n"
     "An Array of x. Host data is copied before the call returns; an Array is returned as it\n"
     "is, unless copy is True or its dtype or device changes.\n\n"
     "copy=False shares a NumPy array's memory, and raises ValueError where the device\n"
     "cannot. Call synchronize() before you touch that memory."},
    {"empty", CLBPY_FUNCTION(empty), METH_FASTCALL | METH_KEYWORDS,
     "empty(shape, dtype=None, *, device=None)\n--\n\n"
     "An uninitialised Array in C order; by default of float64, where the device has it."},
    {"zeros", CLBPY_FUNCTION(zeros), METH_FASTCALL | METH_KEYWORDS,
     "zeros(shape, dtype=None, *, device=None)\n--\n\n"
     "An Array of zeros in C order; by default of float64, where the device has it."},
    {0},
};

bool clbpy_add_creation(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
