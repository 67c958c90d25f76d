// An operand: a batch of strided matrices in a buffer. A vector is a matrix of one column.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/device/dtype.h"
#include "runtime/system/opencl.h"

typedef struct {
  cl_mem handle;  // NULL where nothing will run, and for empty arrays
  size_t bytes;
  void *host;  // the user's memory that the buffer shares, or NULL
} clb_buffer;

enum { CLB_OUTER_AXES = 2 };

// A batch whose matrices do not lie evenly apart has more axes around the one of `batch_stride`.
// Only gemm and copies take such a view.
typedef struct {
  int64_t strides[CLB_OUTER_AXES];
  uint32_t periods[CLB_OUTER_AXES];  // the matrices in one step along each; 0 if there is no axis
  uint32_t first;                    // the matrices that are skipped
} clb_outer_axes;

// Element (batch b, row i, column j) is at offset + b batch_stride + i row_stride + j col_stride.
// The offset and strides count elements, and strides may be negative or zero.
// clb_request_add_view must know every field.
typedef struct {
  clb_buffer buffer;
  clb_dtype dtype;
  bool conjugate;
  // A hint: 1 if the matrix is square with zeros stored above its diagonal, -1 if below. A product
  // may skip those, or multiply them.
  int8_t triangle;
  int64_t offset;
  int64_t rows, cols, batch;
  int64_t row_stride, col_stride, batch_stride;
  clb_outer_axes outer;
} clb_view;

static inline bool clb_view_is_nested(const clb_view *view) {
  return view->outer.periods[0] != 0;
}

// Whether all matrices of a batch are the same.
static inline bool clb_view_repeats(const clb_view *view) {
  return view->batch_stride == 0 && !clb_view_is_nested(view);
}

// The batch's strides, ORed: it is negative if any is, and a multiple of the powers of two that all
// are.
static inline int64_t clb_view_batch_bits(const clb_view *view) {
  return view->batch_stride | view->outer.strides[0] | view->outer.strides[1];
}

// A row-major view with no gaps and, as yet, no buffer.
clb_view clb_view_dense(clb_dtype dtype, int64_t batch, int64_t rows, int64_t cols);
// The same, but column-major if `trans`.
clb_view clb_view_matrix(clb_dtype dtype, int64_t batch, int64_t m, int64_t n, bool trans);
clb_view clb_view_transpose(clb_view view);
static inline clb_view clb_adjoint(clb_view view) {
  view.conjugate = clb_dtype_is_complex(view.dtype) && !view.conjugate;
  return clb_view_transpose(view);
}
clb_view clb_view_rows(clb_view view, int64_t first, int64_t count);
clb_view clb_view_cols(clb_view view, int64_t first, int64_t count);
clb_view clb_view_batches(clb_view view, int64_t first, int64_t count);
// Repeats the whole batch, `stride` apart. A view has room for three such axes that do not join.
void clb_view_add_batch_axis(clb_view *view, int64_t size, int64_t stride);
// Leaves one of a batch whose matrices are all the same; and undoes that.
clb_view clb_view_distinct(clb_view view);
clb_view clb_view_repeat(clb_view view, int64_t batch);
// Whether a batch's matrices lie one under another; and the tall matrix that they then form.
bool clb_view_stacks(const clb_view *view);
clb_view clb_view_stack(clb_view view);
// The elements that a view repeats along its rows, columns and batch, once each.
clb_view clb_view_unrepeated(clb_view view);

bool clb_view_is_empty(const clb_view *view);
int64_t clb_view_size(const clb_view *view);
double clb_view_bytes(const clb_view *view);
// Whether neighbours in a column lie closer in memory than neighbours in a row.
bool clb_view_is_column_major(const clb_view *view);
// Whether rows have no gaps and each starts at a multiple of `width` elements, a power of two.
bool clb_view_rows_are_aligned(const clb_view *view, int64_t width);
bool clb_view_cols_are_aligned(const clb_view *view, int64_t width);
static inline bool clb_view_rows_suit_vectors(const clb_view *view) {  // of 16 bytes
  return clb_view_rows_are_aligned(view, 16 / (int64_t)clb_dtype_size(view->dtype));
}
// At the best offset. A family's choice holds for every offset, so its hooks ask about this one.
clb_view clb_at_start(clb_view view);
// Whether two views of one shape are the same elements in the same order.
bool clb_is_same_view(const clb_view *x, const clb_view *y);
// May answer true for views that interleave without touching; never false for ones that touch.
bool clb_views_may_overlap(const clb_view *a, const clb_view *b);
// Whether two of the view's own elements share an address.
bool clb_view_overlaps_itself(const clb_view *view);

// For any number of axes, from the element where `start` begins. A matrix that holds all of their
// elements: its rows have no gaps, and lie along the longest stride.
clb_view clb_cover(clb_view start, int ndim, const int64_t *sizes, const int64_t *strides);
// For strides in any unit, of which an element takes `width`. It errs on the side of true, though
// never for a slice.
bool clb_axes_overlap(int ndim, const int64_t *sizes, const int64_t *strides, int64_t width);
