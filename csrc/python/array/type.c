// Array's attributes, methods and operators.
#include "python/array/array.h"
#include "python/array/methods.h"
#include "python/array/pyopencl.h"

#include <structmember.h>

static PyObject *get_shape(clbpy_array *self, void *Py_UNUSED(unused)) {
  return clbpy_tuple_of(self->tensor.shape.sizes, self->tensor.shape.ndim, 1);
}

static PyObject *get_strides(clbpy_array *self, void *Py_UNUSED(unused)) {
  const clb_tensor *tensor = &self->tensor;
  return clbpy_tuple_of(tensor->strides, tensor->shape.ndim,
                        (int64_t)clb_dtype_size(tensor->dtype));
}

static PyObject *get_ndim(clbpy_array *self, void *Py_UNUSED(unused)) {
  return PyLong_FromLong(self->tensor.shape.ndim);
}

static PyObject *get_size(clbpy_array *self, void *Py_UNUSED(unused)) {
  return PyLong_FromLongLong(clb_extents_size(&self->tensor.shape));
}

static PyObject *get_nbytes(clbpy_array *self, void *Py_UNUSED(unused)) {
  return PyLong_FromSize_t(clb_tensor_bytes(&self->tensor));
}

static PyObject *get_dtype(clbpy_array *self, void *Py_UNUSED(unused)) {
  return (PyObject *)clbpy_dtype_object(self->tensor.dtype);
}

static PyObject *get_device(clbpy_array *self, void *Py_UNUSED(unused)) {
  return clbpy_device_object(self->queue->device);
}

static PyObject *get_base(clbpy_array *self, void *Py_UNUSED(unused)) {
  return Py_NewRef(self->owner ? (PyObject *)self->owner : Py_None);
}

// Whether nobody else can write to its memory.
static bool is_private(const clbpy_array *owner) {
  return !owner->shared && !owner->pyopencl_owner;
}

// It changes with every write, and is None where that could go unseen.
static PyObject *get_version(clbpy_array *self, void *Py_UNUSED(unused)) {
  const clbpy_array *owner = clbpy_owner_of(self);
  return is_private(owner) ? PyLong_FromLongLong(owner->written_at) : Py_NewRef(Py_None);
}

static PyObject *get_extremes(clbpy_array *self, void *Py_UNUSED(unused)) {
  const clbpy_array *owner = clbpy_owner_of(self);
  return Py_NewRef(owner->extremes && is_private(owner) ? owner->extremes : Py_None);
}

// Only an owner takes them, since a view's would say nothing of the other elements.
static int set_extremes(clbpy_array *self, PyObject *extremes, void *Py_UNUSED(unused)) {
  if (!self->owner) CLBPY_REPLACE(self->extremes, Py_XNewRef(extremes));
  return 0;
}

static PyObject *get_is_conjugated(clbpy_array *self, void *Py_UNUSED(unused)) {
  return PyBool_FromLong(self->tensor.conjugate);
}

static PyObject *get_itemsize(clbpy_array *self, void *Py_UNUSED(unused)) {
  return PyLong_FromSize_t(clb_dtype_size(self->tensor.dtype));
}

static PyObject *get_part(clbpy_array *self, void *name) {
  return clbpy_call_python("clblast.array_api", name, "(O)", self);
}

static int set_part(clbpy_array *self, PyObject *value, void *name) {
  PyObject *part = get_part(self, name);
  const int status = part ? clbpy_array_assign((clbpy_array *)part, Py_Ellipsis, value) : -1;
  Py_XDECREF(part);
  return status;
}

// Above an ndarray's, for those of its kin that go by this rather than by __array_ufunc__.
static PyObject *get_priority(clbpy_array *Py_UNUSED(self), void *Py_UNUSED(unused)) {
  return PyFloat_FromDouble(100);
}

static PyObject *get_transpose(clbpy_array *self, void *Py_UNUSED(unused)) {
  clb_tensor tensor = self->tensor;
  const int ndim = tensor.shape.ndim;
  for (int i = 0; i < ndim / 2; i++) clbpy_tensor_swap_axes(&tensor, i, ndim - 1 - i);
  return clbpy_array_view(self, &tensor);
}

static clb_tensor conjugated(clb_tensor tensor) {
  tensor.conjugate = clb_dtype_is_complex(tensor.dtype) && !tensor.conjugate;
  return tensor;
}

