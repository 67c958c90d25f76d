#include "routines/blas/level2.h"

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "ops/gemv/gemv.h"
#include "ops/ger/ger.h"
#include "ops/trsv/trsv.h"
#include "problem/checks.h"

// The matrix as a descriptor holds it: see clb_structure.
static clb_view view_of(const clb_matrix *a) {
  const clb_structure *structure = &a->structure;
  clb_view view = a->stored;
  if (structure->storage == CLB_BAND) {
    view.rows = structure->form == CLB_GENERAL ? a->rows : view.cols;
    view.offset += structure->above * view.row_stride;
    view.col_stride -= view.row_stride;
  } else if (structure->storage == CLB_PACKED) {
    view.rows = view.cols = a->rows;
    view.col_stride = 0;
  }
  return a->is_transposed ? clb_view_transpose(view) : view;
}

static clb_structure structure_of(const clb_matrix *a) {
  return a->is_transposed ? clb_structure_transpose(a->structure) : a->structure;
}

// Many routines share each function here, so the errors name none.
static clb_status check_matrix(const clb_call *call, const clb_matrix *a) {
  const clb_structure *is = &a->structure;
  const clb_view *stored = &a->stored;
  CLB_TRY(clb_check_arithmetic(call->queue->device, NULL, stored->dtype));
  clb_view like = clb_view_dense(stored->dtype, 1, stored->rows, stored->cols);
  if (clb_structure_is_plain(is)) return clb_check_like(NULL, "a", stored, like);
  const clb_view view = view_of(a);
  if (clb_min(view.rows, clb_min(is->below, is->above)) < 0 ||
      clb_max(view.rows, view.cols) > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "the sizes of a must be from 0 to %d", CLB_MAX_SIDE);
  }
  like.rows = is->storage == CLB_BAND ? is->below + 1 + is->above : like.cols;
  if (is->storage == CLB_PACKED)
    like = clb_view_dense(like.dtype, 1, a->rows * (a->rows + 1) / 2, 1);
  return clb_check_like(NULL, "a", stored, like);
}

// The caller releases the copy, if the stored array needs one.
static clb_status multiply(clb_call *call, clb_gemv_problem gemv, clb_matrix a) {
  CLB_TRY(clb_protect(call, &a.stored, &gemv.product.c));
  gemv.product.a = view_of(&a);
  return clb_solve(call, &gemv.product.base);
}

// x = alpha a x for the rows from `first` up to `end` of a triangular band. The rows of a smaller
// triangle are the same, if it takes in all the elements of x that they reach.
static clb_status multiply_panel(clb_call *call, clb_gemv_problem gemv, clb_matrix a, int64_t first,
                                 int64_t end) {
  clb_gemm_problem *product = &gemv.product;
  const clb_view x = product->c;
  const int64_t top = clb_max(0, first - gemv.structure.below);
  const int64_t side = clb_min(x.rows, end + gemv.structure.above) - top;
  a.stored = clb_view_cols(a.stored, top, side);
  product->b = clb_view_rows(product->b, top, side);
  product->c = clb_view_dense(x.dtype, 1, side, 1);
  CLB_TRY(clb_take_temporary_view(call, &product->c));
  CLB_TRY(multiply(call, gemv, a));
  const clb_choice served = call->served;
  CLB_TRY(clb_scaled_copy(call, (clb_scalar){1, 0},
                          clb_view_rows(product->c, first - top, end - first),
                          clb_view_rows(x, first, end - first)));
  call->served = served;
  return CLB_OK;
}

// Each panel overwrites only elements that those after it do not need.
static clb_status multiply_in_panels(clb_call *call, const clb_gemv_problem *gemv, clb_matrix a,
                                     int64_t length) {
  const int kept = call->temporary_count;
  const int64_t n = gemv->product.c.rows;
  for (int64_t done = 0; done < n; done += length) {
    const int64_t count = clb_min(length, n - done);
    const int64_t first = gemv->structure.lower ? n - done - count : done;
    CLB_TRY(multiply_panel(call, *gemv, a, first, first + count));
    clb_release_temporaries(call, kept);
  }
  return CLB_OK;
}

