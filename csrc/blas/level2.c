#include "blas/level2.h"

#include "blas/checks.h"
#include "blas/copying.h"
#include "blas/dispatch.h"

// The matrix as a problem holds it: see clb_problem.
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
static clb_status check_stored(const clb_view *stored, int64_t rows, int64_t cols) {
  return clb_check_like(NULL, "a", stored, clb_view_dense(stored->dtype, 1, rows, cols));
}

static clb_status check_matrix(const clb_request *request, const clb_matrix *a) {
  const clb_structure *is = &a->structure;
  const clb_view *stored = &a->stored;
  CLB_TRY(clb_check_arithmetic(request->call.stream.queue->device, NULL, stored->dtype));
  if (clb_structure_is_plain(is)) return check_stored(stored, stored->rows, stored->cols);
  const clb_view view = view_of(a);
  if (clb_min(view.rows, clb_min(is->below, is->above)) < 0 ||
      clb_max(view.rows, view.cols) > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "the sizes of a must be from 0 to %d", CLB_MAX_SIDE);
  }
  if (is->storage == CLB_PACKED) return check_stored(stored, a->rows * (a->rows + 1) / 2, 1);
  return check_stored(stored, is->storage == CLB_BAND ? is->below + 1 + is->above : stored->cols,
                      stored->cols);
}

// Completes a product or a solve, and runs it.
static clb_status solve_with_matrix(clb_request *request, clb_problem *problem, clb_matrix a) {
  const bool is_in_place = problem->operation == CLB_TRSV
                               ? clb_is_same_view(&problem->b, &problem->c)
                               : problem->variant == CLB_IN_PLACE;
  clb_stream *stream = &request->call.stream;
  const int kept = stream->temporary_count;
  clb_status status = clb_protect(request, &a.stored, &problem->c);
  if (status == CLB_OK && !is_in_place) status = clb_protect(request, &problem->b, &problem->c);
  problem->a = view_of(&a);
  problem->structure = structure_of(&a);
  clb_settle_conjugation(problem);
  if (status == CLB_OK) status = clb_dispatch(request, problem);
  clb_release_temporaries(stream, kept);
  return status;
}

// x = alpha a x for the rows from `first` up to `end` of a triangular band. The rows of a smaller
// triangle are the same, if it takes in all the elements of x that they reach.
static clb_status multiply_panel(clb_request *request, clb_problem problem, clb_matrix a,
                                 int64_t first, int64_t end) {
  const clb_structure structure = structure_of(&a);
  const clb_view x = problem.c;
  const int64_t top = clb_max(0, first - structure.below);
  const int64_t side = clb_min(x.rows, end + structure.above) - top;
  a.stored = clb_view_cols(a.stored, top, side);
  problem.b = clb_view_rows(problem.b, top, side);
  clb_view results = clb_view_dense(x.dtype, 1, side, 1);
  CLB_TRY(clb_take_temporary_view(&request->call.stream, &results));
  problem.c = results;
  CLB_TRY(solve_with_matrix(request, &problem, a));
  const clb_choice served = request->served;
  CLB_TRY(clb_scaled_copy(request, (clb_scalar){1, 0},
                          clb_view_rows(results, first - top, end - first),
                          clb_view_rows(x, first, end - first)));
  request->served = served;
  return CLB_OK;
}

// Each panel overwrites only elements that those after it do not need.
static clb_status multiply_in_panels(clb_request *request, const clb_problem *problem, clb_matrix a,
                                     int64_t length) {
  clb_stream *stream = &request->call.stream;
  const int kept = stream->temporary_count;
  const int64_t n = problem->c.rows;
  clb_status status = CLB_OK;
  for (int64_t done = 0; done < n && status == CLB_OK; done += length) {
    const int64_t count = clb_min(length, n - done);
    const int64_t first = structure_of(&a).lower ? n - done - count : done;
    status = multiply_panel(request, *problem, a, first, first + count);
    clb_release_temporaries(stream, kept);
  }
  return status;
}

static bool is_product_in_place(const clb_problem *problem, const clb_matrix *a) {
  const clb_view *x = &problem->c;
  return a->structure.form == CLB_TRIANGULAR && clb_scalar_is(problem->beta, 0) &&
         clb_is_same_view(&problem->b, x) && !clb_views_may_overlap(&a->stored, x);
}

// Unless the family takes x as it is, x needs a copy. A band's may exceed the workspace.
static clb_status multiply_in_place(clb_request *request, clb_problem *problem, clb_matrix a) {
  clb_problem offer = *problem;
  offer.variant = CLB_IN_PLACE;
  CLB_TRY(solve_with_matrix(request, &offer, a));
  if (request->served.family) return CLB_OK;
  if (a.structure.storage != CLB_BAND) return solve_with_matrix(request, problem, a);
  const int64_t room = clb_workspace_limit(request->call.stream.queue->device, problem) / 2;
  const int64_t width = a.stored.rows;
  const int64_t length = clb_max(width, room / (int64_t)clb_dtype_size(a.stored.dtype) - width);
  return length < problem->c.rows ? multiply_in_panels(request, problem, a, length)
                                  : solve_with_matrix(request, problem, a);
}