static PyObject *view_transposed(clbpy_array *self, clb_tensor tensor, const char *name) {
  const int ndim = tensor.shape.ndim;
  if (ndim < 2) {
    return PyErr_Format(PyExc_ValueError, "%s needs two axes or more, but the shape is %s", name,
                        CLBPY_SHAPE(&tensor.shape));
  }
  clbpy_tensor_swap_axes(&tensor, ndim - 2, ndim - 1);
  return clbpy_array_view(self, &tensor);
}

static PyObject *get_matrix_transpose(clbpy_array *self, void *Py_UNUSED(unused)) {
  return view_transposed(self, self->tensor, "mT");
}

static PyObject *get_adjoint(clbpy_array *self, void *Py_UNUSED(unused)) {
  return view_transposed(self, conjugated(self->tensor), "mH");
}

// As in NumPy, a real array is its own conjugate.
static PyObject *array_conj(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  if (!clb_dtype_is_complex(self->tensor.dtype)) return Py_NewRef((PyObject *)self);
  const clb_tensor tensor = conjugated(self->tensor);
  PyObject *view = clbpy_array_view(self, &tensor);
  if (!view) return NULL;
  clbpy_array *copy = clbpy_array_copy((clbpy_array *)view, tensor.dtype, CLBPY_SAME_ORDER);
  Py_DECREF(view);
  return (PyObject *)copy;
}

static Py_ssize_t array_length(clbpy_array *self) {
  if (self->tensor.shape.ndim > 0) return self->tensor.shape.sizes[0];
  PyErr_SetString(PyExc_TypeError, "an Array with no axes has no length");
  return -1;
}

static PyObject *array_item(clbpy_array *self, Py_ssize_t index) {
  PyObject *key = array_length(self) < 0 ? NULL : PyLong_FromSsize_t(index);
  PyObject *item = key ? clbpy_array_subscript(self, key) : NULL;
  Py_XDECREF(key);
  return item;
}

static PyObject *array_iter(clbpy_array *self) {
  return array_length(self) < 0 ? NULL : PySeqIter_New((PyObject *)self);
}

static PyObject *array_as_scalar(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  clbpy_array_make_result(self);
  return Py_NewRef((PyObject *)self);
}

static PyObject *array_copy(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  return (PyObject *)clbpy_array_copy(self, self->tensor.dtype, CLBPY_C_ORDER);
}

static PyObject *array_astype(clbpy_array *self, PyObject *const *arguments, Py_ssize_t count,
                              PyObject *keywords) {
  static clbpy_signature signature = {"astype", 1, 1, .names = {"dtype", "copy"}};
  bool copies = true;
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  clb_dtype dtype = clbpy_default_dtype(self->queue->device);
  if (!clbpy_parse(&signature, (clbpy_arguments){arguments, count, keywords}, values)) return NULL;
  if (!clbpy_read_dtype(values[0], &dtype) || !clbpy_read_flag(values[1], "copy", &copies))
    return NULL;
  if (!copies && dtype == self->tensor.dtype) return Py_NewRef((PyObject *)self);
  return (PyObject *)clbpy_array_copy(self, dtype, CLBPY_SAME_ORDER);
}

static PyObject *array_numpy(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  return clbpy_array_to_numpy(self);
}

static PyObject *array_for_numpy(clbpy_array *self, PyObject *const *arguments, Py_ssize_t count,
                                 PyObject *keywords) {
  static clbpy_signature signature = {"__array__", 0, 2, .names = {"dtype", "copy"}};
  PyObject *values[CLBPY_MAX_ARGUMENTS];
  clbpy_copying copying = CLBPY_COPY_IF_NEEDED;
  if (!clbpy_parse(&signature, (clbpy_arguments){arguments, count, keywords}, values)) return NULL;
  if (!clbpy_read_copying(values[1], &copying)) return NULL;
  if (copying == CLBPY_COPY_NEVER) {
    return PyErr_Format(PyExc_ValueError, "copy is False, but an Array reaches NumPy as a copy");
  }
  PyObject *host = clbpy_array_to_numpy(self);
  if (!host || !clbpy_is_given(values[0])) return host;
  PyArray_Descr *descr = NULL;
  PyObject *cast = PyArray_DescrConverter(values[0], &descr)
                       ? PyArray_FromArray((PyArrayObject *)host, descr, NPY_ARRAY_FORCECAST)
                       : NULL;
  Py_DECREF(host);
  return cast;
}

