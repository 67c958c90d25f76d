#include "routines/blas/blocked.h"

#include "dispatch/dispatch.h"
#include "ops/structured/small.h"
#include "ops/trsm/trsm.h"
#include "problem/checks.h"

static clb_status check_operand(const char *routine, const char *name, const clb_view *view,
                                clb_dtype dtype, int64_t rows, int64_t cols) {
  return clb_check_like(routine, name, view, clb_view_dense(dtype, 1, rows, cols));
}

static clb_status check_common(const clb_level3 *job, const char *routine) {
  const clb_gemm_problem *p = &job->product;
  CLB_TRY(clb_check_arithmetic(clb_level3_device(job), routine, p->a.dtype));
  CLB_TRY(clb_check_scalars(routine, p->a.dtype, p->alpha, p->beta));
  if (p->a.rows > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "%s: a has %lld rows, but may have at most %d", routine,
                    (long long)p->a.rows, CLB_MAX_SIDE);
  }
  return clb_check_writable(routine, "the output", &p->c);
}

clb_status clb_level3_put_left(clb_level3 *job, const char *routine, clb_side side) {
  clb_gemm_problem *p = &job->product;
  const clb_view b = p->b;
  const clb_dtype dtype = p->a.dtype;
  const int64_t n = side == CLB_LEFT ? b.rows : b.cols;
  CLB_TRY(check_operand(routine, "a", &p->a, dtype, n, n));
  CLB_TRY(check_operand(routine, "b", &b, dtype, b.rows, b.cols));
  CLB_TRY(check_operand(routine, "the output", &p->c, dtype, b.rows, b.cols));
  CLB_TRY(check_common(job, routine));
  if (side == CLB_LEFT) return CLB_OK;
  p->a = clb_view_transpose(p->a);
  p->b = clb_view_transpose(b);
  p->c = clb_view_transpose(p->c);
  job->structure = clb_structure_transpose(job->structure);
  return CLB_OK;
}

clb_status clb_level3_check_update(const clb_level3 *job, const char *routine) {
  const clb_gemm_problem *p = &job->product;
  const clb_view *a = &p->a;
  CLB_TRY(check_operand(routine, "a", a, a->dtype, a->rows, a->cols));
  CLB_TRY(check_operand(routine, "b", &p->b, a->dtype, a->rows, a->cols));
  CLB_TRY(check_operand(routine, "c", &p->c, a->dtype, a->rows, a->rows));
  return check_common(job, routine);
}

static clb_status separate_and_work(clb_level3 *job, bool allows_in_place,
                                    clb_status (*work)(clb_level3 *job)) {
  clb_call *call = job->call;
  clb_gemm_problem *p = &job->product;
  if (!clb_scalar_is(p->alpha, 0)) {
    CLB_TRY(clb_protect(call, &p->a, &p->c));
    if (!allows_in_place || !clb_is_same_view(&p->b, &p->c)) {
      CLB_TRY(clb_protect(call, &p->b, &p->c));
    }
  }
  clb_gemm_problem counted = *p;
  if (allows_in_place) counted.b.batch = 0;
  const int64_t limit = clb_workspace_limit(clb_level3_device(job), &counted.base);
  job->room = clb_max(limit / 3, 1);
  call->workspace_ceiling = call->workspace_bytes + limit;
  CLB_TRY(work(job));
  return clb_flush(call);
}

clb_status clb_level3_run(clb_level3 *job, bool allows_in_place,
                          clb_status (*work)(clb_level3 *job)) {
  clb_call *call = job->call;
  call->served = (clb_choice){0};
  if (clb_view_is_empty(&job->product.c)) return CLB_OK;

  clb_unconjugate_product(&job->product);
  const int kept = call->temporary_count;
  const clb_status status = separate_and_work(job, allows_in_place, work);
  clb_release_temporaries(call, kept);
  call->workspace_ceiling = 0;
  if (job->served.family) call->served = job->served;
  return status;
}

clb_status clb_level3_gemm(clb_level3 *job, clb_scalar alpha, clb_view a, clb_view b,
                           clb_scalar beta, clb_view c) {
  CLB_TRY(clb_gemm(job->call, alpha, a, b, beta, c, job->product.base.math));
  const double work = (double)clb_view_size(&c) * (double)a.cols;
  if (work > job->largest_work) {
    job->largest_work = work;
    job->served = job->call->served;
  }
  return CLB_OK;
}

clb_status clb_level3_try_gemm(clb_level3 *job, clb_gemm_triangle triangle, clb_view a, clb_view b,
                               clb_view c, bool *is_done) {
  const clb_gemm_problem *p = &job->product;
  clb_gemm_problem gemm = clb_gemm_problem_of(p->alpha, a, b, p->beta, c, p->base.math);
  gemm.triangle = triangle;
  gemm.has_unit_diagonal = job->structure.unit_diagonal;
  CLB_TRY(clb_try_gemm(job->call, gemm, is_done));
  if (*is_done) job->served = job->call->served;
  return CLB_OK;
}

