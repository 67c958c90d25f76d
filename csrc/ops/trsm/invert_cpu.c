// A small triangle on a CPU, for trsm and trmm. See kernels/trsm/invert_cpu.cl.

#include "ops/trsm/trsm.h"
#include "problem/cpu.h"

enum { MOST_TILE_VECTORS = 4, LEAST_SHARE = 1 << 15 };

clb_status clb_run_block_on_cpu(clb_call *call, const clb_trsm_problem *trsm, int rows,
                                bool solves) {
  const clb_device *device = call->queue->device;
  const clb_view *x = &trsm->x;
  const int64_t parts = clb_dtype_parts(x->dtype);
  const int width = clb_cpu_vector_width(device, x->dtype);
  const int64_t vectors = clb_clamp(clb_cpu_sums(device) / (rows * parts), 1, MOST_TILE_VECTORS);
  const int64_t cols = vectors * width / parts;
  const int64_t workers = clb_min(
      clb_ceil_div(x->cols, cols),
      clb_cpu_workers(device, 1, clb_trsm_operation.flops(&trsm->base) / width / LEAST_SHARE));

  const int64_t side = clb_round_up(x->rows, rows);
  const int64_t numbers = (x->rows + 2L * rows) * cols + side * (side + rows) / 2;
  const int64_t share = clb_round_up(numbers, CLB_PAGE_BYTES / clb_widened_size(trsm->a.dtype));
  clb_buffer scratch;
  CLB_TRY(clb_take_temporary(call, workers * share * clb_widened_size(trsm->a.dtype), &scratch));

  clb_kernel kernel;
  clb_begin_block_kernel(&kernel, "trsm/invert_cpu.cl", "diagonal_block", trsm);
  clb_define(&kernel, "SOLVES", solves);
  clb_define(&kernel, "VECTOR_WIDTH", width);
  clb_define(&kernel, "TILE_ROWS", (int)(rows * parts));
  clb_define(&kernel, "TILE_VECTORS", (int)vectors);
  clb_pass_int(&kernel, !trsm->is_lower);
  clb_pass_buffer(&kernel, scratch);
  clb_pass_long(&kernel, share);
  return clb_launch(call, &kernel, workers, 1);
}
