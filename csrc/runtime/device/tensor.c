#include "runtime/device/tensor.h"

#include "runtime/system/integers.h"

// A view that holds all the elements: the axis of the longest stride, over runs with no gaps.
static clb_view cover(const clb_tensor *tensor) {
  clb_view view = clb_tensor_column(tensor, 1, 0);
  int64_t reach = 0;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    const int64_t size = tensor->shape.sizes[i];
    const int64_t stride = size > 1 ? clb_abs(tensor->strides[i]) : 0;
    view.offset += clb_min(0, (size - 1) * tensor->strides[i]);
    reach += (size - 1) * stride;
    if (stride > view.row_stride) view.rows = size, view.row_stride = stride;
  }
  view.cols = clb_extents_size(&tensor->shape) ? reach - (view.rows - 1) * view.row_stride + 1 : 0;
  view.col_stride = 1;
  return view;
}

bool clb_tensors_may_overlap(const clb_tensor *a, const clb_tensor *b) {
  if (a->buffer.handle != b->buffer.handle && !(a->buffer.host && b->buffer.host)) return false;
  const clb_view covers[] = {cover(a), cover(b)};
  return clb_views_may_overlap(&covers[0], &covers[1]);
}

// Each stride must pass all that the shorter ones reach.
bool clb_tensor_overlaps_itself(const clb_tensor *tensor, int64_t width) {
  const int64_t *sizes = tensor->shape.sizes;
  for (int i = 0; i < tensor->shape.ndim; i++) {
    if (sizes[i] < 2) continue;
    const int64_t stride = clb_abs(tensor->strides[i]);
    int64_t reach = width;
    for (int j = 0; j < tensor->shape.ndim; j++) {
      if (j == i || sizes[j] < 2 || clb_abs(tensor->strides[j]) > stride) continue;
      reach += (sizes[j] - 1) * clb_abs(tensor->strides[j]);
    }
    if (stride < reach) return clb_extents_size(&tensor->shape) > 0;
  }
  return false;
}

bool clb_is_same_tensor(const clb_tensor *a, const clb_tensor *b) {
  for (int i = 0; i < a->shape.ndim; i++) {
    if (a->shape.sizes[i] > 1 && a->strides[i] != b->strides[i]) return false;
  }
  return a->buffer.handle == b->buffer.handle && a->dtype == b->dtype && a->offset == b->offset;
}
