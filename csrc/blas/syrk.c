// syrk, herk, syr2k and her2k. Most families write whole rectangles, so what touches the diagonal
// goes to a temporary first, in the precision of the sums, and its triangle is then blended into c.

#include <math.h>

#include "blas/blocked.h"

enum { SIDE_STEP = 32 };

static const clb_scalar zero = {0, 0};
static const clb_scalar one = {1, 0};
static const clb_band lower_band = {-CLB_MAX_SIDE, 0};
static const clb_band full_band = {-CLB_MAX_SIDE, CLB_MAX_SIDE};

static bool is_hermitian(const clb_problem *problem) {
  return problem->structure.form == CLB_HERMITIAN;
}

static clb_view adjoint(const clb_problem *problem, clb_view view) {
  view.conjugate = view.conjugate != is_hermitian(problem);
  return clb_view_transpose(view);
}

// c = x + y + beta c. A block on the diagonal has only its lower triangle.
static clb_status blend(clb_job *job, clb_term x, clb_term y, clb_view c, bool is_diagonal) {
  const clb_problem *p = &job->problem;
  x.band = y.band = is_diagonal ? lower_band : full_band;
  const clb_diagonal_rule diagonal =
      is_diagonal && is_hermitian(p) ? CLB_DIAGONAL_REAL : CLB_DIAGONAL_PLAIN;
  return clb_launch_blend(&job->request->call.stream,
                          (clb_blend){x, y, {p->beta, c, x.band}, .diagonal = diagonal});
}

static bool adds_nothing(const clb_problem *problem) {
  return problem->a.cols == 0 || clb_scalar_is(problem->alpha, 0);
}

static clb_status scale(clb_job *job) {
  if (clb_scalar_is(job->problem.beta, 1)) return CLB_OK;
  return blend(job, (clb_term){0}, (clb_term){0}, job->problem.c, true);
}

// `count` blocks of c, each `period` further along the diagonal than the last.
typedef struct {
  int64_t row, col, rows, cols;
  int64_t count, period;
} blocks;

static clb_view rows_of(clb_view a, int64_t first, int64_t rows, blocks at) {
  a = clb_view_rows(a, first, rows);
  a.batch = at.count;
  a.batch_stride = at.period * a.row_stride;
  return a;
}

static clb_status update_blocks(clb_job *job, blocks at) {
  if (at.count == 0 || at.rows <= 0) return CLB_OK;
  const clb_problem *p = &job->problem;
  const clb_view left = rows_of(p->a, at.row, at.rows, at);
  const clb_view right = adjoint(p, rows_of(p->a, at.col, at.cols, at));
  clb_view c = clb_view_cols(rows_of(p->c, at.row, at.rows, at), at.col, at.cols);
  c.batch_stride += at.period * c.col_stride;
  if (at.row != at.col) return clb_job_gemm(job, p->alpha, left, right, p->beta, c);

  clb_stream *stream = &job->request->call.stream;
  const int kept = stream->temporary_count;
  clb_view sums;
  CLB_TRY(clb_job_take(job, clb_dtype_widened(c.dtype), c, &sums));
  CLB_TRY(clb_job_gemm(job, one, left, right, zero, sums));
  CLB_TRY(blend(job, (clb_term){p->alpha, .view = sums}, (clb_term){0}, c, true));
  clb_release_temporaries(stream, kept);
  return CLB_OK;
}

// The diagonal blocks are one batch. The rest of the triangle is squares of their side, of twice
// that, and so on, with a batch for each size. The last block of a size may be cut short.
static clb_status update_in_squares(clb_job *job) {
  const clb_problem *p = &job->problem;
  const int64_t n = p->c.rows;
  const int64_t most = clb_min(clb_job_block_side(job, n, p->a.cols),
                               clb_job_lines(job, clb_dtype_widened(p->c.dtype), n, SIDE_STEP));
  const int64_t count = clb_ceil_power_of_two(clb_ceil_div(n, most + most / 4));
  const int64_t side = clb_round_up(clb_ceil_div(n, count), SIDE_STEP);

  const int64_t rest = n % side;
  CLB_TRY(update_blocks(job, (blocks){0, 0, side, side, n / side, side}));
  CLB_TRY(update_blocks(job, (blocks){n - rest, n - rest, rest, rest, .count = 1}));
  for (int64_t size = side; size < n; size *= 2) {
    const int64_t pairs = n / (2 * size);
    const int64_t end = 2 * size * pairs;
    CLB_TRY(update_blocks(job, (blocks){size, 0, size, size, pairs, 2 * size}));
    CLB_TRY(update_blocks(job, (blocks){end + size, end, n - end - size, size, .count = 1}));
  }
  return CLB_OK;
}

