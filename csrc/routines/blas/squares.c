#include "routines/blas/squares.h"

// Of diagonal blocks whose copies fit the job's room, as a multiple of `step`.
static int64_t longest_side(const clb_level3 *job, int64_t step) {
  const clb_view *c = &job->product.c;
  return clb_level3_lines(job, clb_dtype_widened(c->dtype), c->rows, step);
}

bool clb_squares_fit(const clb_level3 *job) {
  return longest_side(job, 1) >= CLB_SIDE_STEP;
}

static clb_status visit_any(clb_level3 *job, clb_status (*visit)(clb_level3 *job, clb_squares at),
                            clb_squares at) {
  if (at.count == 0 || at.rows <= 0) return CLB_OK;
  clb_call *call = job->call;
  const int kept = call->temporary_count;
  CLB_TRY(visit(job, at));
  clb_release_temporaries(call, kept);
  return CLB_OK;
}

clb_status clb_visit_squares(clb_level3 *job, int64_t side,
                             clb_status (*visit)(clb_level3 *job, clb_squares at)) {
  const int64_t n = job->product.c.rows;
  const int64_t count = clb_ceil_power_of_two(clb_ceil_div(n, side + side / 4));
  side = clb_min(clb_round_up(clb_ceil_div(n, count), CLB_SIDE_STEP),
                 longest_side(job, CLB_SIDE_STEP));

  const int64_t rest = n % side;
  CLB_TRY(visit_any(job, visit, (clb_squares){0, 0, side, side, n / side, side}));
  CLB_TRY(visit_any(job, visit, (clb_squares){n - rest, n - rest, rest, rest, .count = 1}));
  for (int64_t size = side; size < n; size *= 2) {
    const int64_t pairs = n / (2 * size);
    const int64_t end = 2 * size * pairs;
    CLB_TRY(visit_any(job, visit, (clb_squares){size, 0, size, size, pairs, 2 * size}));
    CLB_TRY(
        visit_any(job, visit, (clb_squares){end + size, end, n - end - size, size, .count = 1}));
  }
  return CLB_OK;
}

static clb_view rows_from(clb_view view, int64_t first, int64_t rows, clb_squares at) {
  view = clb_view_rows(view, first, rows);
  view.batch = at.count;
  view.batch_stride = at.period * view.row_stride;
  return view;
}

clb_view clb_rows_at_rows(clb_view view, clb_squares at) {
  return rows_from(view, at.row, at.rows, at);
}

clb_view clb_rows_at_cols(clb_view view, clb_squares at) {
  return rows_from(view, at.col, at.cols, at);
}

clb_view clb_squares_in(clb_view triangle, clb_squares at) {
  clb_view blocks = clb_view_cols(clb_rows_at_rows(triangle, at), at.col, at.cols);
  blocks.batch_stride += at.period * blocks.col_stride;
  return blocks;
}
