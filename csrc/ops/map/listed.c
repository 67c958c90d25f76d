#include "ops/map/listed.h"

#include <string.h>

#include "problem/cpu.h"
#include "runtime/memory/transfer.h"

enum {
  GROUP_SIZE = 256,
  GPU_RUN = 4,
  CPU_RUN = 4096,
  LEAST_CPU_SHARE = 32 << 10,  // elements, for one work-item
};

// Lays an entry out as the kernel does, which takes no more room. Returns its size.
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
  table->entry_bytes = (int64_t)bytes / clb_max(1, count);
  CLB_TRY(clb_take_temporary(call, (int64_t)bytes, &table->buffer));
  if (call->mode != CLB_RUN) return CLB_OK;
  return clb_queue_upload(call->queue, table->buffer, 0, entries, bytes);
}

// The kernel runs along rows, which should be long and have no gaps.
static void lengthen_rows(clb_view *x, clb_view *y) {
  if (y->cols == 1 || (y->rows > 1 && clb_view_is_column_major(y))) {
    *x = clb_view_transpose(*x);
    *y = clb_view_transpose(*y);
  }
  if (x->row_stride == x->cols * x->col_stride && y->row_stride == y->cols * y->col_stride) {
    x->cols = y->cols = y->rows * y->cols;
    x->rows = y->rows = 1;
  }
}

clb_status clb_listed_update(clb_call *call, const clb_listed_table *table, int64_t first,
                             int64_t count, clb_view x, clb_view y) {
  const clb_device *device = call->queue->device;
  const bool is_cpu = device->type == CLB_CPU;
  lengthen_rows(&x, &y);
  const int group_size = is_cpu ? 1 : clb_call_group_size(call, GROUP_SIZE);
  const int run = is_cpu ? CPU_RUN : GPU_RUN;
  const int64_t lanes = clb_min(group_size, clb_ceil_power_of_two(clb_ceil_div(y.cols, run)));
  const int64_t pieces = count * y.rows * clb_ceil_div(y.cols, lanes * run);
  const double shares = (double)(count * y.rows * y.cols) / LEAST_CPU_SHARE;
  const int64_t groups =
      is_cpu ? clb_cpu_workers(device, 1, shares) : clb_ceil_div(pieces * lanes, group_size);

  clb_kernel kernel;
  clb_kernel_init(&kernel, "map/listed.cl", "listed", x.dtype, y.dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "RUN", run);
  if (is_cpu && x.dtype == y.dtype) {
    clb_define(&kernel, "VECTOR_WIDTH", clb_cpu_vector_width(device, x.dtype));
  }
  clb_pass_long(&kernel, count);
  clb_pass_long(&kernel, y.rows);
  clb_pass_long(&kernel, y.cols);
  clb_pass_view(&kernel, &x);
  clb_pass_view(&kernel, &y);
  clb_pass_int(&kernel, x.conjugate);
  clb_pass_buffer(&kernel, table->buffer);
  clb_pass_long(&kernel, first * table->entry_bytes);
  clb_pass_int(&kernel, lanes);
  clb_pass_long(&kernel, is_cpu ? clb_ceil_div(pieces, groups) : 1);
  const clb_status status = clb_launch(call, &kernel, groups, group_size);
  return status == CLB_GROUP_TOO_LARGE ? clb_listed_update(call, table, first, count, x, y)
                                       : status;
}
