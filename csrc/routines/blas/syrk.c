// syrk, herk, syr2k and her2k. Most families write whole rectangles, so what touches the diagonal
// goes to a temporary first, in the precision of the sums, and its triangle is then added into c.

#include <math.h>

#include "routines/blas/squares.h"

static const clb_band lower_band = {-CLB_MAX_SIDE, 0};
static const clb_band full_band = {-CLB_MAX_SIDE, CLB_MAX_SIDE};

static bool is_hermitian(const clb_level3 *job) {
  return job->structure.form == CLB_HERMITIAN;
}

// c = x + y + beta c. A block on the diagonal has only its lower triangle.
static clb_status update_band(clb_level3 *job, clb_term x, clb_term y, clb_view c,
                              bool is_diagonal) {
  const clb_gemm_problem *p = &job->product;
  x.band = y.band = is_diagonal ? lower_band : full_band;
  const clb_diagonal_rule diagonal =
      is_diagonal && is_hermitian(job) ? CLB_DIAGONAL_REAL : CLB_DIAGONAL_PLAIN;
  return clb_update_band(job->call,
                         (clb_band_update){x, y, {p->beta, c, x.band}, .diagonal = diagonal});
}

static clb_status scale(clb_level3 *job) {
  if (clb_scalar_is(job->product.beta, 1)) return CLB_OK;
  return update_band(job, (clb_term){0}, (clb_term){0}, job->product.c, true);
}

static clb_status update_squares(clb_level3 *job, clb_squares at) {
  const clb_gemm_problem *p = &job->product;
  const clb_view left = clb_rows_at_rows(p->a, at);
  const clb_view right = clb_level3_adjoint(job, clb_rows_at_cols(p->b, at));
  const clb_view c = clb_squares_in(p->c, at);
  if (at.row != at.col) return clb_level3_gemm(job, p->alpha, left, right, p->beta, c);

  clb_view sums;
  CLB_TRY(clb_level3_take(job, clb_dtype_widened(c.dtype), c, &sums));
  CLB_TRY(clb_level3_gemm(job, one, left, right, zero, sums));
  return update_band(job, (clb_term){p->alpha, .view = sums}, (clb_term){0}, c, true);
}

// One product with a triangle does not cut k into slices, which a long sum needs: over few tiles to
// fill the device, and a very long one to keep its digits.
static bool suits_one_product(const clb_level3 *job) {
  enum { TILE = 128 * 128 };
  const clb_view *a = &job->product.a;
  const int64_t units = clb_level3_device(job)->compute_units;
  return a->cols <= (a->rows * a->rows >= 2 * units * TILE ? 32 : 4) * a->rows;
}

static clb_status try_one_product(clb_level3 *job, clb_gemm_triangle triangle, bool *is_done) {
  const clb_gemm_problem *p = &job->product;
  if (!suits_one_product(job)) return CLB_OK;
  return clb_level3_try_gemm(job, triangle, p->a, clb_level3_adjoint(job, p->b),
                             clb_triangle(p->c, true), is_done);
}

// Seen as reals, the imaginary parts are a row of their own.
static clb_status clear_imaginary_diagonal(clb_level3 *job) {
  const clb_view *c = &job->product.c;
  if (!clb_dtype_is_complex(c->dtype)) return CLB_OK;
  clb_view parts = clb_view_dense(clb_dtype_real(c->dtype), 1, 1, c->rows);
  parts.buffer = c->buffer;
  parts.offset = 2 * c->offset + 1;
  parts.col_stride = 2 * (c->row_stride + c->col_stride);
  parts.row_stride = parts.cols * parts.col_stride;
  return clb_scaled_copy(job->call, zero, parts, parts);
}

// The triangle of c = alpha a b' + beta c, where a b' is symmetric or Hermitian.
static clb_status update_by_product(clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  bool is_done = false;
  CLB_TRY(try_one_product(job, CLB_OUTPUT_TRIANGLE, &is_done));
  if (is_done) return is_hermitian(job) ? clear_imaginary_diagonal(job) : CLB_OK;
  return clb_visit_squares(job, clb_level3_block_side(job, p->c.rows, p->a.cols), update_squares);
}

static clb_status update_by_one(clb_level3 *job) {
  if (clb_product_is_trivial(&job->product)) return scale(job);
  job->product.b = job->product.a;
  bool is_done = false;
  CLB_TRY(clb_level3_try_small(job, 1, &is_done));
  return is_done ? CLB_OK : update_by_product(job);
}

// sums = the block of a b' that starts at (row, col).
static clb_status sum_block(clb_level3 *job, int64_t row, int64_t col, clb_view sums) {
  const clb_gemm_problem *p = &job->product;
  return clb_level3_gemm(job, one, clb_view_rows(p->a, row, sums.rows),
                         clb_level3_adjoint(job, clb_view_rows(p->b, col, sums.cols)), zero, sums);
}

static clb_status update_block_by_two(clb_level3 *job, int64_t row, int64_t col, clb_view c) {
  const clb_gemm_problem *p = &job->product;
  const clb_dtype dtype = clb_dtype_widened(c.dtype);
  clb_term x = {.factor = p->alpha};
  clb_term y = {.factor = {p->alpha.re, is_hermitian(job) ? -p->alpha.im : p->alpha.im}};
  CLB_TRY(clb_level3_take(job, dtype, c, &x.view));
  y.view = x.view;
  if (row != col) {
    CLB_TRY(clb_level3_take(job, dtype, clb_dense_as(&c, 1, c.cols, c.rows), &y.view));
    CLB_TRY(sum_block(job, col, row, y.view));
  }
  CLB_TRY(sum_block(job, row, col, x.view));
  y.view = clb_level3_adjoint(job, y.view);
  return update_band(job, x, y, c, row == col);
}