static PyObject *array_only_item(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  if (clb_extents_size(&self->tensor.shape) != 1) {
    return PyErr_Format(PyExc_TypeError, "an Array of shape %s is not one number; use numpy()",
                        CLBPY_SHAPE(&self->tensor.shape));
  }
  PyObject *host = clbpy_array_to_numpy(self);
  PyObject *item = host ? PyObject_CallMethod(host, "item", NULL) : NULL;
  Py_XDECREF(host);
  return item;
}

static PyObject *convert_only_item(clbpy_array *self, PyTypeObject *type) {
  PyObject *item = array_only_item(self, NULL);
  PyObject *converted = item ? PyObject_CallFunctionObjArgs((PyObject *)type, item, NULL) : NULL;
  Py_XDECREF(item);
  return converted;
}

static PyObject *array_int(clbpy_array *self) {
  return convert_only_item(self, &PyLong_Type);
}

static PyObject *array_index(clbpy_array *self) {
  const clb_tensor *tensor = &self->tensor;
  const bool is_integer = clb_dtype_is_integer(tensor->dtype) && tensor->dtype != CLB_BOOL;
  if (is_integer && tensor->shape.ndim == 0) return array_int(self);
  return PyErr_Format(PyExc_TypeError,
                      "only an integer Array with no axes is an index, not one of %s and shape %s; "
                      "int() converts any of one element",
                      clb_dtype_name(tensor->dtype), CLBPY_SHAPE(&tensor->shape));
}

static PyObject *array_round(clbpy_array *self, PyObject *digits) {
  PyObject *item = array_only_item(self, NULL);
  PyObject *method = item ? PyObject_GetAttrString(item, "__round__") : NULL;
  PyObject *rounded = method ? PyObject_Call(method, digits, NULL) : NULL;
  Py_XDECREF(method);
  Py_XDECREF(item);
  return rounded;
}

static PyObject *array_float(clbpy_array *self) {
  return convert_only_item(self, &PyFloat_Type);
}

static PyObject *array_complex(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  return convert_only_item(self, &PyComplex_Type);
}

static int array_bool(clbpy_array *self) {
  PyObject *truth = convert_only_item(self, &PyBool_Type);
  const int result = truth ? truth == Py_True : -1;
  Py_XDECREF(truth);
  return result;
}

static int array_contains(PyObject *self, PyObject *value) {
  PyObject *found = clbpy_call_python("clblast._numpy.methods", "contains", "(OO)", self, value);
  const int result = found ? PyObject_IsTrue(found) : -1;
  Py_XDECREF(found);
  return result;
}

static PyObject *array_repr(clbpy_array *self) {
  return clbpy_call_python("clblast._format", "format_array", "(O)", self);
}

static PyObject *array_html(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  return clbpy_call_python("clblast._format", "array_html", "(O)", self);
}

static PyObject *array_format(clbpy_array *self, PyObject *specification) {
  const char *format = NULL;
  if (!clbpy_read_text(specification, "the format", &format)) return NULL;
  if (!*format) return PyObject_Str((PyObject *)self);
  PyObject *item = array_only_item(self, NULL);
  PyObject *text = item ? PyObject_Format(item, specification) : NULL;
  Py_XDECREF(item);
  return text;
}

static PyObject *array_ufunc(PyObject *Py_UNUSED(self), PyObject *arguments, PyObject *keywords) {
  return clbpy_call_python("clblast._numpy", "call_ufunc", "(OO)", arguments,
                           keywords ? keywords : Py_None);
}

static PyObject *array_function(PyObject *Py_UNUSED(self), PyObject *arguments) {
  return clbpy_call_python("clblast._numpy", "call_function", "O", arguments);
}

static PyObject *array_positive(clbpy_array *self) {
  return (PyObject *)clbpy_array_copy(self, self->tensor.dtype, CLBPY_SAME_ORDER);
}

static PyObject *array_reduce(clbpy_array *self, PyObject *Py_UNUSED(unused)) {
  PyObject *host = clbpy_array_to_numpy(self);
  if (!host) return NULL;
  PyObject *restore = PyObject_GetAttrString((PyObject *)clbpy_array_class, "_restore");
  return Py_BuildValue("N(iNs)", restore, CLBPY_PICKLE_FORMAT, host, self->queue->device->name);
}

