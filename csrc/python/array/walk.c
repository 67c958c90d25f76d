#include "python/array/walk.h"

#include <string.h>

typedef struct {
  int64_t size;
  int64_t strides[CLBPY_MAX_OPERANDS];
} axis;

// From the outermost to the innermost.
typedef struct {
  int count;
  axis at[CLBPY_MAX_AXES];
} axis_list;

enum { BATCH, ROWS, COLS, VIEW_AXES };

static axis axis_of(const clbpy_walk *walk, int index) {
  axis result = {walk->tensors[walk->count - 1]->shape.sizes[index], {0}};
  for (int t = 0; t < walk->count; t++) result.strides[t] = walk->tensors[t]->strides[index];
  return result;
}

// The first `count` axes that are longer than 1, in the order of the output's memory.
static void sort_axes(const clbpy_walk *walk, int count, axis_list *list) {
  const int output = walk->count - 1;
  list->count = 0;
  for (int i = 0; i < count; i++) {
    const axis next = axis_of(walk, i);
    if (next.size == 1) continue;
    int at = list->count++;
    for (; at > 0; at--) {
      if (clb_abs(list->at[at - 1].strides[output]) >= clb_abs(next.strides[output])) break;
      list->at[at] = list->at[at - 1];
    }
    list->at[at] = next;
  }
}

static axis take_axis(axis_list *list, int index) {
  const axis taken = list->at[index];
  list->count--;
  memmove(&list->at[index], &list->at[index + 1], (list->count - index) * sizeof(axis));
  return taken;
}

static bool continues(const axis *outer, const axis *inner) {
  for (int t = 0; t < CLBPY_MAX_OPERANDS; t++) {
    if (outer->strides[t] != inner->size * inner->strides[t]) return false;
  }
  return true;
}

static void merge_axes(axis_list *list) {
  for (int i = list->count - 2; i >= 0; i--) {
    if (!continues(&list->at[i], &list->at[i + 1])) continue;
    const axis outer = take_axis(list, i);
    list->at[i].size *= outer.size;
  }
}

static int shortest_axis(const axis_list *list) {
  int shortest = 0;
  for (int i = 1; i < list->count; i++) {
    if (list->at[i].size < list->at[shortest].size) shortest = i;
  }
  return shortest;
}

// Gives the views the longest axes, and the loops the others.
static void divide_axes(const clbpy_walk *walk, axis inner[VIEW_AXES], axis_list *loops) {
  static const struct {
    int kept, first, last;
  } grains[] = {
      [CLBPY_MATRICES] = {2, BATCH, BATCH},
      [CLBPY_VECTORS] = {0, ROWS, ROWS},
      [CLBPY_BLOCKS] = {0, BATCH, COLS},
  };
  const int last = grains[walk->grain].last;
  axis_list list;
  sort_axes(walk, walk->tensors[0]->shape.ndim - grains[walk->grain].kept, &list);
  merge_axes(&list);
  loops->count = 0;
  while (list.count > last - grains[walk->grain].first + 1) {
    loops->at[loops->count++] = take_axis(&list, shortest_axis(&list));
  }
  for (int i = 0; i < VIEW_AXES; i++) inner[i] = (axis){.size = 1};
  for (int i = 0; i < list.count; i++) inner[last - i] = list.at[list.count - 1 - i];
}

static clb_view first_view(const clbpy_walk *walk, int t, const axis inner[VIEW_AXES]) {
  const clbpy_tensor *tensor = walk->tensors[t];
  const bool is_matrix = walk->grain == CLBPY_MATRICES;
  const int ndim = tensor->shape.ndim;
  return (clb_view){
      .buffer = tensor->buffer,
      .dtype = tensor->dtype,
      .conjugate = tensor->conjugate,
      .offset = tensor->offset,
      .batch = inner[BATCH].size,
      .rows = is_matrix ? tensor->shape.sizes[ndim - 2] : inner[ROWS].size,
      .cols = is_matrix ? tensor->shape.sizes[ndim - 1] : inner[COLS].size,
      .batch_stride = inner[BATCH].strides[t],
      .row_stride = is_matrix ? tensor->strides[ndim - 2] : inner[ROWS].strides[t],
      .col_stride = is_matrix ? tensor->strides[ndim - 1] : inner[COLS].strides[t],
  };
}

