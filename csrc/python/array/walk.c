#include "python/array/walk.h"

#include <string.h>

enum { COLS, ROWS, BATCH, VIEW_AXES };

// A view's three axes, and the loops around the views.
typedef struct {
  clb_loop inner[VIEW_AXES];
  int count;
  clb_loop outer[CLB_MAX_AXES];
} division;

static clb_loop take_shortest(clb_loop *loops, int count) {
  int shortest = 0;
  for (int i = 1; i < count; i++) {
    if (loops[i].size <= loops[shortest].size) shortest = i;
  }
  const clb_loop taken = loops[shortest];
  memmove(&loops[shortest], &loops[shortest + 1], (count - 1 - shortest) * sizeof(clb_loop));
  return taken;
}

// Gives the views the longest axes.
static void divide_axes(const clbpy_walk *walk, division *axes) {
  const int first = walk->grain == CLBPY_MATRICES ? BATCH : COLS;  // matrices keep two axes
  const clb_tensor *tensors[CLB_PLACES] = {0};
  for (int t = 0; t < walk->count; t++) tensors[t] = walk->tensors[t];
  const uint32_t merged = (uint32_t)(((uint64_t)1 << (tensors[0]->shape.ndim - first)) - 1);
  clb_loop loops[CLB_MAX_AXES];
  int count = clb_merge_axes(tensors, walk->count - 1, merged, loops);
  axes->count = 0;
  while (count > VIEW_AXES - first) axes->outer[axes->count++] = take_shortest(loops, count--);
  for (int i = 0; i < VIEW_AXES - first; i++) {
    axes->inner[first + i] = i < count ? loops[i] : (clb_loop){.size = 1};
  }
}

static clb_view first_view(const clbpy_walk *walk, int t, const clb_loop inner[VIEW_AXES]) {
  const clb_tensor *tensor = walk->tensors[t];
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

static clb_status visit_all(clb_call *core, const clbpy_walk *walk, const division *axes) {
  int64_t visits = 1;
  for (int i = 0; i < axes->count; i++) visits *= axes->outer[i].size;
  for (int64_t visit = 0; visit < visits; visit++) {
    clb_view views[CLBPY_MAX_OPERANDS];
    for (int t = 0; t < walk->count; t++) {
      views[t] = first_view(walk, t, axes->inner);
      int64_t rest = visit;
      for (int i = 0; i < axes->count; i++) {
        views[t].offset += rest % axes->outer[i].size * axes->outer[i].strides[t];
        rest /= axes->outer[i].size;
      }
    }
    CLB_TRY(walk->visit(core, views, walk->context));
  }
  return CLB_OK;
}

static clb_status walk_with_temporaries(clb_call *core, const clbpy_walk *walk) {
  division axes;
  divide_axes(walk, &axes);
  if (axes.count == 0) return visit_all(core, walk, &axes);

  // The core sees to overlap within a visit, but one visit could spoil the input of the next.
  for (int t = 0; t < walk->count - 1; t++) {
    if (!clb_tensors_may_overlap(walk->tensors[t], walk->tensors[walk->count - 1])) continue;
    CLB_TRY(clb_set_aside(core, walk->tensors[t]));
  }
  divide_axes(walk, &axes);
  return visit_all(core, walk, &axes);
}

clb_status clbpy_walk_run(clb_call *core, const clbpy_walk *walk) {
  if (clb_extents_size(&walk->tensors[walk->count - 1]->shape) == 0) return CLB_OK;
  const int keep = core->temporary_count;
  const bool takes_tensors = walk->grain == CLBPY_ELEMENTS || walk->grain == CLBPY_WHOLE;
  const clb_status status =
      takes_tensors ? walk->visit(core, NULL, walk->context) : walk_with_temporaries(core, walk);
  clb_release_temporaries(core, keep);
  return status;
}

static clb_status copy_block(clb_call *core, const clb_view *views, const void *context) {
  (void)context;
  return clb_copy(core, views[0], views[1]);
}

// A view holds three axes. With more, a map takes one launch, but only the copies turn tiles.
clb_status clbpy_tensor_copy(clb_call *core, clb_tensor from, clb_tensor to) {
  const clb_mapping copy = {CLB_MAP_COPY, from.dtype, .operands = {&from, [CLB_Z] = &to}};
  clb_loop loops[CLB_MAX_AXES];
  if (to.shape.ndim > VIEW_AXES &&
      clb_merge_axes(copy.operands, CLB_Z, UINT32_MAX, loops) > VIEW_AXES &&
      clb_abs(loops->strides[CLB_X]) <= 1) {
    return clb_map(core, &copy);
  }
  const clbpy_walk walk = {CLBPY_BLOCKS, 2, {&from, &to}, copy_block, NULL};
  return clbpy_walk_run(core, &walk);
}