clb_status clb_structured_gemv(clb_request *request, clb_scalar alpha, clb_matrix a, clb_view x,
                               clb_scalar beta, clb_view y) {
  request->served = (clb_choice){0};
  CLB_TRY(check_matrix(request, &a));
  const clb_view view = view_of(&a);
  CLB_TRY(clb_check_vector(NULL, "x", &x, view.cols, view.dtype));
  CLB_TRY(clb_check_vector(NULL, "y", &y, view.rows, view.dtype));
  clb_problem problem = {CLB_GEMV, .a = view, .b = x, .c = y, .alpha = alpha, .beta = beta};
  CLB_TRY(clb_check_scalars(NULL, &problem));
  CLB_TRY(clb_check_writable(NULL, "y", &y));
  // Where the matrix is not read, its structure makes no difference.
  if (clb_view_is_empty(&view) || clb_scalar_is(alpha, 0) || clb_structure_is_plain(&a.structure)) {
    return clb_gemv(request, alpha, view, x, beta, y);
  }
  return is_product_in_place(&problem, &a) ? multiply_in_place(request, &problem, a)
                                           : solve_with_matrix(request, &problem, a);
}

clb_status clb_trsv(clb_request *request, clb_matrix a, clb_view b, clb_view x) {
  request->served = (clb_choice){0};
  CLB_TRY(check_matrix(request, &a));
  const clb_view view = view_of(&a);
  CLB_TRY(clb_check_vector(NULL, "b", &b, view.rows, view.dtype));
  CLB_TRY(clb_check_vector(NULL, "x", &x, view.rows, view.dtype));
  CLB_TRY(clb_check_writable(NULL, "x", &x));
  if (view.rows == 0) return CLB_OK;
  return solve_with_matrix(request, &(clb_problem){CLB_TRSV, .b = b, .c = x, .alpha = {1, 0}}, a);
}

// Only a general matrix can have a side that is too long for the kernels.
static clb_status update_in_panels(clb_request *request, const clb_problem *whole) {
  for (int64_t row = 0; row < whole->c.rows; row += CLB_MAX_SIDE) {
    for (int64_t col = 0; col < whole->c.cols; col += CLB_MAX_SIDE) {
      clb_problem panel = *whole;
      panel.a = clb_view_rows(whole->a, row, clb_min(CLB_MAX_SIDE, whole->c.rows - row));
      panel.b = clb_view_rows(whole->b, col, clb_min(CLB_MAX_SIDE, whole->c.cols - col));
      panel.c = clb_view_cols(clb_view_rows(whole->c, row, panel.a.rows), col, panel.b.rows);
      CLB_TRY(clb_dispatch(request, &panel));
    }
  }
  return CLB_OK;
}

static clb_status update(clb_request *request, int rank, clb_scalar alpha, clb_view x, clb_view y,
                         const clb_matrix *a) {
  request->served = (clb_choice){0};
  CLB_TRY(check_matrix(request, a));
  clb_problem problem = {CLB_RANK_UPDATE, x, y, view_of(a), alpha, .structure = structure_of(a),
                         .variant = rank};
  CLB_TRY(clb_check_vector(NULL, "x", &x, problem.c.rows, problem.c.dtype));
  CLB_TRY(clb_check_vector(NULL, "y", &y, problem.c.cols, problem.c.dtype));
  CLB_TRY(clb_check_scalars(NULL, &problem));
  CLB_TRY(clb_check_writable(NULL, "a", &a->stored));
  if (clb_view_is_empty(&problem.c) || clb_scalar_is(alpha, 0)) return CLB_OK;

  problem.b.conjugate ^= a->structure.form == CLB_HERMITIAN;
  clb_settle_conjugation(&problem);
  clb_stream *stream = &request->call.stream;
  const int kept = stream->temporary_count;
  clb_status status = clb_protect(request, &problem.a, &a->stored);
  if (status == CLB_OK) status = clb_protect(request, &problem.b, &a->stored);
  if (status == CLB_OK) status = update_in_panels(request, &problem);
  clb_release_temporaries(stream, kept);
  return status;
}

clb_status clb_ger(clb_request *request, clb_scalar alpha, clb_view x, clb_view y, clb_view a) {
  return update(request, 1, alpha, x, y, &(clb_matrix){.stored = a});
}

clb_status clb_syr(clb_request *request, clb_scalar alpha, clb_view x, clb_matrix a) {
  if (a.structure.form == CLB_HERMITIAN && alpha.im != 0) {
    return clb_fail(CLB_BAD_TYPE, "alpha is complex, but must be real for a Hermitian matrix");
  }
  return update(request, 1, alpha, x, x, &a);
}

clb_status clb_syr2(clb_request *request, clb_scalar alpha, clb_view x, clb_view y, clb_matrix a) {
  return update(request, 2, alpha, x, y, &a);
}
