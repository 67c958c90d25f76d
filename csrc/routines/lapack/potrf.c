// Cholesky's factorisation. The recursion takes some columns from the diagonal down. It updates a
// copy of a and writes to l, since many work-groups read the top of a panel.
#include "routines/lapack/halving.h"

static const clb_structure triangle = {CLB_TRIANGULAR, .lower = true};

enum { LARGEST_SQUARE = 512 };  // in which a GPU would save less than a launch costs

static bool is_on_cpu(const clb_call *call) {
  return call->queue->device->type == CLB_CPU;
}

// c -= l top^H, where `top` is l's first rows, as many as c has columns. A batch has no herk, and
// so computes both triangles.
static clb_status downdate(clb_call *call, clb_view l, clb_view c, clb_math math) {
  const clb_view top = clb_view_rows(l, 0, c.cols);
  if (c.batch == 1 && (is_on_cpu(call) || c.cols > LARGEST_SQUARE)) {
    const clb_form form = clb_dtype_is_complex(c.dtype) ? CLB_HERMITIAN : CLB_SYMMETRIC;
    CLB_TRY(clb_syrk(call, minus_one, top, one, clb_view_rows(c, 0, c.cols),
                     (clb_structure){form, .lower = true}, math));
    l = clb_corner(l, c.cols, 0);
    c = clb_corner(c, c.cols, 0);
  }
  return clb_gemm(call, minus_one, l, clb_adjoint(top), one, c, math);
}

// Without PanelRows a panel is one work-group's, so that takes only the top.
static clb_status factorise_panel(clb_call *call, clb_view a, clb_view l, clb_math math) {
  const int64_t rows = clb_rows_width(call->queue->device, a.dtype) ? a.rows : a.cols;
  clb_factor_problem panel = clb_factor_in_place(CLB_CHOLESKY, clb_view_rows(a, 0, rows));
  panel.factors = clb_view_rows(l, 0, rows);
  CLB_TRY(clb_solve(call, &panel.base));
  if (rows == a.rows) return CLB_OK;
  // below = below top^-H, transposed.
  const clb_view below = clb_corner(l, rows, 0);
  CLB_TRY(clb_copy(call, clb_corner(a, rows, 0), below));
  return clb_trtrs(call, clb_view_transpose(clb_adjoint(panel.factors)), triangle,
                   clb_view_transpose(below), math);
}

static clb_status factorise(clb_call *call, clb_view a, clb_view l, clb_math math) {
  const int64_t width = clb_panel_width(call->queue->device, CLB_CHOLESKY, &a);
  if (a.cols <= width) return factorise_panel(call, a, l, math);
  const int64_t half = clb_cut_at(a.cols, width);
  const clb_view early = clb_view_cols(l, 0, half);
  CLB_TRY(factorise(call, clb_view_cols(a, 0, half), early, math));
  CLB_TRY(downdate(call, clb_corner(early, half, 0), clb_corner(a, half, half), math));
  return factorise(call, clb_corner(a, half, half), clb_corner(l, half, half), math);
}

static clb_status factorise_copy(clb_call *call, clb_view a, clb_view l, clb_math math) {
  // On a GPU, neighbouring work-items read neighbouring rows.
  clb_view copy = clb_view_matrix(a.dtype, a.batch, a.rows, a.cols, !is_on_cpu(call));
  CLB_TRY(clb_take_temporary_view(call, &copy));
  CLB_TRY(clb_copy(call, a, copy));
  CLB_TRY(clb_scaled_copy(call, zero, l, l));
  return factorise(call, copy, l, math);
}

clb_status clb_potrf(clb_call *call, clb_view a, clb_view l, clb_math math) {
  if (clb_view_is_empty(&a)) return CLB_OK;
  if (!a.conjugate && a.cols <= clb_panel_width(call->queue->device, CLB_CHOLESKY, &a)) {
    return factorise_panel(call, a, l, math);
  }
  const int kept = call->temporary_count;
  const clb_status status = factorise_copy(call, a, l, math);
  clb_release_temporaries(call, kept);
  return status;
}
