#include "routines/blas/lists.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/system/integers.h"

int64_t clb_list_offset(const clb_list *list, int64_t index) {
  return list->offsets ? list->offsets[index] : index * list->view.batch_stride;
}

clb_view clb_list_member(const clb_list *list, int64_t index) {
  clb_view member = list->view;
  member.offset += clb_list_offset(list, index);
  return member;
}

clb_list clb_list_rest(clb_list list, int64_t first) {
  if (list.offsets) return (clb_list){list.view, list.offsets + first};
  return (clb_list){clb_list_member(&list, first), NULL};
}

bool clb_list_is_strided(const clb_list *list, int64_t count, clb_view *batch) {
  const int64_t first = clb_list_offset(list, 0);
  const int64_t stride = count > 1 ? clb_list_offset(list, 1) - first : 0;
  *batch = clb_list_member(list, 0);
  batch->batch = count;
  batch->batch_stride = stride;
  for (int64_t i = 2; i < count; i++) {
    if (clb_list_offset(list, i) - clb_list_offset(list, i - 1) != stride) return false;
  }
  return true;
}

// The distance from a matrix's lowest element to its highest.
static int64_t reach_of(const clb_view *view) {
  return (view->rows - 1) * clb_abs(view->row_stride) +
         (view->cols - 1) * clb_abs(view->col_stride);
}

clb_view clb_list_span(const clb_list *list, int64_t count) {
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  for (int64_t i = 0; i < count; i++) {
    least = clb_min(least, clb_list_offset(list, i));
    most = clb_max(most, clb_list_offset(list, i));
  }
  const clb_view *view = &list->view;
  clb_view span = clb_view_dense(view->dtype, 1, most - least + reach_of(view) + 1, 1);
  span.buffer = view->buffer;
  span.offset = view->offset + least + clb_min(0, (view->rows - 1) * view->row_stride) +
                clb_min(0, (view->cols - 1) * view->col_stride);
  return span;
}

static int compare(const void *a, const void *b) {
  const int64_t x = *(const int64_t *)a;
  const int64_t y = *(const int64_t *)b;
  return (x > y) - (x < y);
}

// NULL if there is no memory. The caller frees them.
static int64_t *sorted_offsets(const clb_list *list, int64_t count) {
  int64_t *sorted = calloc((size_t)count, sizeof *sorted);
  if (!sorted) return NULL;
  for (int64_t i = 0; i < count; i++) sorted[i] = clb_list_offset(list, i);
  qsort(sorted, (size_t)count, sizeof *sorted, compare);
  return sorted;
}

static int64_t address_of(const clb_view *view) {
  return (int64_t)(intptr_t)view->buffer.host + view->offset * (int64_t)clb_dtype_size(view->dtype);
}

// Goes through the members of two sorted lists in step, as a merge does.
static bool any_spans_meet(clb_list a, clb_list b, int64_t count) {
  for (int64_t i = 0, j = 0; i < count && j < count;) {
    const clb_view x = clb_list_span(&(clb_list){a.view, a.offsets + i}, 1);
    const clb_view y = clb_list_span(&(clb_list){b.view, b.offsets + j}, 1);
    if (clb_views_may_overlap(&x, &y)) return true;
    if (address_of(&x) < address_of(&y)) {
      i++;
    } else {
      j++;
    }
  }
  return false;
}

bool clb_lists_may_overlap(const clb_list *a, const clb_list *b, int64_t count) {
  if (clb_view_is_empty(&a->view) || clb_view_is_empty(&b->view)) return false;
  const clb_view x = clb_list_span(a, count);
  const clb_view y = clb_list_span(b, count);
  if (!clb_views_may_overlap(&x, &y)) return false;
  int64_t *sorted[] = {sorted_offsets(a, count), sorted_offsets(b, count)};
  const bool may =
      !sorted[0] || !sorted[1] ||
      any_spans_meet((clb_list){a->view, sorted[0]}, (clb_list){b->view, sorted[1]}, count);
  free(sorted[0]);
  free(sorted[1]);
  return may;
}

// Whether a matrix shares an element with itself moved by `distance`, which is within its reach.
static bool meets_itself(clb_view view, int64_t distance) {
  if (view.rows == 1 || (view.cols > 1 && clb_view_is_column_major(&view))) {
    view = clb_view_transpose(view);
  }
  if (distance == 0) return true;
  // A row is shorter than the step between rows, so only the two nearest can matter.
  const int64_t step = clb_abs(view.row_stride);
  const int64_t gap = view.cols > 1 ? clb_abs(view.col_stride) : 1;
  for (int64_t row = distance / step; row <= distance / step + 1 && row < view.rows; row++) {
    const int64_t rest = clb_abs(distance - row * step);
    if (rest % gap == 0 && rest / gap < view.cols) return true;
  }
  return false;
}

// The offsets rise. Returns that of a member which an earlier one overlaps, or NULL.
static const int64_t *find_overlap(const clb_list *list, int64_t count) {
  clb_view batch;
  if (clb_list_is_strided(list, count, &batch) && !clb_view_overlaps_itself(&batch)) return NULL;
  const int64_t *offsets = list->offsets;
  const int64_t reach = reach_of(&list->view);
  for (int64_t i = 0; i < count; i++) {
    for (int64_t j = i + 1; j < count && offsets[j] - offsets[i] <= reach; j++) {
      if (meets_itself(list->view, offsets[j] - offsets[i])) return &offsets[j];
    }
  }
  return NULL;
}

clb_status clb_list_check_apart(const clb_list *list, int64_t count, const char *routine,
                                const char *name) {
  if (clb_view_is_empty(&list->view)) return CLB_OK;
  int64_t *sorted = sorted_offsets(list, count);
  if (!sorted) return clb_fail(CLB_NO_MEMORY, "%s: no memory for the offsets", routine);
  const int64_t *found = find_overlap(&(clb_list){list->view, sorted}, count);
  if (found) {
    clb_set_error("%s: the member of %s at offset %" PRId64
                  " overlaps another, so it cannot be written",
                  routine, name, *found);
  }
  const clb_status status = found ? CLB_BAD_VALUE : CLB_OK;
  free(sorted);
  return status;
}