static PyObject *array_restore(PyObject *Py_UNUSED(type), PyObject *arguments) {
  int version = 0;
  PyObject *host = NULL;
  PyObject *name = NULL;
  if (!clbpy_check_pickle_format(arguments)) return NULL;
  if (!PyArg_ParseTuple(arguments, "iO!U", &version, &PyArray_Type, &host, &name)) return NULL;
  return clbpy_call_python("clblast._unpickling", "restore_array", "(iOO)", version, host, name);
}

static PyGetSetDef attributes[] = {
    {"shape", (getter)get_shape, NULL, "The size of each axis.", NULL},
    {"strides", (getter)get_strides, NULL, "The step along each axis, in bytes.", NULL},
    {"ndim", (getter)get_ndim, NULL, "The number of axes.", NULL},
    {"size", (getter)get_size, NULL, "The number of elements.", NULL},
    {"nbytes", (getter)get_nbytes, NULL, "The bytes that the elements take.", NULL},
    {"itemsize", (getter)get_itemsize, NULL, "The bytes of one element.", NULL},
    {"dtype", (getter)get_dtype, NULL, "The elements' NumPy dtype.", NULL},
    {"device", (getter)get_device, NULL, "The Device that holds the array.", NULL},
    {"base", (getter)get_base, NULL, "The Array that a view is of, or None.", NULL},
    {"T", (getter)get_transpose, NULL, "A view with the axes reversed.", NULL},
    {"mT", (getter)get_matrix_transpose, NULL, "A view with the last two axes swapped.", NULL},
    {"mH", (getter)get_adjoint, NULL, "A view of the adjoint: mT, conjugated.", NULL},
    {"real", (getter)get_part, (setter)set_part, "A view of the real parts.", "real"},
    {"imag", (getter)get_part, (setter)set_part,
     "The imaginary parts: a view, if the array has any.", "imag"},
    {"_is_conjugated", (getter)get_is_conjugated, NULL, NULL, NULL},
    {"_extremes", (getter)get_extremes, (setter)set_extremes, NULL, NULL},
    {"_version", (getter)get_version, NULL, NULL, NULL},
    {"__array_priority__", (getter)get_priority, NULL, NULL, NULL},
    {0},
};

CLBPY_PYTHON_METHODS(CLBPY_DEFINE_METHOD)
CLBPY_DEFINE_METHOD(copy)
CLBPY_DEFINE_METHOD(reshape)

// These two are common in loops, so only their options go through Python.
static PyObject *array_copy_in_order(PyObject *self, PyObject *arguments, PyObject *keywords) {
  if (PyTuple_Size(arguments) || keywords) return method_copy(self, arguments, keywords);
  return array_copy((clbpy_array *)self, NULL);
}

static PyObject *array_reshape(PyObject *self, PyObject *arguments, PyObject *keywords) {
  if (keywords) return method_reshape(self, arguments, keywords);
  return clbpy_array_reshape((clbpy_array *)self, arguments);
}

