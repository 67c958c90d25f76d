// What the routines of level3.h share: their checks, and the means to work on blocks.
#pragma once

#include "blas/copying.h"
#include "blas/level3.h"
#include "families/blend.h"

// One call. The problem's operation has no meaning here, and its structure is a's or c's.
typedef struct {
  clb_request *request;
  clb_problem problem;
  int64_t room;         // the bytes that each of two temporaries may take; gemm has the rest
  clb_choice served;    // the largest product so far
  double largest_work;  // of that product
} clb_job;

// Checks that a is square and fits b on that side, and that c has b's shape. Then transposes
// the problem if need be, so that a stands on the left.
clb_status clb_settle_product(const clb_request *request, const char *routine, clb_side side,
                              clb_problem *problem);
// Checks that b has a's shape, and that c is square and as tall.
clb_status clb_check_update(const clb_request *request, const char *routine,
                            const clb_problem *problem);

// Calls `work` unless c is empty. By then c is not conjugated, and it overlaps no input, except
// that with `allows_in_place` it may be b itself. The job's temporaries are released after it.
clb_status clb_run_job(clb_request *request, const clb_problem *problem, bool allows_in_place,
                       clb_status (*work)(clb_job *job));

clb_status clb_job_gemm(clb_job *job, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                        clb_view c);
// Offers the job's scalars, math and structure with these views as one product; see clb_is_offer.
// A Hermitian c goes as a symmetric one, so its diagonal is left with imaginary parts.
clb_status clb_job_offer(clb_job *job, clb_view a, clb_view b, clb_view c, bool *is_done);
// A temporary with the shape of `like`, and its choice of rows or columns.
clb_status clb_job_take(clb_job *job, clb_dtype dtype, clb_view like, clb_view *temporary);
// How many lines of `length` elements fit in the job's room: a multiple of `step`, and not zero.
int64_t clb_job_lines(const clb_job *job, clb_dtype dtype, int64_t length, int64_t step);
// How many of `count` such lines to take at a time: all of them, or nearly equal shares.
int64_t clb_job_panel(const clb_job *job, clb_dtype dtype, int64_t length, int64_t count);
// The side of the diagonal blocks that a gemm treats as full. Smaller ones waste less work, but a
// product with that many rows and `cols` columns must keep the device busy.
int64_t clb_job_block_side(const clb_job *job, int64_t cols, int64_t depth);
// Writes rows of `a`, from `first` on, as a general matrix. It is the job's structured a, or some
// of its diagonal blocks. Beside a triangle, only the `margin` nearest diagonals are written.
clb_status clb_job_expand(clb_job *job, clb_view a, int64_t first, int64_t margin, clb_view to);

// The transpose, which is conjugated if the job's structure is Hermitian.
clb_view clb_job_adjoint(const clb_job *job, clb_view view);

// A triangle's two diagonal blocks, and the rows of x that go with each. In a product or a solve,
// the late rows depend on the early ones through `link`.
typedef struct {
  clb_view early_a, late_a, link;
  clb_view early_x, late_x;
} clb_halves;

// For an a of more than CLB_INVERT_BLOCK rows, which is cut at a multiple of that.
clb_halves clb_halve(clb_view a, bool is_lower, clb_view x);

static inline const clb_device *clb_job_device(const clb_job *job) {
  return job->request->call.stream.queue->device;
}

static inline bool clb_job_is_on_cpu(const clb_job *job) {
  return clb_job_device(job)->type == CLB_CPU;
}

// A view with no gaps and no buffer, which has the dtype of `model` and its choice of rows or
// columns.
static inline clb_view clb_dense_as(const clb_view *model, int64_t batch, int64_t height,
                                    int64_t width) {
  if (!clb_view_is_column_major(model)) return clb_view_dense(model->dtype, batch, height, width);
  return clb_view_transpose(clb_view_dense(model->dtype, batch, width, height));
}

static inline clb_view clb_block(clb_view view, int64_t row, int64_t col, int64_t rows,
                                 int64_t cols) {
  return clb_view_cols(clb_view_rows(view, row, rows), col, cols);
}

static inline clb_view clb_triangle(clb_view view, bool is_lower) {
  view.triangle = is_lower ? 1 : -1;
  return view;
}
