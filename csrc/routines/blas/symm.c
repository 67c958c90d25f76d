// symm and hemm. a is written out in full, as many rows at a time as there is room for. Where b has
// so few columns that this would take most of the time, only a's diagonal blocks are, or on a GPU
// the product mirrors a as it reads.

#include "routines/blas/squares.h"

// For reading a in place: its least size, and the side of the blocks that are still written out.
enum { CPU_LEAST_BYTES = 4 << 20, GPU_LEAST_BYTES = 128 << 20, CPU_SIDE = 128, GPU_SIDE = 1024 };

// Laid out as c is, it reaches the gemm row-major.
static clb_status take_full(clb_level3 *job, int64_t batch, int64_t rows, int64_t cols,
                            clb_view *full) {
  const clb_view like = clb_dense_as(&job->product.c, batch, rows, cols);
  return clb_level3_take(job, like.dtype, like, full);
}

static clb_status multiply_written_out(clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  const int64_t n = p->a.rows;
  const int64_t height = clb_level3_panel(job, p->a.dtype, n, n);
  clb_view full;
  CLB_TRY(take_full(job, 1, height, n, &full));
  for (int64_t first = 0; first < n; first += height) {
    full.rows = clb_min(height, n - first);
    CLB_TRY(clb_level3_expand(job, p->a, first, 0, full));
    CLB_TRY(
        clb_level3_gemm(job, p->alpha, full, p->b, p->beta, clb_view_rows(p->c, first, full.rows)));
  }
  return CLB_OK;
}

static clb_status multiply_squares(clb_level3 *job, clb_squares at) {
  const clb_gemm_problem *p = &job->product;
  const clb_view b = clb_rows_at_cols(p->b, at);
  const clb_view c = clb_rows_at_rows(p->c, at);
  if (at.row == at.col) {
    clb_view full;
    CLB_TRY(take_full(job, at.count, at.rows, at.cols, &full));
    CLB_TRY(clb_level3_expand(job, clb_squares_in(p->a, at), 0, 0, full));
    return clb_level3_gemm(job, p->alpha, full, b, p->beta, c);
  }
  const clb_view below =
      clb_squares_in(job->structure.lower ? p->a : clb_level3_adjoint(job, p->a), at);
  CLB_TRY(clb_level3_gemm(job, p->alpha, below, b, one, c));
  return clb_level3_gemm(job, p->alpha, clb_level3_adjoint(job, below), clb_rows_at_rows(p->b, at),
                         one, clb_rows_at_cols(p->c, at));
}

// The further launches pay only on a large a. A 16-bit c must not be rounded between them.
static bool suits_squares(const clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  const int64_t least_bytes = clb_level3_is_on_cpu(job) ? CPU_LEAST_BYTES : GPU_LEAST_BYTES;
  return !clb_dtype_is_16_bit(p->c.dtype) && p->b.cols <= p->a.rows / 16 &&
         clb_view_size(&p->a) >= least_bytes / clb_accumulator_size(p) && clb_squares_fit(job);
}

// Memory bounds such a product even without matrix units, which cannot mirror a.
static bool suits_mirroring(const clb_level3 *job) {
  const clb_view *b = &job->product.b;
  return !clb_level3_is_on_cpu(job) && !clb_dtype_is_16_bit(b->dtype) && b->cols <= 32;
}

static clb_status try_mirroring(clb_level3 *job, bool *is_done) {
  const clb_gemm_problem *p = &job->product;
  const bool conjugates = job->structure.form == CLB_HERMITIAN && clb_dtype_is_complex(p->a.dtype);
  return clb_level3_try_gemm(job, conjugates ? CLB_HERMITIAN_INPUT : CLB_SYMMETRIC_INPUT,
                             clb_triangle(p->a, job->structure.lower), p->b, p->c, is_done);
}

static clb_status multiply(clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  if (clb_scalar_is(p->alpha, 0)) return clb_level3_gemm(job, p->alpha, p->a, p->b, p->beta, p->c);
  bool is_done = false;
  CLB_TRY(clb_level3_try_small(job, 0, &is_done));
  if (!is_done && suits_mirroring(job)) CLB_TRY(try_mirroring(job, &is_done));
  if (is_done) return CLB_OK;
  if (!suits_squares(job)) return multiply_written_out(job);
  return clb_visit_squares(job, clb_level3_is_on_cpu(job) ? CPU_SIDE : GPU_SIDE, multiply_squares);
}

clb_status clb_symm(clb_call *call, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_scalar beta, clb_view c, clb_math math) {
  clb_level3 job = {call, clb_gemm_problem_of(alpha, a, b, beta, c, math), .structure = structure};
  const char *routine = structure.form == CLB_HERMITIAN ? "hemm" : "symm";
  CLB_TRY(clb_level3_put_left(&job, routine, side));
  return clb_level3_run(&job, false, multiply);
}
