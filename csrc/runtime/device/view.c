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

// A part that lies within one run of the innermost axis needs no others.
static clb_view nested_batches(clb_view view, int64_t first, int64_t count) {
  clb_outer_axes *outer = &view.outer;
  view.batch = count;
  first = outer->first += (uint32_t)first;
  if (first % outer->periods[0] + count > outer->periods[0]) return view;
  for (int i = CLB_OUTER_AXES - 1; i >= 0; i--) {
    if (!outer->periods[i]) continue;
    view.offset += first / outer->periods[i] * outer->strides[i];
    first %= outer->periods[i];
  }
  *outer = (clb_outer_axes){0};
  return clb_view_batches(view, first, count);
}

clb_view clb_view_batches(clb_view view, int64_t first, int64_t count) {
  if (clb_view_is_nested(&view)) return nested_batches(view, first, count);
  view.offset += first * view.batch_stride;
  view.batch = count;
  return view;
}

void clb_view_add_batch_axis(clb_view *view, int64_t size, int64_t stride) {
  const int outer = clb_view_is_nested(view);
  if (view->batch == 1) {
    view->batch_stride = stride;
  } else if (outer || stride != view->batch * view->batch_stride) {
    view->outer.periods[outer] = (uint32_t)view->batch;
    view->outer.strides[outer] = stride;
  }
  view->batch *= size;
}

clb_view clb_view_distinct(clb_view view) {
  if (clb_view_repeats(&view)) view.batch = clb_min(view.batch, 1);
  return view;
}

clb_view clb_view_unrepeated(clb_view view) {
  if (view.row_stride == 0) view.rows = clb_min(view.rows, 1);
  if (view.col_stride == 0) view.cols = clb_min(view.cols, 1);
  return clb_view_distinct(view);
}

clb_view clb_view_repeat(clb_view view, int64_t batch) {
  if (view.batch == 1) view.batch_stride = 0;
  view.batch = batch;
  return view;
}

bool clb_view_stacks(const clb_view *view) {
  if (clb_view_is_nested(view)) return false;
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
  const int64_t starts = view->offset | (view->rows == 1 ? 0 : view->row_stride) |
                         (view->batch == 1 ? 0 : clb_view_batch_bits(view));
  return (view->col_stride == 1 || view->cols == 1) && (starts & (width - 1)) == 0 &&
         ((uintptr_t)view->buffer.host & (bytes - 1)) == 0;
}

bool clb_view_cols_are_aligned(const clb_view *view, int64_t width) {
  const clb_view turned = clb_view_transpose(*view);
  return clb_view_rows_are_aligned(&turned, width);
}

clb_view clb_at_start(clb_view view) {
  view.offset = 0;
  view.buffer.host = NULL;
  return view;
}

clb_view clb_cover(clb_view start, int ndim, const int64_t *sizes, const int64_t *strides) {
  int64_t reach = 0;
  start.rows = start.col_stride = start.batch = 1;
  start.row_stride = start.batch_stride = 0;
  for (int i = 0; i < ndim; i++) {
    const int64_t stride = sizes[i] > 1 ? clb_abs(strides[i]) : 0;
    start.offset += clb_min(0, (sizes[i] - 1) * strides[i]);
    reach += (sizes[i] - 1) * stride;
    if (stride > start.row_stride) start.rows = sizes[i], start.row_stride = stride;
    if (sizes[i] == 0) start.batch = 0;
  }
  start.cols = reach - (start.rows - 1) * start.row_stride + 1;
  return start;
}

typedef struct {
  int count;
  int64_t sizes[3 + CLB_OUTER_AXES], strides[3 + CLB_OUTER_AXES];
} axes;

// A nested batch is rounded out to whole steps.
static axes axes_of(const clb_view *view) {
  axes all = {3,
              {view->rows, view->cols, view->batch + view->outer.first},
              {view->row_stride, view->col_stride, view->batch_stride}};
  int64_t inside = 1;
  for (int i = 0; i < CLB_OUTER_AXES && view->outer.periods[i]; i++, all.count++) {
    const int64_t steps = view->outer.periods[i] / inside;
    all.sizes[all.count] = clb_ceil_div(all.sizes[all.count - 1], steps);
    all.strides[all.count] = view->outer.strides[i];
    all.sizes[all.count - 1] = steps;
    inside = view->outer.periods[i];
  }
  return all;
}

// The bytes that a view covers: runs of `run` bytes, `period` apart, from `first` up to `end`.
typedef struct {
  int64_t first, end, run, period;
} footprint;

static footprint footprint_of(const clb_view *view, bool on_host) {
  const int64_t size = (int64_t)clb_dtype_size(view->dtype);
  const axes all = axes_of(view);
  const clb_view runs = clb_cover(*view, all.count, all.sizes, all.strides);
  const int64_t first = (on_host ? (int64_t)(intptr_t)view->buffer.host : 0) + runs.offset * size;
  const int64_t period = runs.row_stride * size;
  return (footprint){first, first + (runs.rows - 1) * period + runs.cols * size, runs.cols * size,
                     period};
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

// Each stride must pass all that the shorter ones reach.
bool clb_axes_overlap(int ndim, const int64_t *sizes, const int64_t *strides, int64_t width) {
  bool overlaps = false;
  for (int i = 0; i < ndim; i++) {
    if (sizes[i] == 0) return false;
    if (sizes[i] == 1) continue;
    int64_t reach = width;
    for (int j = 0; j < ndim; j++) {
      if (j == i || sizes[j] < 2 || clb_abs(strides[j]) > clb_abs(strides[i])) continue;
      reach += (sizes[j] - 1) * clb_abs(strides[j]);
    }
    overlaps |= clb_abs(strides[i]) < reach;
  }
  return overlaps;
}

bool clb_view_overlaps_itself(const clb_view *view) {
  const axes all = axes_of(view);
  return clb_axes_overlap(all.count, all.sizes, all.strides, 1);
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
         (y->batch == 1 || x->batch_stride == y->batch_stride) && !clb_view_is_nested(x) &&
         !clb_view_is_nested(y);
}
