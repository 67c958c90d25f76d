// The type Array.
#pragma once

#include "python/array/tensor.h"
#include "python/base/arguments.h"

#include "runtime/memory/transfer.h"
#include "runtime/memory/zero_copy.h"
#include "runtime/queue/backlog.h"

typedef struct clbpy_array {
  PyObject ob_base;
  clb_queue *queue;
  bool is_read_only;
  bool is_scalar;             // as NumPy's scalars, it has no axes, and `s += 1` makes another
  int64_t written_at;         // an owner's place in the queue's backlog
  struct clbpy_array *owner;  // of the buffer; NULL if that is this array
  PyArrayObject *shared;      // the NumPy array whose memory the buffer is, if any
  PyObject *pyopencl_owner;   // pyopencl's object that owns the buffer, if any
  PyObject *extremes;         // if known, two integers between which all of an owner's elements lie
  PyObject *weak_references;
  clb_tensor tensor;  // last, since what lies before it starts as zero
} clbpy_array;

extern PyTypeObject *clbpy_array_class;

static inline bool clbpy_is_array(PyObject *object) {
  return Py_IS_TYPE(object, clbpy_array_class);
}

static inline clbpy_array *clbpy_owner_of(const clbpy_array *array) {
  return array->owner ? array->owner : (clbpy_array *)array;
}

// As in NumPy, an operator's new result is a scalar if it has no axes.
static inline void clbpy_array_make_result(clbpy_array *array) {
  array->is_scalar = array->tensor.shape.ndim == 0;
}

// memory.c

// An array that owns the tensor's buffer.
clbpy_array *clbpy_array_wrap(clb_queue *queue, const clb_tensor *tensor);
// A dense array in the shape of `like`, with no buffer until clbpy_array_allocate.
clbpy_array *clbpy_array_plan(clb_queue *queue, const clb_tensor *like, clb_dtype dtype,
                              clbpy_order order);
bool clbpy_array_allocate(clbpy_array *array);
// Both at once.
clbpy_array *clbpy_array_new(clb_queue *queue, const clb_tensor *like, clb_dtype dtype,
                             clbpy_order order);
PyObject *clbpy_array_view(clbpy_array *array, const clb_tensor *tensor);
void clbpy_array_free(clbpy_array *self);

// Follows the queueing of work that writes to an array, with clb_loss_count from before it.
void clbpy_array_mark_written(clbpy_array *array, int losses_before);
// Refuses an array if the driver is known to have lost that work.
bool clbpy_require_intact(const clbpy_array *array);

// views.c

// Whether a key has lists, masks or arrays of integers, which Python code deals with.
bool clbpy_is_advanced_index(PyObject *key);
// By integers, slices, None and an ellipsis.
PyObject *clbpy_array_view_at(clbpy_array *self, PyObject *key);
// By any key. It copies where NumPy does.
PyObject *clbpy_array_subscript(clbpy_array *self, PyObject *key);
PyObject *clbpy_array_reshape(clbpy_array *self, PyObject *arguments);
// _view(shape, strides, offset, dtype, is_read_only): any view within the buffer, in bytes.
PyObject *clbpy_array_strided_view(clbpy_array *self, PyObject *arguments);

// methods.c

// shapes.c

// An integer or a sequence of them, of any sign.
bool clbpy_read_shape(PyObject *object, clb_extents *shape);
PyObject *clbpy_tuple_of(const int64_t *values, int count, int64_t factor);
// A shape as Python writes it. The text lives to the end of the statement.
typedef struct {
  char text[24 * CLB_MAX_AXES];
} clbpy_shape_text;
clbpy_shape_text clbpy_format_shape(const clb_extents *shape);
#define CLBPY_SHAPE(shape) (clbpy_format_shape(shape).text)

// host.c

