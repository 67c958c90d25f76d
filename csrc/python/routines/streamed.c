// Products whose NumPy operands go to the device in blocks: those that do not fit there, and large
// ones, whose transfers then overlap with the work.
#include "python/routines/call.h"

#include "routines/blas/streamed.h"
#include "runtime/memory/pool.h"

// Below these, blocks would cost more than their overlap saves.
enum { LEAST_OVERLAPPED_BYTES = 96 << 20, LEAST_OVERLAPPED_SIDE = 64 };

// Between blocks, a signal handler may start a product. That one goes whole, for the first has the
// turn at the device's memory.
static _Thread_local bool is_streaming;

typedef struct {
  clbpy_call *call;
  // For each operand, one of the first two. The tensors of a host's count bytes.
  PyArrayObject *hosts[CLB_OPERANDS];
  clbpy_array *arrays[CLB_OPERANDS];
  clb_tensor tensors[CLB_OPERANDS];
  PyObject *bar;  // or NULL
} streamed_call;

static clb_queue *queue_of(const clbpy_call *call) {
  return call->core->queue;
}

// Counts the operands that the call would have to bring to the device, or make there.
static bool fits_whole(const clbpy_call *call, int64_t *bytes) {
  const clb_device *device = queue_of(call)->device;
  bool fits = true;
  for (int i = 0; i < CLB_OPERANDS; i++) {
    const clbpy_operand *operand = &call->operands[i];
    if ((PyObject *)operand->staged == operand->given) continue;
    const size_t size = clb_tensor_bytes(&operand->staged->tensor);
    fits = fits && size <= (size_t)device->max_buffer_bytes;
    *bytes += (int64_t)clb_pool_size_class(device, size);
  }
  int64_t workspace = 0;
  return fits && *bytes <= clb_room_for_operands(queue_of(call), &workspace);
}

bool clbpy_should_stream(const clbpy_call *call) {
  const clbpy_operand *operands = call->operands;
  if (!clbpy_has_trait(call, CLBPY_STREAMS) || queue_of(call)->borrowed ||
      !(operands[CLB_A].host || operands[CLB_B].host || operands[CLB_C].host)) {
    return false;
  }
  const clb_extents *c = &operands[CLB_C].tensor.shape;
  const int64_t k = clbpy_from_end(&operands[CLB_A].tensor.shape, 1);
  if (k == 0 || clb_extents_size(c) == 0 || is_streaming || clb_is_forked) return false;
  int64_t bytes = 0;
  if (!fits_whole(call, &bytes)) return true;
  const int64_t side = clb_min(k, clb_min(clbpy_from_end(c, 1), clbpy_from_end(c, 2)));
  return !queue_of(call)->device->shares_host_memory && bytes >= LEAST_OVERLAPPED_BYTES &&
         side >= LEAST_OVERLAPPED_SIDE;
}

static bool is_vector(const clbpy_operand *operand) {
  return operand->staged->tensor.shape.ndim == 1;
}

// The routine has made its operands batches of matrices. This does the same to another tensor with
// the elements of one.
static clb_tensor turned_alike(const clbpy_operand *operands, int i, clb_tensor tensor) {
  const clbpy_operand *operand = &operands[i];
  const int *ndim = &tensor.shape.ndim;
  if (operand->is_transposed) clbpy_tensor_swap_axes(&tensor, *ndim - 2, *ndim - 1);
  if (i != CLB_A && is_vector(&operands[CLB_B])) clbpy_tensor_insert_axis(&tensor, *ndim);
  if (i != CLB_B && is_vector(&operands[CLB_A])) clbpy_tensor_insert_axis(&tensor, *ndim - 1);
  for (int axis = 0; axis < *ndim; axis++) {
    if (tensor.shape.sizes[axis] == 1) tensor.strides[axis] = 0;
  }
  clbpy_tensor_broadcast(&tensor, &operand->tensor.shape, 0);
  tensor.dtype = operand->tensor.dtype;
  tensor.conjugate ^= operand->tensor.conjugate != operand->staged->tensor.conjugate;
  return tensor;
}