static PyMethodDef methods[] = {
    {"conj", CLBPY_FUNCTION(array_conj), METH_NOARGS,
     "conj($self, /)\n--\n\nThe complex conjugate: a copy, or a real array itself. mH copies "
     "nothing."},
    {"reshape", CLBPY_FUNCTION(array_reshape), METH_VARARGS | METH_KEYWORDS,
     "reshape($self, /, *shape, order='C', copy=None)\n--\n\n"
     "The elements in another shape: a view where NumPy gives one, else a copy."},
    {"copy", CLBPY_FUNCTION(array_copy_in_order), METH_VARARGS | METH_KEYWORDS,
     "copy($self, /, order='C')\n--\n\nA copy on the same device."},
    {"astype", CLBPY_FUNCTION(array_astype), METH_FASTCALL | METH_KEYWORDS,
     "astype($self, /, dtype, *, copy=True)\n--\n\n"
     "A copy in another dtype, on the same device; with copy=False, only if the dtype changes.\n"
     "As in NumPy, a value that an integer dtype cannot hold is not noticed."},
    {"numpy", CLBPY_FUNCTION(array_numpy), METH_NOARGS,
     "numpy($self, /)\n--\n\nWait for the elements, and copy them to a new NumPy array."},
    {"to_pyopencl", CLBPY_FUNCTION(clbpy_array_to_pyopencl), METH_NOARGS,
     "to_pyopencl($self, /)\n--\n\n"
     "A pyopencl array over the same elements, on the queue that the Array's work goes to."},
    {"item", CLBPY_FUNCTION(array_only_item), METH_NOARGS,
     "item($self, /)\n--\n\nWait for the only element, and return it as a Python number."},
    {"__array__", CLBPY_FUNCTION(array_for_numpy), METH_FASTCALL | METH_KEYWORDS, NULL},
    {"__array_ufunc__", CLBPY_FUNCTION(array_ufunc), METH_VARARGS | METH_KEYWORDS, NULL},
    {"__array_function__", array_function, METH_VARARGS, NULL},
    {"_view", CLBPY_FUNCTION(clbpy_array_strided_view), METH_VARARGS, NULL},
    {"_as_scalar", CLBPY_FUNCTION(array_as_scalar), METH_NOARGS, NULL},
    {"_repr_html_", CLBPY_FUNCTION(array_html), METH_NOARGS, NULL},
    {"__format__", CLBPY_FUNCTION(array_format), METH_O, NULL},
    {"__round__", CLBPY_FUNCTION(array_round), METH_VARARGS, NULL},
    {"__complex__", CLBPY_FUNCTION(array_complex), METH_NOARGS, NULL},
    {"__copy__", CLBPY_FUNCTION(array_copy), METH_NOARGS, NULL},
    {"__deepcopy__", CLBPY_FUNCTION(array_copy), METH_O, NULL},
    {"__reduce__", CLBPY_FUNCTION(array_reduce), METH_NOARGS, NULL},
    {"_restore", array_restore, METH_VARARGS | METH_CLASS, NULL},
    CLBPY_PYTHON_METHODS(CLBPY_LIST_METHOD)  // each with its comma
    {0},
};

static PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(clbpy_array, weak_references), READONLY, NULL},
    {0},
};

static const char documentation[] =
    "A strided array in a device's memory. Make one with asarray(), empty() or zeros().\n\n"
    "Every routine takes Arrays, and then gives one. Work on them is queued, so a call returns at\n"
    "once, and only reading a result waits. It holds NumPy's booleans, integers, and real and\n"
    "complex floats, and also bfloat16, float8_e4m3fn and float8_e5m2.\n\n"
    "Compute   a @ b and the other operators, NumPy's functions, ndarray's common methods, and\n"
    "          clblast.array_api. A function that the device lacks warns and downloads.\n"
    "View      a[1, ::2, None, ...], a.T, a.mT, a.mH and, where NumPy gives one, a.reshape().\n"
    "Copy      a.copy(), a.astype(), a[indices], a[mask], and a[i] where that is one element.\n"
    "Assign    a[key] = x, which broadcasts and casts.\n"
    "Read      a.numpy() or np.asarray(a); for one element a.item(), float(a) or bool(a < 1).\n\n"
    ">>> a = asarray([[1.0, 2.0], [3.0, 4.0]])\n"
    ">>> b = a @ a.T + 1\n"
    ">>> b[0] = 0\n"
    ">>> b.numpy().tolist()\n"
    "[[0.0, 0.0], [12.0, 26.0]]";

static const PyType_Slot own_slots[] = {
    {Py_tp_doc, (void *)documentation},
    {Py_tp_dealloc, clbpy_array_free},
    {Py_tp_repr, array_repr},
    {Py_tp_iter, array_iter},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {Py_tp_members, members},
    {Py_nb_positive, array_positive},
    {Py_nb_bool, array_bool},
    {Py_nb_int, array_int},
    {Py_nb_index, array_index},
    {Py_nb_float, array_float},
    {Py_nb_matrix_multiply, clbpy_matmul},
    {Py_nb_inplace_matrix_multiply, clbpy_matmul_in_place},
    {Py_sq_length, array_length},
    {Py_sq_item, array_item},
    {Py_sq_contains, array_contains},
    {Py_mp_subscript, clbpy_array_subscript},
    {Py_mp_ass_subscript, clbpy_array_assign},
};

PyTypeObject *clbpy_array_class;

bool clbpy_add_array(PyObject *module) {
  PyType_Slot slots[CLB_COUNT(own_slots) + CLBPY_OPERATOR_COUNT + 1] = {0};
  memcpy(slots, own_slots, sizeof own_slots);
  clbpy_list_operators(slots + CLB_COUNT(own_slots));
  clbpy_array_class = clbpy_add_type(module, "clblast.Array", sizeof(clbpy_array), slots);
  return clbpy_array_class != NULL;
}
