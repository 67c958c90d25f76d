#include "families/cpu/diagonal_block.h"

#include "families/cpu/cores.h"
#include "families/operation.h"

enum { MOST_TILE_VECTORS = 4, LEAST_SHARE = 1 << 15 };

static clb_status run_on_cores(clb_stream *stream, const clb_problem *problem, int rows,
                               bool solves) {
  const clb_device *device = stream->queue->device;
  const clb_view *c = &problem->c;
  const int64_t parts = clb_dtype_parts(c->dtype);
  const int width = clb_cpu_vector_width(device, c->dtype);
  const int64_t vectors = clb_clamp(clb_cpu_sums(device) / (rows * parts), 1, MOST_TILE_VECTORS);
  const int64_t cols = vectors * width / parts;
  const int64_t workers =
      clb_min(clb_ceil_div(c->cols, cols),
              clb_cpu_workers(device, 1, clb_invert_traits.work(problem) / width / LEAST_SHARE));

  const int64_t side = clb_round_up(c->rows, rows);
  const int64_t numbers = (c->rows + 2L * rows) * cols + side * (side + rows) / 2;
  const int64_t share = clb_round_up(numbers, CLB_PAGE_BYTES / clb_number_size(problem));
  clb_buffer scratch;
  CLB_TRY(clb_take_temporary(stream, workers * share * clb_number_size(problem), &scratch));

  clb_kernel kernel;
  clb_begin_block_kernel(&kernel, "cpu/diagonal_block.cl", "diagonal_block", problem);
  clb_define(&kernel, "SOLVES", solves);
  clb_define(&kernel, "VECTOR_WIDTH", width);
  clb_define(&kernel, "TILE_ROWS", (int)(rows * parts));
  clb_define(&kernel, "TILE_VECTORS", (int)vectors);
  clb_pass_int(&kernel, !problem->structure.lower);
  clb_pass_buffer(&kernel, scratch);
  clb_pass_long(&kernel, share);
  return clb_launch(stream, &kernel, workers, 1);
}

clb_status clb_solve_block_on_cpu(clb_stream *stream, const clb_problem *problem, int rows) {
  return run_on_cores(stream, problem, rows, true);
}

clb_status clb_multiply_block_on_cpu(clb_stream *stream, const clb_problem *problem) {
  const int rows = clb_cpu_block_rows(problem->a.dtype);
  const int kept = stream->temporary_count;
  const clb_status status = run_on_cores(stream, problem, rows, false);
  clb_release_temporaries(stream, kept);
  return status;
}
