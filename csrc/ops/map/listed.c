#include "ops/map/listed.h"

#include <string.h>

#include "dispatch/dispatch.h"
#include "ops/map/map.h"
#include "runtime/memory/transfer.h"

// Lays an entry out as kernels/map/map.cl reads it, which takes no more room. Returns its size.
static size_t pack(clb_dtype input, clb_listed_entry entry, char *to) {
  const bool is_complex = clb_dtype_is_complex(input);
  const double doubles[] = {entry.alpha.re, is_complex ? entry.alpha.im : entry.beta.re,
                            entry.beta.re, entry.beta.im};
  float floats[CLB_COUNT(doubles)];
  for (int i = 0; i < CLB_COUNT(doubles); i++) floats[i] = (float)doubles[i];
  const int64_t offsets[] = {entry.x_offset, entry.y_offset};
  const size_t scalar_bytes = 2 * clb_dtype_size(clb_dtype_widened(input));
  memcpy(to, offsets, sizeof offsets);
  memcpy(to + sizeof offsets, clb_dtype_real(input) == CLB_FLOAT64 ? (const void *)doubles : floats,
         scalar_bytes);
  return sizeof offsets + scalar_bytes;
}

clb_status clb_listed_upload(clb_call *call, clb_dtype input, clb_listed_entry *entries,
                             int64_t count, clb_listed_table *table) {
  size_t bytes = 0;
  for (int64_t i = 0; i < count; i++) bytes += pack(input, entries[i], (char *)entries + bytes);
  table->entry_words = (int64_t)(bytes / sizeof(int64_t)) / clb_max(1, count);
  CLB_TRY(clb_take_temporary(call, (int64_t)bytes, &table->buffer));
  if (call->mode != CLB_RUN) return CLB_OK;
  return clb_queue_upload(call->queue, table->buffer, 0, entries, bytes);
}

static clb_tensor matrix_of(const clb_view *view) {
  clb_tensor matrix = *CLB_COLUMN(view);
  matrix.shape = (clb_extents){2, {view->rows, view->cols}};
  matrix.strides[1] = view->col_stride;
  return matrix;
}

// The batch is the outermost loop, and only the table moves along it.
clb_status clb_listed_update(clb_call *call, const clb_listed_table *table, int64_t first,
                             int64_t count, clb_view x, clb_view y) {
  const clb_tensor from = matrix_of(&x);
  const clb_tensor to = matrix_of(&y);
  clb_loop loops[CLB_MAX_AXES];
  int outer = clb_merge_axes((const clb_tensor *[]){&from, [CLB_Z] = &to}, CLB_Z, 3, loops) == 2;
  if (count > 1) loops[++outer] = (clb_loop){count, {[CLB_W] = table->entry_words}};
  clb_map_problem map = {
      {.operation = &clb_map_operation}, &clb_functions[CLB_MAP_LISTED], .dtype = x.dtype};
  map.lines[CLB_X] = clb_tensor_column(&from, loops->size, loops->strides[CLB_X]);
  map.lines[CLB_Z] = clb_tensor_column(&to, loops->size, loops->strides[CLB_Z]);
  map.lines[CLB_W] =
      (clb_view){table->buffer, CLB_INT64, .offset = first * table->entry_words, .rows = 1};
  clb_set_loops(&map.outer, loops + 1, outer);
  return clb_dispatch_step(call, &map.base);
}
