// The LU factorisation. A panel's swaps are made in whole rows at once, so the recursion has none.
#include "ops/factor/whole_rows.h"
#include "routines/lapack/halving.h"

static const clb_structure unit_triangle = {CLB_TRIANGULAR, .lower = true, .unit_diagonal = true};

typedef struct {
  clb_call *call;
  clb_view a, pivots;
  clb_math math;
} job;

// Some columns, from the diagonal down.
static clb_view columns(const job *lu, int64_t first, int64_t count) {
  return clb_block(lu->a, first, first, lu->a.rows - first, count);
}

static clb_status factorise_panel(const job *lu, clb_view given, int64_t first) {
  const int64_t count = given.cols;
  clb_factor_problem panel = clb_factor_in_place(CLB_LU, given);
  panel.factors = columns(lu, first, count);
  panel.pivots = clb_view_rows(lu->pivots, first, count);
  panel.first_row = (int)first;
  CLB_TRY(clb_solve(lu->call, &panel.base));
  const clb_swaps swaps = {lu->pivots, first, count, .skips_panel = true};
  return clb_swap_rows(lu->call, &swaps, lu->a);
}

// Brings the columns after the first `done` of a block up to date.
static clb_status update(const job *lu, clb_view block, int64_t done) {
  const clb_view u = clb_block(block, 0, done, done, block.cols - done);
  const clb_view l = clb_block(block, done, 0, block.rows - done, done);
  CLB_TRY(clb_trtrs(lu->call, clb_block(block, 0, 0, done, done), unit_triangle, u, lu->math));
  return clb_gemm(lu->call, minus_one, l, u, one, clb_corner(block, done, done), lu->math);
}

static clb_status factorise(const job *lu, int64_t first, int64_t count) {
  const clb_view block = columns(lu, first, count);
  const int64_t width = clb_panel_width(lu->call->queue->device, CLB_LU, &block);
  if (count <= width) return factorise_panel(lu, block, first);
  const int64_t half = clb_cut_at(count, width);
  CLB_TRY(factorise(lu, first, half));
  CLB_TRY(update(lu, block, half));
  return factorise(lu, first + half, count - half);
}

clb_status clb_getrf(clb_call *call, clb_view a, clb_view factors, clb_view pivots, clb_math math) {
  if (clb_view_is_empty(&a)) return CLB_OK;
  const job lu = {call, factors, pivots, math};
  const int64_t width = clb_panel_width(call->queue->device, CLB_LU, &a);
  if (!a.conjugate && a.cols <= clb_min(a.rows, width)) return factorise_panel(&lu, a, 0);
  CLB_TRY(clb_copy(call, a, factors));
  CLB_TRY(factorise(&lu, 0, pivots.rows));
  return a.cols > pivots.rows ? update(&lu, factors, pivots.rows) : CLB_OK;
}
