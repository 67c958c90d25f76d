// Strided data of any number of axes, which maps and reductions take. A view has three.
#pragma once

#include <string.h>

#include "runtime/device/view.h"

enum { CLB_MAX_AXES = 32 };

typedef struct {
  int ndim;
  int64_t sizes[CLB_MAX_AXES];
} clb_extents;

// The offset and strides count elements. clb_request_add_tensor must know every field.
typedef struct {
  clb_buffer buffer;
  clb_dtype dtype;
  bool conjugate;
  int64_t offset;
  clb_extents shape;
  int64_t strides[CLB_MAX_AXES];
} clb_tensor;

static inline int64_t clb_extents_size(const clb_extents *shape) {
  int64_t size = 1;
  for (int i = 0; i < shape->ndim; i++) size *= shape->sizes[i];
  return size;
}

static inline bool clb_extents_equal(const clb_extents *a, const clb_extents *b) {
  if (a->ndim != b->ndim) return false;
  for (int i = 0; i < a->ndim; i++) {
    if (a->sizes[i] != b->sizes[i]) return false;
  }
  return true;
}

// The address of a tensor of one axis: a view's first column. It lasts to the end of the block.
#define CLB_COLUMN(view)              \
  (&(clb_tensor){(view)->buffer,      \
                 (view)->dtype,       \
                 (view)->conjugate,   \
                 (view)->offset,      \
                 {1, {(view)->rows}}, \
                 {(view)->row_stride}})

// A column that starts where a tensor does.
static inline clb_view clb_tensor_column(const clb_tensor *tensor, int64_t size, int64_t stride) {
  return (clb_view){tensor->buffer, tensor->dtype, tensor->conjugate, .offset = tensor->offset,
                    .rows = size,   .cols = 1,     .batch = 1,        .row_stride = stride};
}

static inline size_t clb_tensor_bytes(const clb_tensor *tensor) {
  return (size_t)clb_extents_size(&tensor->shape) * clb_dtype_size(tensor->dtype);
}

static inline bool clb_tensor_overlaps_itself(const clb_tensor *tensor, int64_t width) {
  return clb_axes_overlap(tensor->shape.ndim, tensor->shape.sizes, tensor->strides, width);
}

// Lays the same shape out with no gaps and, as yet, no buffer. The axes keep their order in memory,
// and where their strides are equal, C's.
void clb_tensor_pack(clb_tensor *tensor);
// May answer true for tensors that interleave without touching; never false for ones that touch.
bool clb_tensors_may_overlap(const clb_tensor *a, const clb_tensor *b);
// Whether two tensors of one shape are the same elements in the same order.
bool clb_is_same_tensor(const clb_tensor *a, const clb_tensor *b);

// Axes that lie in memory as one of `size`, which has the strides of their innermost.
typedef struct {
  int64_t size;
  int innermost;
} clb_joined_axes;

// A missing tensor does not move, nor does one along an axis of size 1.
static inline int64_t clb_stride_along(const clb_tensor *tensor, int axis) {
  return tensor && tensor->shape.sizes[axis] > 1 ? tensor->strides[axis] : 0;
}

// Joins the axes whose bits are set, wherever all tensors allow it. They come in the order of the
// leader's memory and with its sizes. Returns their count.
int clb_join_axes(const clb_tensor *const *tensors, int tensor_count, int leader, uint32_t axes,
                  clb_joined_axes joined[CLB_MAX_AXES]);
