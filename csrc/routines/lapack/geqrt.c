// Householder's QR factorisation, in blocks that are halved as by Elmroth and Gustavson.
#include "routines/lapack/halving.h"

// A new temporary, which holds x y.
static clb_status multiply(clb_call *call, clb_view x, clb_view y, clb_view *product,
                           clb_math math) {
  *product = clb_view_dense(x.dtype, x.batch, x.rows, y.cols);
  CLB_TRY(clb_take_temporary_view(call, product));
  return clb_gemm(call, one, x, y, zero, *product, math);
}

// c = (1 - v t v^H) c.
static clb_status reflect(clb_call *call, clb_view v, clb_view t, clb_view c, clb_math math) {
  if (clb_view_is_empty(&c)) return CLB_OK;
  const int kept = call->temporary_count;
  clb_view along;
  clb_view weights;
  clb_status status = multiply(call, clb_adjoint(v), c, &along, math);
  if (status == CLB_OK) status = multiply(call, t, along, &weights, math);
  if (status == CLB_OK) status = clb_gemm(call, minus_one, v, weights, one, c, math);
  clb_release_temporaries(call, kept);
  return status;
}

// The t of two blocks together has the corner -t1 v1^H v2 t2.
static clb_status join(clb_call *call, clb_reflectors early, clb_reflectors late, clb_view corner,
                       clb_math math) {
  const int kept = call->temporary_count;
  const clb_view shared_rows = clb_corner(early.v, early.v.cols, 0);
  clb_view overlap;
  clb_view right;
  clb_status status = multiply(call, clb_adjoint(shared_rows), late.v, &overlap, math);
  if (status == CLB_OK) status = multiply(call, overlap, late.t, &right, math);
  if (status == CLB_OK) status = clb_gemm(call, minus_one, early.t, right, zero, corner, math);
  clb_release_temporaries(call, kept);
  return status;
}

// `count` reflections from `first` on, whose t starts in a row.
static clb_reflectors block_of(clb_reflectors q, int64_t first, int64_t count, int64_t row) {
  return (clb_reflectors){clb_block(q.v, first, first, q.v.rows - first, count),
                          clb_block(q.t, row, first, count, count)};
}

static clb_status factorise_block(clb_call *call, clb_view a, clb_reflectors q, clb_math math) {
  const int64_t width = clb_panel_width(call->queue->device, CLB_QR, &a);
  if (a.cols <= width) {
    clb_factor_problem panel = clb_factor_in_place(CLB_QR, a);
    panel.v = q.v, panel.t = q.t, panel.base.math = math;
    return clb_solve(call, &panel.base);
  }
  const int64_t half = clb_cut_at(a.cols, width);
  const clb_reflectors early = block_of(q, 0, half, 0);
  const clb_reflectors late = block_of(q, half, a.cols - half, half);
  CLB_TRY(factorise_block(call, clb_view_cols(a, 0, half), early, math));
  CLB_TRY(reflect(call, early.v, clb_adjoint(early.t), clb_corner(a, 0, half), math));
  CLB_TRY(factorise_block(call, clb_corner(a, half, half), late, math));
  return join(call, early, late, clb_block(q.t, 0, half, half, late.t.cols), math);
}

static clb_reflectors block_at(clb_reflectors q, int64_t first) {
  return block_of(q, first, clb_min(q.t.rows, q.v.cols - first), 0);
}

clb_status clb_geqrt(clb_call *call, clb_view a, clb_reflectors q, clb_math math) {
  for (int64_t first = 0; first < q.v.cols && a.batch > 0; first += q.t.rows) {
    const clb_reflectors block = block_at(q, first);
    const clb_view rest = clb_corner(a, first, first);
    const int64_t width = block.v.cols;
    CLB_TRY(factorise_block(call, clb_view_cols(rest, 0, width), block, math));
    CLB_TRY(reflect(call, block.v, clb_adjoint(block.t), clb_corner(rest, 0, width), math));
  }
  return CLB_OK;
}

clb_status clb_gemqrt(clb_call *call, clb_reflectors q, clb_view c, bool is_upper, clb_math math) {
  if (q.v.cols == 0) return CLB_OK;
  for (int64_t first = (q.v.cols - 1) / q.t.rows * q.t.rows; first >= 0; first -= q.t.rows) {
    const clb_reflectors block = block_at(q, first);
    const clb_view rest = clb_corner(c, first, is_upper ? clb_min(first, c.cols) : 0);
    CLB_TRY(reflect(call, block.v, block.t, rest, math));
  }
  return CLB_OK;
}