static clb_status visit_all(clb_call *core, const clbpy_walk *walk, const axis inner[VIEW_AXES],
                            const axis_list *loops) {
  int64_t visits = 1;
  for (int i = 0; i < loops->count; i++) visits *= loops->at[i].size;
  for (int64_t visit = 0; visit < visits; visit++) {
    clb_view views[CLBPY_MAX_OPERANDS];
    for (int t = 0; t < walk->count; t++) {
      views[t] = first_view(walk, t, inner);
      int64_t rest = visit;
      for (int i = 0; i < loops->count; i++) {
        views[t].offset += rest % loops->at[i].size * loops->at[i].strides[t];
        rest /= loops->at[i].size;
      }
    }
    CLB_TRY(walk->visit(core, views, walk->context));
  }
  return CLB_OK;
}

static bool may_overlap(const clbpy_tensor *a, const clbpy_tensor *b) {
  if (clbpy_shape_size(&a->shape) == 0) return false;
  const clb_view spans[] = {clbpy_tensor_span(a), clbpy_tensor_span(b)};
  return clb_views_may_overlap(&spans[0], &spans[1]);
}

// Moves a tensor to a temporary, where the data that it repeats is held once.
static clb_status set_aside(clb_call *core, clbpy_tensor *tensor) {
  clbpy_tensor from = *tensor;
  for (int i = 0; i < from.shape.ndim; i++) {
    if (from.strides[i] == 0) from.shape.sizes[i] = 1;
  }
  clbpy_tensor to = from;
  clbpy_tensor_pack(&to, CLBPY_SAME_ORDER);
  CLB_TRY(clb_take_temporary(core, (int64_t)clbpy_tensor_bytes(&to), &to.buffer));
  CLB_TRY(clbpy_tensor_copy(core, from, to));
  clbpy_tensor_broadcast(&to, &tensor->shape, 0);
  *tensor = to;
  return CLB_OK;
}

static clb_status walk_with_temporaries(clb_call *core, const clbpy_walk *walk) {
  const clbpy_tensor *output = walk->tensors[walk->count - 1];
  axis inner[VIEW_AXES];
  axis_list loops;
  divide_axes(walk, inner, &loops);
  if (loops.count == 0) return visit_all(core, walk, inner, &loops);

  // The core sees to overlap within a visit, but one visit could spoil the input of the next.
  for (int t = 0; t < walk->count - 1; t++) {
    if (may_overlap(walk->tensors[t], output)) CLB_TRY(set_aside(core, walk->tensors[t]));
  }
  divide_axes(walk, inner, &loops);
  return visit_all(core, walk, inner, &loops);
}

clb_status clbpy_walk_run(clb_call *core, const clbpy_walk *walk) {
  if (clbpy_shape_size(&walk->tensors[walk->count - 1]->shape) == 0) return CLB_OK;
  const int keep = core->temporary_count;
  const clb_status status = walk->grain == CLBPY_WHOLE ? walk->visit(core, NULL, walk->context)
                                                       : walk_with_temporaries(core, walk);
  clb_release_temporaries(core, keep);
  return status;
}

static clb_status copy_block(clb_call *core, const clb_view *views, const void *context) {
  (void)context;
  return clb_copy(core, views[0], views[1]);
}

clb_status clbpy_tensor_copy(clb_call *core, clbpy_tensor from, clbpy_tensor to) {
  const clbpy_walk walk = {CLBPY_BLOCKS, 2, {&from, &to}, copy_block, NULL};
  return clbpy_walk_run(core, &walk);
}
