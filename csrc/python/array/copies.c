// Copies of arrays, and assignment to them.
#include "python/array/array.h"
#include "python/array/profile.h"
#include "python/array/pyopencl.h"
#include "python/array/walk.h"

// NumPy's own warning, so that one filter serves both libraries.
static bool warn_if_discarding(clb_dtype from, clb_dtype to) {
  if (!clb_dtype_is_complex(from) || clb_dtype_is_complex(to) || to == CLB_BOOL) return true;
  PyObject *module = PyImport_ImportModule("numpy.exceptions");
  PyObject *category = module ? PyObject_GetAttrString(module, "ComplexWarning") : NULL;
  const bool ok = category && PyErr_WarnFormat(category, 1, "a cast to %s drops imaginary parts",
                                               clb_dtype_name(to)) == 0;
  Py_XDECREF(category);
  Py_XDECREF(module);
  return ok;
}

// `from` is a view of the source.
static bool copy_tensor(const clbpy_array *source, const clb_tensor *from, clbpy_array *to) {
  const int losses_before = clb_loss_count();
  if (!clbpy_require_intact(source) || !warn_if_discarding(from->dtype, to->tensor.dtype))
    return false;
  clb_call core = {.queue = to->queue};
  clbpy_record record;
  clbpy_begin_record(&record);
  const bool ok = CLBPY_CORE(clbpy_tensor_copy(&core, *from, to->tensor));
  if (ok) clbpy_array_mark_written(to, losses_before);
  record.kernel = core.served.family ? core.served.family->name : NULL;
  return clbpy_end_record(&record, ok, "copy", (const clbpy_array *[3]){source, to});
}

clbpy_array *clbpy_array_copy(const clbpy_array *array, clb_dtype dtype, clbpy_order order) {
  clbpy_array *copy = clbpy_array_new(array->queue, &array->tensor, dtype, order);
  if (copy && !copy_tensor(array, &array->tensor, copy)) Py_CLEAR(copy);
  if (copy) copy->is_scalar = array->is_scalar;
  return copy;
}

clbpy_array *clbpy_array_copy_element(const clbpy_array *element) {
  const clb_tensor *from = &element->tensor;
  const size_t size = clb_dtype_size(from->dtype);
  const int losses_before = clb_loss_count();
  if (!clbpy_require_intact(element)) return NULL;
  clbpy_array *copy = clbpy_array_new(element->queue, from, from->dtype, CLBPY_C_ORDER);
  if (!copy) return NULL;
  copy->tensor.conjugate = from->conjugate;
  copy->is_scalar = copy->is_read_only = true;
  if (CLBPY_CORE(clb_copy_bytes(copy->queue, copy->tensor.buffer, from->buffer,
                                (size_t)from->offset * size, size))) {
    clbpy_array_mark_written(copy, losses_before);
  } else {
    Py_CLEAR(copy);
  }
  return copy;
}

bool clbpy_require_writable(const clbpy_array *array, const char *name) {
  if (array->is_read_only && clbpy_owner_of(array)->is_scalar) {
    return clbpy_fail(PyExc_ValueError,
                      "%s is read-only: as in NumPy, x[0] is a copy of an element's value. "
                      "For a view of the element, write x[0, ...]",
                      name);
  }
  if (array->is_read_only) return clbpy_fail(PyExc_ValueError, "%s is read-only", name);
  // Only others' memory can have strides that slicing did not make.
  const bool is_ours = !array->tensor.buffer.host && !array->pyopencl_owner;
  return is_ours || !clb_tensor_overlaps_itself(&array->tensor, 1) ||
         clbpy_fail(PyExc_ValueError, "%s cannot be written: its elements overlap", name);
}

static bool assign_array(clbpy_array *target, const clbpy_array *value) {
  const clb_extents *shape = &target->tensor.shape;
  clb_tensor from;
  clbpy_tensor_set(&from, &value->tensor);
  while (from.shape.ndim > shape->ndim && from.shape.sizes[0] == 1) {
    clbpy_tensor_remove_axis(&from, 0);
  }
  if (!clbpy_tensor_broadcast(&from, shape, 0)) {
    return clbpy_fail(PyExc_ValueError, "value has shape %s, which does not broadcast to %s",
                      CLBPY_SHAPE(&value->tensor.shape), CLBPY_SHAPE(shape));
  }
  // `a[key] += x` ends by assigning a view to itself.
  const bool is_same =
      clb_is_same_tensor(&from, &target->tensor) && from.conjugate == target->tensor.conjugate;
  return is_same || copy_tensor(value, &from, target);
}

static bool assign_host(clbpy_array *target, PyArrayObject *host) {
  const clb_tensor *to = &target->tensor;
  clb_tensor from;
  clbpy_describe_host(host, &from);
  // A shared buffer might be the very memory that the upload reads.
  const bool is_direct = clb_extents_equal(&from.shape, &to->shape) && clbpy_tensor_is_dense(to) &&
                         !to->conjugate && !to->buffer.host;
  if (is_direct) return clbpy_upload(host, target);
  clbpy_array *value = clbpy_array_from_numpy(target->queue, host, to->dtype);
  const bool ok = value && assign_array(target, value);
  Py_XDECREF((PyObject *)value);
  return ok;
}

static bool assign(clbpy_array *target, PyObject *value) {
  if (!clbpy_require_writable(target, "the array") || !clbpy_require_intact(target)) return false;
  const clb_dtype dtype = target->tensor.dtype;
  if (clbpy_is_array(value) && ((clbpy_array *)value)->queue == target->queue) {
    return clbpy_check_cast(value, ((clbpy_array *)value)->tensor.dtype, dtype) &&
           assign_array(target, (clbpy_array *)value);
  }
  if (!clb_dtype_is_integer(dtype) && clbpy_own_queue_of(value) == target->queue) {
    clbpy_array *copy = clbpy_array_from_pyopencl(value, NULL, "value");
    const bool ok = copy && assign_array(target, copy);
    Py_XDECREF((PyObject *)copy);
    return ok;
  }
  PyArrayObject *host = clbpy_read_host(value, "value", !clb_dtype_is_integer(dtype));
  const bool ok = host && assign_host(target, host);
  Py_XDECREF((PyObject *)host);
  return ok;
}

int clbpy_array_assign(clbpy_array *self, PyObject *key, PyObject *value) {
  if (!value) {
    PyErr_SetString(PyExc_TypeError, "an Array's elements cannot be deleted");
    return -1;
  }
  if (clbpy_is_advanced_index(key)) {
    if (!clbpy_require_writable(self, "the array")) return -1;
    PyObject *none =
        clbpy_call_python("clblast.array_api._indexing", "set_items", "(OOO)", self, key, value);
    Py_XDECREF(none);
    return none ? 0 : -1;
  }
  PyObject *target = clbpy_array_view_at(self, key);
  const bool ok = target && assign((clbpy_array *)target, value);
  Py_XDECREF(target);
  return ok ? 0 : -1;
}
