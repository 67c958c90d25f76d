// What the routines of level3.h share: their checks, and the means to work on blocks.
#pragma once

#include "ops/copy/copy.h"
#include "ops/gemm/gemm.h"
#include "ops/trsm/trsm.h"
#include "routines/blas/level3.h"

static const clb_scalar zero = {0, 0};
static const clb_scalar one = {1, 0};
static const clb_scalar minus_one = {-1, 0};

// One call of a routine.
typedef struct {
  clb_call *call;
  clb_gemm_problem product;  // holds the operands, whatever the routine does with them
  clb_structure structure;   // of a, or of c
  int64_t room;              // the bytes that each of two temporaries may take; gemm has the rest
  clb_choice served;         // the largest product so far
  double largest_work;       // of that product
} clb_level3;

// Checks that a is square and fits b on that side, and that c has b's shape. Then transposes
// the problem if need be, so that a stands on the left.
clb_status clb_level3_put_left(clb_level3 *job, const char *routine, clb_side side);
// Checks that b has a's shape, and that c is square and as tall.
clb_status clb_level3_check_update(const clb_level3 *job, const char *routine);

// Calls `work` unless c is empty. By then c is not conjugated, and it overlaps no input, except
// that with `allows_in_place` it may be b itself. The job's temporaries are released after it.
clb_status clb_level3_run(clb_level3 *job, bool allows_in_place,
                          clb_status (*work)(clb_level3 *job));

clb_status clb_level3_gemm(clb_level3 *job, clb_scalar alpha, clb_view a, clb_view b,
                           clb_scalar beta, clb_view c);
// One product with the job's scalars, on views of which one has its triangle; see clb_try_gemm. A
// Hermitian c goes as a symmetric one, so its diagonal is left with imaginary parts.
clb_status clb_level3_try_gemm(clb_level3 *job, clb_gemm_triangle triangle, clb_view a, clb_view b,
                               clb_view c, bool *is_done);
// All of a small job in one launch, unless the user has chosen gemm's parameters; see small.h.
clb_status clb_level3_try_small(clb_level3 *job, int updates, bool *is_done);
// A temporary with the shape of `like`, and its choice of rows or columns.
clb_status clb_level3_take(clb_level3 *job, clb_dtype dtype, clb_view like, clb_view *temporary);
// How many lines of `length` elements fit in the job's room: a multiple of `step`, and not zero.
int64_t clb_level3_lines(const clb_level3 *job, clb_dtype dtype, int64_t length, int64_t step);
// How many of `count` such lines to take at a time: all of them, or nearly equal shares.
int64_t clb_level3_panel(const clb_level3 *job, clb_dtype dtype, int64_t length, int64_t count);
// The side of the diagonal blocks that a gemm treats as full. Smaller ones waste less work, but a
// product with that many rows and `cols` columns must keep the device busy.
int64_t clb_level3_block_side(const clb_level3 *job, int64_t cols, int64_t depth);
// Writes rows of `a`, from `first` on, as a general matrix. It is the job's structured a, or some
// of its diagonal blocks. Beside a triangle, only the `margin` nearest diagonals are written.
clb_status clb_level3_expand(clb_level3 *job, clb_view a, int64_t first, int64_t margin,
                             clb_view to);

// The transpose, which is conjugated if the job's structure is Hermitian.
clb_view clb_level3_adjoint(const clb_level3 *job, clb_view view);

// A triangle's two diagonal blocks, and the rows of x that go with each. In a product or a solve,
// the late rows depend on the early ones through `link`.
typedef struct {
  clb_view early_a, late_a, link;
  clb_view early_x, late_x;
} clb_halves;

// For an a of more than CLB_TRSM_BLOCK rows, which is cut at a multiple of that.
clb_halves clb_halve(clb_view a, bool is_lower, clb_view x);

static inline clb_trsm_problem clb_level3_diagonal_block(const clb_level3 *job, clb_scalar alpha,
                                                         clb_view a, clb_view x) {
  return (clb_trsm_problem){
      {.operation = &clb_trsm_operation}, a, x, x, alpha, job->structure.lower,
      job->structure.unit_diagonal};
}

static inline const clb_device *clb_level3_device(const clb_level3 *job) {
  return job->call->queue->device;
}

static inline bool clb_level3_is_on_cpu(const clb_level3 *job) {
  return clb_level3_device(job)->type == CLB_CPU;
}

// A view with no gaps and no buffer, which has the dtype of `model` and its choice of rows or
// columns.
static inline clb_view clb_dense_as(const clb_view *model, int64_t batch, int64_t height,
                                    int64_t width) {
  return clb_view_matrix(model->dtype, batch, height, width, clb_view_is_column_major(model));
}

static inline clb_view clb_block(clb_view view, int64_t row, int64_t col, int64_t rows,
                                 int64_t cols) {
  return clb_view_cols(clb_view_rows(view, row, rows), col, cols);
}

static inline clb_view clb_triangle(clb_view view, bool is_lower) {
  view.triangle = is_lower ? 1 : -1;
  return view;
}