// Numbers from any host object, as a plain ndarray of our own, whose shape nobody else can change.
// Where they meet floats, Python's integers beyond 64 bits are read as floats.
PyArrayObject *clbpy_read_host(PyObject *object, const char *name, bool meets_floats);
// Whether it is a NumPy array, or offers the buffer protocol or DLPack.
bool clbpy_is_host_tensor(PyObject *object);
// Whether an operator takes it. Other types get their own turn.
bool clbpy_is_operand(PyObject *object);
// Whether an object is a Python number or a nest of them, and so has no precision of its own.
bool clbpy_is_untyped(PyObject *object);
// float64, or float32 on a device without it.
clb_dtype clbpy_default_dtype(const clb_device *device);
// Its shape, and its strides in bytes.
void clbpy_describe_host(PyArrayObject *host, clb_tensor *tensor);
// An uninitialised NumPy array that is laid out as a dense tensor is.
PyArrayObject *clbpy_host_like(const clb_tensor *tensor);
// Refuses an ndarray or an Array whose values an integer dtype cannot hold. It waits for an Array.
bool clbpy_check_cast(PyObject *from, clb_dtype own, clb_dtype to);
// Between NumPy data of any layout and dtype and a dense array of its shape. A download may also be
// of an array over that data.
bool clbpy_upload(PyArrayObject *from, clbpy_array *to);
bool clbpy_download(const clbpy_array *from, PyArrayObject *to);
// The same for a dense tensor. With a stream, it may still be on its way when this returns.
bool clbpy_move(clb_queue *queue, clb_transfer_stream *stream, PyArrayObject *host,
                const clb_tensor *tensor, bool is_download);
PyObject *clbpy_array_to_numpy(clbpy_array *array);
// For an array that is not used again: if it is over a NumPy array, that one rather than a copy.
PyObject *clbpy_array_into_numpy(clbpy_array *array);
clbpy_array *clbpy_array_from_numpy(clb_queue *queue, PyArrayObject *host, clb_dtype dtype);

// sharing.c

// Why no device could work in this memory, or NULL.
const char *clbpy_obstacle_to_sharing(PyArrayObject *host, clb_dtype dtype);
// Whether this device can, for the length of a call.
bool clbpy_can_share(const clb_queue *queue, PyArrayObject *host, clb_dtype dtype);
// An array over memory that has no obstacle and is not empty. As clbpy_array_plan, it has no
// handle.
clbpy_array *clbpy_array_plan_over(clb_queue *queue, PyArrayObject *host, clb_dtype dtype);
// Such an array, as clb_share_host_memory takes it.
clb_host_operand clbpy_array_to_share(clbpy_array *array);
// Moves a planned array into a new NumPy array's memory, if the device can work there.
bool clbpy_array_prefer_host(clbpy_array *array);

// copies.c

clbpy_array *clbpy_array_copy(const clbpy_array *array, clb_dtype dtype, clbpy_order order);
// A scalar that cannot be written, from an array of one element.
clbpy_array *clbpy_array_copy_element(const clbpy_array *element);
// Refuses an array that is read-only or whose elements share memory.
bool clbpy_require_writable(const clbpy_array *array, const char *name);
int clbpy_array_assign(clbpy_array *self, PyObject *key, PyObject *value);

// routines/creation.c

// asarray. A NULL dtype or device means the object's own, else the default.
typedef enum { CLBPY_COPY_IF_NEEDED, CLBPY_COPY_NEVER, CLBPY_COPY_ALWAYS } clbpy_copying;
clbpy_array *clbpy_as_array(PyObject *object, const clb_dtype *dtype, clb_device *device,
                            clbpy_copying copying);
bool clbpy_read_copying(PyObject *object, clbpy_copying *copying);

// routines/products.c

PyObject *clbpy_matmul(PyObject *a, PyObject *b);
PyObject *clbpy_matmul_in_place(PyObject *a, PyObject *b);

// routines/operators.c

// The slots of the element-wise operators and comparisons.
enum { CLBPY_OPERATOR_COUNT = 29 };
void clbpy_list_operators(PyType_Slot slots[CLBPY_OPERATOR_COUNT]);