static bool is_in_place(const clb_gemm_problem *product, const clb_matrix *a) {
  return a->structure.form == CLB_TRIANGULAR && clb_scalar_is(product->beta, 0) &&
         !clb_product_is_trivial(product) && clb_is_same_view(&product->b, &product->c) &&
         !clb_views_may_overlap(&a->stored, &product->c);
}

// Unless the family takes x as it is, x needs a copy. A band's may exceed the workspace.
static clb_status multiply_in_place(clb_call *call, const clb_gemv_problem *gemv, clb_matrix a) {
  const clb_device *device = call->queue->device;
  const clb_problem *problem = &gemv->product.base;
  bool is_done = false;
  CLB_TRY(clb_try_gemv_in_place(call, *gemv, &is_done));
  if (is_done) return CLB_OK;
  if (a.structure.storage != CLB_BAND) return multiply(call, *gemv, a);
  const int64_t room = clb_workspace_limit(device, problem) / 2;
  const int64_t width = a.stored.rows;
  const int64_t length = clb_max(width, room / (int64_t)clb_dtype_size(a.stored.dtype) - width);
  return length < gemv->product.c.rows ? multiply_in_panels(call, gemv, a, length)
                                       : multiply(call, *gemv, a);
}

clb_status clb_structured_gemv(clb_call *call, clb_scalar alpha, clb_matrix a, clb_view x,
                               clb_scalar beta, clb_view y) {
  CLB_TRY(check_matrix(call, &a));
  clb_gemv_problem gemv = clb_gemv_problem_of(alpha, view_of(&a), x, beta, y);
  gemv.structure = structure_of(&a);
  const int kept = call->temporary_count;
  const clb_status status =
      is_in_place(&gemv.product, &a) ? multiply_in_place(call, &gemv, a) : multiply(call, gemv, a);
  clb_release_temporaries(call, kept);
  return status;
}

clb_status clb_trsv(clb_call *call, clb_matrix a, clb_view b, clb_view x) {
  CLB_TRY(check_matrix(call, &a));
  const int kept = call->temporary_count;
  clb_status status = clb_protect(call, &a.stored, &x);
  clb_trsv_problem trsv = {{.operation = &clb_trsv_operation}, view_of(&a), b, x, structure_of(&a)};
  if (status == CLB_OK) status = clb_solve(call, &trsv.base);
  clb_release_temporaries(call, kept);
  return status;
}

static clb_status update(clb_call *call, int rank, clb_scalar alpha, clb_view x, clb_view y,
                         const clb_matrix *a) {
  CLB_TRY(check_matrix(call, a));
  CLB_TRY(clb_check_writable(NULL, "a", &a->stored));
  clb_ger_problem ger = {
      {.operation = &clb_ger_operation}, x, y, view_of(a), alpha, structure_of(a), rank};
  ger.y.conjugate ^= a->structure.form == CLB_HERMITIAN;
  const int kept = call->temporary_count;
  clb_status status = clb_protect(call, &ger.x, &a->stored);
  if (status == CLB_OK) status = clb_protect(call, &ger.y, &a->stored);
  if (status == CLB_OK) status = clb_solve(call, &ger.base);
  clb_release_temporaries(call, kept);
  return status;
}

clb_status clb_ger(clb_call *call, clb_scalar alpha, clb_view x, clb_view y, clb_view a) {
  return update(call, 1, alpha, x, y, &(clb_matrix){.stored = a});
}

clb_status clb_syr(clb_call *call, clb_scalar alpha, clb_view x, clb_matrix a) {
  if (a.structure.form == CLB_HERMITIAN && alpha.im != 0) {
    return clb_fail(CLB_BAD_TYPE, "alpha is complex, but must be real for a Hermitian matrix");
  }
  return update(call, 1, alpha, x, x, &a);
}

clb_status clb_syr2(clb_call *call, clb_scalar alpha, clb_view x, clb_view y, clb_matrix a) {
  return update(call, 2, alpha, x, y, &a);
}