clb_status clb_level3_try_small(clb_level3 *job, int updates, bool *is_done) {
  return clb_try_small_product(job->call, &job->product, &job->structure, updates, is_done);
}

enum { LINE_STEP = 8, LEAST_PADDED = 64 * LINE_STEP };

// Long lines are padded, so that each starts where a vector can be loaded.
static int64_t padded(int64_t length) {
  return length < LEAST_PADDED ? length : clb_round_up(length, LINE_STEP);
}

clb_status clb_level3_take(clb_level3 *job, clb_dtype dtype, clb_view like, clb_view *temporary) {
  const bool is_turned = clb_view_is_column_major(&like);
  if (is_turned) like = clb_view_transpose(like);
  clb_view view = clb_view_dense(dtype, like.batch, like.rows, padded(like.cols));
  CLB_TRY(clb_take_temporary_view(job->call, &view));
  view.cols = like.cols;
  *temporary = is_turned ? clb_view_transpose(view) : view;
  return CLB_OK;
}

int64_t clb_level3_lines(const clb_level3 *job, clb_dtype dtype, int64_t length, int64_t step) {
  const int64_t lines = job->room / (int64_t)clb_dtype_size(dtype) / padded(length);
  return clb_max(step, clb_min(lines, CLB_MAX_SIDE) / step * step);
}

int64_t clb_level3_panel(const clb_level3 *job, clb_dtype dtype, int64_t length, int64_t count) {
  const int64_t most = clb_level3_lines(job, dtype, length, 1);
  if (count <= most) return count;
  const int64_t step = clb_min(256, clb_floor_power_of_two(most / 4));  // keeps tiles whole
  const int64_t panels = clb_ceil_div(count, clb_max(1, most / step) * step);
  return clb_round_up(clb_ceil_div(count, panels), step);
}

int64_t clb_level3_block_side(const clb_level3 *job, int64_t cols, int64_t depth) {
  enum { LONG_DEPTH = 4096, MOST_BLOCKS = 16 };
  const clb_device *device = clb_level3_device(job);
  const bool is_cpu = clb_level3_is_on_cpu(job);
  // A compute unit wants a whole tile, unless the sums are long enough to be shared out.
  const int64_t tile = clb_dtype_size(job->product.a.dtype) <= 4 ? 128 * 256 : 128 * 128;
  const int64_t area = device->compute_units * tile * LONG_DEPTH / clb_max(depth, LONG_DEPTH);
  const int64_t side = clb_max(is_cpu ? 0 : area / cols, job->product.c.rows / MOST_BLOCKS);
  return clb_max(is_cpu ? 128 : 256, clb_floor_power_of_two(side));
}

clb_view clb_level3_adjoint(const clb_level3 *job, clb_view view) {
  view.conjugate = view.conjugate != (job->structure.form == CLB_HERMITIAN);
  return clb_view_transpose(view);
}

clb_status clb_level3_expand(clb_level3 *job, clb_view a, int64_t first, int64_t margin,
                             clb_view to) {
  const clb_structure *is = &job->structure;
  const clb_band below = {-CLB_MAX_SIDE, first - 1};
  const clb_band above = {first + 1, CLB_MAX_SIDE};
  clb_band_update update = {
      .x = {{1, 0}, clb_view_rows(a, first, to.rows), is->lower ? below : above},
      .c = {.view = to, .band = {-CLB_MAX_SIDE, CLB_MAX_SIDE}},
      .diagonal_at = first,
  };
  if (is->form == CLB_TRIANGULAR && is->unit_diagonal) {
    update.diagonal = CLB_DIAGONAL_ONE;
  } else {
    *(is->lower ? &update.x.band.most : &update.x.band.least) = first;
  }
  if (is->form == CLB_TRIANGULAR && is->lower) {
    update.c.band.most = first + margin;
  } else if (is->form == CLB_TRIANGULAR) {
    update.c.band.least = first - margin;
  } else {
    const clb_view mirror = clb_view_rows(clb_level3_adjoint(job, a), first, to.rows);
    update.y = (clb_term){{1, 0}, mirror, is->lower ? above : below};
    if (is->form == CLB_HERMITIAN) update.diagonal = CLB_DIAGONAL_REAL;
  }
  return clb_update_band(job->call, update);
}

clb_halves clb_halve(clb_view a, bool is_lower, clb_view x) {
  const int64_t cut = clb_round_up(a.rows / 2, CLB_TRSM_BLOCK);
  const int64_t early = is_lower ? 0 : cut;
  const int64_t late = is_lower ? cut : 0;
  const int64_t early_rows = is_lower ? cut : a.rows - cut;
  const int64_t late_rows = a.rows - early_rows;
  return (clb_halves){
      .early_a = clb_block(a, early, early, early_rows, early_rows),
      .late_a = clb_block(a, late, late, late_rows, late_rows),
      .link = clb_block(a, late, early, late_rows, early_rows),
      .early_x = clb_view_rows(x, early, early_rows),
      .late_x = clb_view_rows(x, late, late_rows),
  };
}