// Its memory, as bytes.
static clb_view extent_of(const streamed_call *job, int operand) {
  clb_tensor tensor;
  int64_t width = 0;
  if (job->hosts[operand]) {
    clbpy_describe_host(job->hosts[operand], &tensor);
    tensor.buffer.host = PyArray_DATA(job->hosts[operand]);
    width = PyArray_ITEMSIZE(job->hosts[operand]);
  } else {
    tensor = job->arrays[operand]->tensor;
    width = (int64_t)clb_dtype_size(tensor.dtype);
    tensor.offset *= width;
    for (int i = 0; i < tensor.shape.ndim; i++) tensor.strides[i] *= width;
  }
  clb_view extent = clbpy_tensor_span(&tensor);
  extent.rows += width - 1;
  return extent;
}

static bool overlaps_output(const streamed_call *job, int operand) {
  const clb_view x = extent_of(job, operand);
  const clb_view y = extent_of(job, CLB_C);
  if (!(x.buffer.host && y.buffer.host) &&
      !(x.buffer.handle && x.buffer.handle == y.buffer.handle)) {
    return false;
  }
  const int64_t shift = ((intptr_t)y.buffer.host + y.offset) - ((intptr_t)x.buffer.host + x.offset);
  return shift < x.rows && -shift < y.rows;
}

static bool take_output(streamed_call *job) {
  const clbpy_operand *output = &job->call->operands[CLB_C];
  if (output->host) {
    job->hosts[CLB_C] = (PyArrayObject *)Py_NewRef((PyObject *)output->host);
  } else if (!output->given && !clbpy_has_array_input(job->call)) {
    job->hosts[CLB_C] = clbpy_host_like(&output->staged->tensor);
  } else if (output->given || clbpy_array_allocate(output->staged)) {
    job->arrays[CLB_C] = (clbpy_array *)Py_NewRef((PyObject *)output->staged);
  }
  return job->hosts[CLB_C] || job->arrays[CLB_C];
}

// Takes a copy of one that the output's blocks would spoil, and of an Array of a narrower dtype.
static bool take_input(streamed_call *job, int i) {
  const clbpy_operand *input = &job->call->operands[i];
  if (input->host) {
    job->hosts[i] = (PyArrayObject *)Py_NewRef((PyObject *)input->host);
    if (overlaps_output(job, i)) {
      CLBPY_REPLACE(job->hosts[i], (PyArrayObject *)PyArray_NewCopy(input->host, NPY_KEEPORDER));
    }
    return job->hosts[i] != NULL;
  }
  clbpy_array *given = (clbpy_array *)input->given;
  job->arrays[i] = (clbpy_array *)Py_NewRef((PyObject *)given);
  if (given != input->staged || overlaps_output(job, i)) {
    CLBPY_REPLACE(job->arrays[i], clbpy_array_copy(given, input->tensor.dtype, CLBPY_SAME_ORDER));
  }
  return job->arrays[i] != NULL;
}

static bool take_operands(streamed_call *job) {
  if (!take_output(job) || !take_input(job, CLB_A) || !take_input(job, CLB_B)) return false;
  for (int i = 0; i < CLB_OPERANDS; i++) {
    clb_tensor whole;
    if (job->hosts[i]) {
      clbpy_describe_host(job->hosts[i], &whole);
    } else {
      whole = job->arrays[i]->tensor;
    }
    job->tensors[i] = turned_alike(job->call->operands, i, whole);
  }
  return true;
}

static bool open_bar(streamed_call *job) {
  const clbpy_call *call = job->call;
  int64_t bytes = 0;
  if (fits_whole(call, &bytes)) return true;
  const clb_tensor *c = &call->operands[CLB_C].tensor;
  const clb_view all = clb_view_dense(c->dtype, 1, clb_extents_size(&c->shape), 1);
  const int64_t k = clbpy_from_end(&call->operands[CLB_A].tensor.shape, 1);
  job->bar =
      clbpy_call_python("clblast._progress", "open_bar", "(sd)", call->routine->signature.function,
                        clb_product_flops(c->dtype, &all, k));
  return job->bar != NULL;
}

// The next three run without the GIL. Any status serves to carry an exception out of the core.

