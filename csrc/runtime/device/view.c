#include "runtime/device/view.h"

#include "runtime/system/integers.h"

clb_view clb_view_dense(clb_dtype dtype, int64_t batch, int64_t rows, int64_t cols) {
  return (clb_view){.dtype = dtype,
                    .rows = rows,
                    .cols = cols,
                    .batch = batch,
                    .row_stride = cols,
                    .col_stride = 1,
                    .batch_stride = rows * cols};
}

clb_view clb_view_transpose(clb_view view) {
  clb_view swapped = view;
  swapped.triangle = (int8_t)-view.triangle;
  swapped.rows = view.cols;
  swapped.cols = view.rows;
  swapped.row_stride = view.col_stride;
  swapped.col_stride = view.row_stride;
  return swapped;
}

clb_view clb_view_rows(clb_view view, int64_t first, int64_t count) {
  view.offset += first * view.row_stride;
  view.rows = count;
  view.triangle = 0;
  return view;
}

clb_view clb_view_cols(clb_view view, int64_t first, int64_t count) {
  view.offset += first * view.col_stride;
  view.cols = count;
  view.triangle = 0;
  return view;
}

clb_view clb_view_batches(clb_view view, int64_t first, int64_t count) {
  view.offset += first * view.batch_stride;
  view.batch = count;
  return view;
}

clb_view clb_view_distinct(clb_view view) {
  if (view.batch_stride == 0) view.batch = clb_min(view.batch, 1);
  return view;
}

clb_view clb_view_repeat(clb_view view, int64_t batch) {
  if (view.batch == 1) view.batch_stride = 0;
  view.batch = batch;
  return view;
}

bool clb_view_stacks(const clb_view *view) {
  return view->batch == 1 || view->rows == 1 || view->batch_stride == view->rows * view->row_stride;
}

clb_view clb_view_stack(clb_view view) {
  if (view.rows == 1 && view.batch > 1) view.row_stride = view.batch_stride;
  view.rows *= view.batch;
  view.triangle = 0;
  view.batch = 1;
  return view;
}

bool clb_view_is_empty(const clb_view *view) {
  return view->rows == 0 || view->cols == 0 || view->batch == 0;
}

int64_t clb_view_size(const clb_view *view) {
  return view->rows * view->cols * view->batch;
}

bool clb_view_is_column_major(const clb_view *view) {
  // An axis of length one has no neighbours, so only the other's stride can tell.
  if (view->rows == 1) return view->cols > 1 && view->col_stride != 1 && view->row_stride == 1;
  if (view->cols == 1) return view->row_stride == 1 && view->col_stride != 1;
  return clb_abs(view->row_stride) < clb_abs(view->col_stride);
}

bool clb_view_rows_are_aligned(const clb_view *view, int64_t width) {
  const size_t bytes = (size_t)width * clb_dtype_size(view->dtype);
  return (view->col_stride == 1 || view->cols == 1) && view->offset % width == 0 &&
         (view->rows == 1 || view->row_stride % width == 0) &&
         (view->batch == 1 || view->batch_stride % width == 0) &&
         (uintptr_t)view->buffer.host % bytes == 0;
}

bool clb_view_cols_are_aligned(const clb_view *view, int64_t width) {
  const clb_view turned = clb_view_transpose(*view);
  return clb_view_rows_are_aligned(&turned, width);
}

typedef struct {
  int64_t length, stride;
} axis;

// A view's axes, by rising size of stride. Those of length one get a stride of zero.
static void sorted_axes(const clb_view *view, axis axes[3]) {
  const axis given[3] = {{view->cols, view->col_stride},
                         {view->rows, view->row_stride},
                         {view->batch, view->batch_stride}};
  for (int i = 0; i < 3; i++) {
    const axis next = {given[i].length, given[i].length == 1 ? 0 : clb_abs(given[i].stride)};
    int at = i;
    for (; at > 0 && axes[at - 1].stride > next.stride; at--) axes[at] = axes[at - 1];
    axes[at] = next;
  }
}

// The bytes that a view covers: runs of `run` bytes, `period` apart, from `first` up to `end`.
typedef struct {
  int64_t first, end, run, period;
} footprint;

static footprint footprint_of(const clb_view *view, bool on_host) {
  const int64_t size = (int64_t)clb_dtype_size(view->dtype);
  const int64_t lowest = view->offset + clb_min(0, (view->rows - 1) * view->row_stride) +
                         clb_min(0, (view->cols - 1) * view->col_stride) +
                         clb_min(0, (view->batch - 1) * view->batch_stride);
  axis axes[3];
  sorted_axes(view, axes);
  footprint covered = {
      .first = (on_host ? (int64_t)(intptr_t)view->buffer.host : 0) + lowest * size,
      .run = size,
      .period = axes[2].stride * size};
  for (int i = 0; i < 2; i++) covered.run += (axes[i].length - 1) * axes[i].stride * size;
  covered.end = covered.first + (axes[2].length - 1) * covered.period + covered.run;
  return covered;
}

bool clb_views_may_overlap(const clb_view *a, const clb_view *b) {
  const bool both_on_host = a->buffer.host && b->buffer.host;
  const bool same_buffer = a->buffer.handle && a->buffer.handle == b->buffer.handle;
  if (!(same_buffer || both_on_host) || clb_view_is_empty(a) || clb_view_is_empty(b)) return false;

  // Of two views of one buffer, only one may know where that lies on the host.
  const footprint x = footprint_of(a, both_on_host);
  const footprint y = footprint_of(b, both_on_host);
  if (x.end <= y.first || y.end <= x.first) return false;
  if (x.period != y.period || x.period == 0) return true;
  // Blocks side by side in one matrix, as blocked algorithms use them, fall in each other's gaps.
  const int64_t shift = ((y.first - x.first) % x.period + x.period) % x.period;
  return shift < x.run || shift + y.run > x.period;
}

bool clb_view_overlaps_itself(const clb_view *view) {
  if (clb_view_is_empty(view)) return false;
  axis axes[3];
  sorted_axes(view, axes);
  int64_t reach = 0;
  for (int i = 0; i < 3; i++) {
    if (axes[i].length > 1 && axes[i].stride <= reach) return true;
    reach += (axes[i].length - 1) * axes[i].stride;
  }
  return false;
}

clb_view clb_view_matrix(clb_dtype dtype, int64_t batch, int64_t m, int64_t n, bool trans) {
  return trans ? clb_view_transpose(clb_view_dense(dtype, batch, n, m))
               : clb_view_dense(dtype, batch, m, n);
}

double clb_view_bytes(const clb_view *view) {
  return (double)clb_view_size(view) * (double)clb_dtype_size(view->dtype);
}

// A single column or matrix never takes the stride to the next.
bool clb_is_same_view(const clb_view *x, const clb_view *y) {
  return x->buffer.handle == y->buffer.handle && x->dtype == y->dtype && x->offset == y->offset &&
         x->row_stride == y->row_stride && (y->cols == 1 || x->col_stride == y->col_stride) &&
         (y->batch == 1 || x->batch_stride == y->batch_stride);
}