// An offer's k is not cut into slices, which a long sum over few tiles needs to fill the device.
static bool suits_one_product(const clb_job *job) {
  enum { TILE = 128 * 128 };
  const clb_view *a = &job->problem.a;
  const int64_t units = job->request->call.stream.queue->device->compute_units;
  return !is_hermitian(&job->problem) &&
         (a->cols <= 4 * a->rows || a->rows * a->rows >= 2 * units * TILE);
}

static clb_status update_by_one(clb_job *job) {
  const clb_problem *p = &job->problem;
  if (adds_nothing(p)) return scale(job);
  bool is_done = false;
  if (suits_one_product(job)) {
    CLB_TRY(clb_job_offer(job, p->a, adjoint(p, p->a), clb_triangle(p->c, true), &is_done));
  }
  return is_done ? CLB_OK : update_in_squares(job);
}

// sums = the block of a b' that starts at (row, col).
static clb_status sum_block(clb_job *job, int64_t row, int64_t col, clb_view sums) {
  const clb_problem *p = &job->problem;
  return clb_job_gemm(job, one, clb_view_rows(p->a, row, sums.rows),
                      adjoint(p, clb_view_rows(p->b, col, sums.cols)), zero, sums);
}

static clb_status update_block_by_two(clb_job *job, int64_t row, int64_t col, clb_view c) {
  const clb_problem *p = &job->problem;
  const clb_dtype dtype = clb_dtype_widened(c.dtype);
  clb_term x = {.factor = p->alpha};
  clb_term y = {.factor = {p->alpha.re, is_hermitian(p) ? -p->alpha.im : p->alpha.im}};
  CLB_TRY(clb_job_take(job, dtype, c, &x.view));
  y.view = x.view;
  if (row != col) {
    CLB_TRY(clb_job_take(job, dtype, clb_view_transpose(c), &y.view));
    CLB_TRY(sum_block(job, col, row, y.view));
  }
  CLB_TRY(sum_block(job, row, col, x.view));
  y.view = adjoint(p, y.view);
  return blend(job, x, y, c, row == col);
}

// b a' is the adjoint of a b', so that one product holds both terms. It is cut into blocks only
// where it does not fit.
static clb_status update_by_two(clb_job *job) {
  const clb_problem *p = &job->problem;
  if (adds_nothing(p)) return scale(job);
  const int64_t n = p->c.rows;
  const double room = (double)job->room / (double)clb_number_size(p);
  const int64_t count = (int64_t)ceil((double)n / sqrt(room));
  const int64_t side = clb_round_up(clb_ceil_div(n, count), SIDE_STEP);
  clb_stream *stream = &job->request->call.stream;
  const int kept = stream->temporary_count;
  for (int64_t row = 0; row < n; row += side) {
    for (int64_t col = 0; col <= row; col += side) {
      const clb_view c = clb_block(p->c, row, col, clb_min(side, n - row), clb_min(side, n - col));
      CLB_TRY(update_block_by_two(job, row, col, c));
      clb_release_temporaries(stream, kept);
    }
  }
  return CLB_OK;
}

static clb_status check_real(const char *routine, const char *name, clb_scalar x) {
  if (x.im == 0) return CLB_OK;
  return clb_fail(CLB_BAD_TYPE, "%s: %s is complex, but must be real", routine, name);
}

// c's upper triangle is the lower one of its transpose, which for a Hermitian c is its conjugate.
static clb_problem with_lower_triangle(clb_problem problem) {
  if (problem.structure.lower) return problem;
  problem.c = clb_view_transpose(problem.c);
  problem.c.conjugate = problem.c.conjugate != is_hermitian(&problem);
  return problem;
}

clb_status clb_syrk(clb_request *request, clb_scalar alpha, clb_view a, clb_scalar beta, clb_view c,
                    clb_structure structure, clb_math math) {
  clb_problem problem = {CLB_GEMM, a, a, c, alpha, beta, math, .structure = structure};
  CLB_TRY(clb_check_update(request, is_hermitian(&problem) ? "herk" : "syrk", &problem));
  if (is_hermitian(&problem)) {
    CLB_TRY(check_real("herk", "alpha", alpha));
    CLB_TRY(check_real("herk", "beta", beta));
  }
  problem = with_lower_triangle(problem);
  problem.b = (clb_view){0};
  return clb_run_job(request, &problem, false, update_by_one);
}

clb_status clb_syr2k(clb_request *request, clb_scalar alpha, clb_view a, clb_view b,
                     clb_scalar beta, clb_view c, clb_structure structure, clb_math math) {
  clb_problem problem = {CLB_GEMM, a, b, c, alpha, beta, math, .structure = structure};
  CLB_TRY(clb_check_update(request, is_hermitian(&problem) ? "her2k" : "syr2k", &problem));
  if (is_hermitian(&problem)) CLB_TRY(check_real("her2k", "beta", beta));
  problem = with_lower_triangle(problem);
  return clb_run_job(request, &problem, false, update_by_two);
}