// b a' is the adjoint of a b', so that one product holds both terms. It is cut into blocks only
// where it does not fit.
static clb_status update_by_mirroring(clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  const int64_t n = p->c.rows;
  const int64_t area = clb_max(job->room / clb_accumulator_size(p), 1);
  const int64_t longest = clb_level3_lines(job, clb_dtype_widened(p->c.dtype),
                                           (int64_t)sqrt((double)area), CLB_SIDE_STEP);
  const int64_t side = clb_round_up(clb_ceil_div(n, clb_ceil_div(n, longest)), CLB_SIDE_STEP);
  clb_call *call = job->call;
  const int kept = call->temporary_count;
  for (int64_t row = 0; row < n; row += side) {
    for (int64_t col = 0; col <= row; col += side) {
      const clb_view c = clb_block(p->c, row, col, clb_min(side, n - row), clb_min(side, n - col));
      CLB_TRY(update_block_by_two(job, row, col, c));
      clb_release_temporaries(call, kept);
    }
  }
  return CLB_OK;
}

// her2k's two terms differ in their alpha, unless a takes it in. Its size stays behind, as a power
// of two, lest a overflow. Returns the factor of a.
static clb_scalar make_alpha_real(clb_level3 *job) {
  clb_gemm_problem *p = &job->product;
  const clb_scalar alpha = p->alpha;
  if (!is_hermitian(job) || alpha.im == 0) return one;
  const double larger = fmax(fabs(alpha.re), fabs(alpha.im));
  const double size = isnormal(larger) ? exp2(logb(larger)) : 1;
  p->alpha = (clb_scalar){size, 0};
  return (clb_scalar){alpha.re / size, alpha.im / size};
}

// a b' + b a' = [a b] [b a]', and both factors lie in [a b a].
static clb_status update_by_joining(clb_level3 *job) {
  clb_gemm_problem *p = &job->product;
  const int64_t k = p->a.cols;
  const clb_view like = clb_dense_as(&p->a, 1, p->a.rows, 3 * k);
  clb_view joined;
  CLB_TRY(clb_level3_take(job, like.dtype, like, &joined));
  clb_view ends = clb_view_repeat(clb_view_cols(joined, 0, k), 2);
  ends.batch_stride = 2 * k * joined.col_stride;
  CLB_TRY(clb_scaled_copy(job->call, make_alpha_real(job), clb_view_repeat(p->a, 2), ends));
  CLB_TRY(clb_copy(job->call, p->b, clb_view_cols(joined, k, k)));
  p->a = clb_view_cols(joined, 0, 2 * k);
  p->b = clb_view_cols(joined, k, 2 * k);
  return update_by_product(job);
}

// After a short sum, mirroring a large c takes longer than the product.
static bool suits_joining(const clb_level3 *job) {
  const clb_view *a = &job->product.a;
  const int64_t longest = clb_level3_is_on_cpu(job) ? 128 : 512;
  return a->cols <= longest && a->rows >= clb_max(4 * longest, 8 * a->cols) &&
         clb_level3_lines(job, a->dtype, a->rows, 1) >= 4 * a->cols && clb_squares_fit(job);
}

static clb_status update_by_two(clb_level3 *job) {
  if (clb_product_is_trivial(&job->product)) return scale(job);
  bool is_done = false;
  CLB_TRY(clb_level3_try_small(job, 2, &is_done));
  if (!is_done && clb_dtype_is_16_bit(job->product.a.dtype))
    CLB_TRY(try_one_product(job, CLB_SYMMETRISED_OUTPUT, &is_done));
  if (is_done) return CLB_OK;
  return suits_joining(job) ? update_by_joining(job) : update_by_mirroring(job);
}

static clb_status check_real(const char *routine, const char *name, clb_scalar x) {
  if (x.im == 0) return CLB_OK;
  return clb_fail(CLB_BAD_TYPE, "%s: %s is complex, but must be real", routine, name);
}

// c's upper triangle is the lower one of its transpose, which for a Hermitian c is its conjugate.
static void take_lower_triangle(clb_level3 *job) {
  clb_view *c = &job->product.c;
  if (job->structure.lower) return;
  *c = clb_view_transpose(*c);
  c->conjugate = c->conjugate != is_hermitian(job);
}

clb_status clb_syrk(clb_call *call, clb_scalar alpha, clb_view a, clb_scalar beta, clb_view c,
                    clb_structure structure, clb_math math) {
  clb_level3 job = {call, clb_gemm_problem_of(alpha, a, a, beta, c, math), .structure = structure};
  CLB_TRY(clb_level3_check_update(&job, is_hermitian(&job) ? "herk" : "syrk"));
  if (is_hermitian(&job)) {
    CLB_TRY(check_real("herk", "alpha", alpha));
    CLB_TRY(check_real("herk", "beta", beta));
  }
  take_lower_triangle(&job);
  job.product.b = (clb_view){0};
  return clb_level3_run(&job, false, update_by_one);
}

clb_status clb_syr2k(clb_call *call, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                     clb_view c, clb_structure structure, clb_math math) {
  clb_level3 job = {call, clb_gemm_problem_of(alpha, a, b, beta, c, math), .structure = structure};
  CLB_TRY(clb_level3_check_update(&job, is_hermitian(&job) ? "her2k" : "syr2k"));
  if (is_hermitian(&job)) CLB_TRY(check_real("her2k", "beta", beta));
  take_lower_triangle(&job);
  return clb_level3_run(&job, false, update_by_two);
}