static clb_status move(void *context, clb_transfer_stream *stream, int operand,
                       const clb_view *part, const clb_view *block, bool is_download) {
  const streamed_call *job = context;
  npy_intp sizes[] = {part->batch, part->rows, part->cols};
  npy_intp strides[] = {part->batch_stride, part->row_stride, part->col_stride};
  const clb_tensor tensor = {
      .buffer = block->buffer,
      .dtype = block->dtype,
      .shape = {3, {block->batch, block->rows, block->cols}},
      .strides = {block->rows * block->cols, block->row_stride, block->col_stride},
  };
  clbpy_take_gil();
  PyArrayObject *whole = job->hosts[operand];
  PyObject *piece = PyArray_NewFromDescr(
      &PyArray_Type, (PyArray_Descr *)Py_NewRef((PyObject *)PyArray_DESCR(whole)), 3, sizes,
      strides, PyArray_BYTES(whole) + part->offset, is_download ? NPY_ARRAY_WRITEABLE : 0, NULL);
  const bool ok = piece && clbpy_move(queue_of(job->call), stream, (PyArrayObject *)piece, &tensor,
                                      is_download);
  Py_XDECREF(piece);
  clbpy_drop_gil();
  return ok ? CLB_OK : CLB_BAD_VALUE;
}

static clb_status report(void *context, double flops) {
  const streamed_call *job = context;
  clbpy_take_gil();
  PyObject *done = job->bar ? PyObject_CallMethod(job->bar, "update", "d", flops) : NULL;
  const bool ok = (done || !job->bar) && PyErr_CheckSignals() == 0;
  Py_XDECREF(done);
  clbpy_drop_gil();
  return ok ? CLB_OK : CLB_BAD_VALUE;
}

static clb_status visit(clb_call *core, const clb_view *views, const void *context) {
  const clbpy_call *call = ((const streamed_call *)context)->call;
  clb_streamed product = {
      .views = {views[CLB_A], views[CLB_B], views[CLB_C]},
      .alpha = call->alpha,
      .beta = call->beta,
      .math = call->math,
      .move = move,
      .report = report,
      .context = (void *)context,
  };
  clbpy_set_epilogue(&product.epilogue, call, views);
  return clb_gemm_streamed(core, &product);
}

// The epilogue's terms are on the device whole, and apart from the output.
static clb_status walk_batches(streamed_call *job) {
  clbpy_call *call = job->call;
  clbpy_walk walk = {CLBPY_MATRICES, call->held, CLB_C, .visit = visit, .context = job};
  CLB_TRY(clbpy_convert(call, CLB_OPERANDS));
  for (int i = 0; i < call->held; i++) {
    walk.tensors[i] = i < CLB_OPERANDS ? &job->tensors[i] : &call->operands[i].tensor;
    if (i >= CLB_OPERANDS) CLB_TRY(clb_set_aside(call->core, walk.tensors[i]));
  }
  return clbpy_walk_run(call->core, &walk);
}

static bool run(streamed_call *job) {
  is_streaming = true;
  const bool ok = clbpy_stage(job->call, CLB_OPERANDS) && CLBPY_CORE(walk_batches(job));
  clb_release_temporaries(job->call->core, 0);
  is_streaming = false;
  return ok;
}

PyObject *clbpy_stream(clbpy_call *call) {
  streamed_call job = {.call = call};
  PyObject *result = NULL;
  if (open_bar(&job) && take_operands(&job) && run(&job)) {
    PyObject *made =
        job.hosts[CLB_C] ? (PyObject *)job.hosts[CLB_C] : (PyObject *)job.arrays[CLB_C];
    if (!job.hosts[CLB_C]) clbpy_array_mark_written(job.arrays[CLB_C], call->losses_before);
    result = Py_NewRef(call->operands[CLB_C].given ? call->operands[CLB_C].given : made);
  }
  if (job.bar) clbpy_close(job.bar);
  for (int i = 0; i < CLB_OPERANDS; i++) {
    Py_XDECREF((PyObject *)job.hosts[i]);
    Py_XDECREF((PyObject *)job.arrays[i]);
  }
  return result;
}
