// Triangular solves in batches, which BLAS lacks.
#include "ops/factor/whole_rows.h"
#include "routines/blas/level2.h"
#include "routines/lapack/halving.h"

static clb_status solve_lower(clb_call *call, clb_view a, bool is_unit, clb_view x, clb_math math) {
  const int64_t side = clb_substitution_side(call, &x);
  if (a.rows <= side) return clb_substitute(call, a, is_unit, x);
  const int64_t half = clb_cut_at(a.rows, side);
  const clb_view early = clb_view_rows(x, 0, half);
  const clb_view late = clb_corner(x, half, 0);
  CLB_TRY(solve_lower(call, clb_block(a, 0, 0, half, half), is_unit, early, math));
  CLB_TRY(
      clb_gemm(call, minus_one, clb_block(a, half, 0, late.rows, half), early, one, late, math));
  return solve_lower(call, clb_corner(a, half, half), is_unit, late, math);
}

clb_status clb_trtrs(clb_call *call, clb_view a, clb_structure structure, clb_view x,
                     clb_math math) {
  if (clb_view_is_empty(&x)) return CLB_OK;
  if (x.batch == 1 && x.cols == 1)
    return clb_trsv(call, (clb_matrix){a, .structure = structure}, x, x);
  if (x.batch == 1) return clb_trsm(call, one, a, structure, CLB_LEFT, x, x, math);
  if (!structure.lower) {  // with both of its axes reversed, it is a lower one
    a = clb_view_transpose(clb_reverse_rows(clb_view_transpose(clb_reverse_rows(a))));
    x = clb_reverse_rows(x);
  }
  return solve_lower(call, a, structure.unit_diagonal, x, math);
}
