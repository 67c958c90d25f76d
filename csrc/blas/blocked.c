#include "blas/blocked.h"

#include "blas/checks.h"
#include "blas/dispatch.h"
#include "families/invert.h"

static clb_status check_operand(const char *routine, const char *name, const clb_view *view,
                                clb_dtype dtype, int64_t rows, int64_t cols) {
  return clb_check_like(routine, name, view, clb_view_dense(dtype, 1, rows, cols));
}

static clb_status check_common(const clb_request *request, const char *routine,
                               const clb_problem *problem) {
  CLB_TRY(clb_check_arithmetic(request->call.stream.queue->device, routine, problem->a.dtype));
  CLB_TRY(clb_check_scalars(routine, problem));
  if (problem->a.rows > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "%s: a has %lld rows, but may have at most %d", routine,
                    (long long)problem->a.rows, CLB_MAX_SIDE);
  }
  return clb_check_writable(routine, "the output", &problem->c);
}

clb_status clb_settle_product(const clb_request *request, const char *routine, clb_side side,
                              clb_problem *problem) {
  const clb_view b = problem->b;
  const clb_dtype dtype = problem->a.dtype;
  const int64_t n = side == CLB_LEFT ? b.rows : b.cols;
  CLB_TRY(check_operand(routine, "a", &problem->a, dtype, n, n));
  CLB_TRY(check_operand(routine, "b", &b, dtype, b.rows, b.cols));
  CLB_TRY(check_operand(routine, "the output", &problem->c, dtype, b.rows, b.cols));
  CLB_TRY(check_common(request, routine, problem));
  if (side == CLB_LEFT) return CLB_OK;
  problem->a = clb_view_transpose(problem->a);
  problem->b = clb_view_transpose(b);
  problem->c = clb_view_transpose(problem->c);
  problem->structure = clb_structure_transpose(problem->structure);
  return CLB_OK;
}

clb_status clb_check_update(const clb_request *request, const char *routine,
                            const clb_problem *problem) {
  const clb_view *a = &problem->a;
  CLB_TRY(check_operand(routine, "a", a, a->dtype, a->rows, a->cols));
  CLB_TRY(check_operand(routine, "b", &problem->b, a->dtype, a->rows, a->cols));
  CLB_TRY(check_operand(routine, "c", &problem->c, a->dtype, a->rows, a->rows));
  return check_common(request, routine, problem);
}

static clb_status separate_and_work(clb_job *job, bool allows_in_place,
                                    clb_status (*work)(clb_job *job)) {
  clb_request *request = job->request;
  clb_problem *problem = &job->problem;
  if (!clb_scalar_is(problem->alpha, 0)) {
    CLB_TRY(clb_protect(request, &problem->a, &problem->c));
    if (!allows_in_place || !clb_is_same_view(&problem->b, &problem->c)) {
      CLB_TRY(clb_protect(request, &problem->b, &problem->c));
    }
  }
  clb_problem counted = *problem;
  if (allows_in_place) counted.b.batch = 0;
  const int64_t limit = clb_workspace_limit(clb_job_device(job), &counted);
  job->room = clb_max(limit / 3, 1);
  request->workspace_ceiling = request->call.stream.workspace_bytes + limit;
  CLB_TRY(work(job));
  return clb_flush(&request->call.stream);
}

clb_status clb_run_job(clb_request *request, const clb_problem *problem, bool allows_in_place,
                       clb_status (*work)(clb_job *job)) {
  request->served = (clb_choice){0};
  if (clb_view_is_empty(&problem->c)) return CLB_OK;
  clb_job job = {.request = request, .problem = *problem};
  clb_settle_conjugation(&job.problem);

  const int kept = request->call.stream.temporary_count;
  const clb_status status = separate_and_work(&job, allows_in_place, work);
  clb_release_temporaries(&request->call.stream, kept);
  request->workspace_ceiling = 0;
  if (job.served.family) request->served = job.served;
  return status;
}

clb_status clb_job_gemm(clb_job *job, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                        clb_view c) {
  CLB_TRY(clb_gemm(job->request, alpha, a, b, beta, c, job->problem.math));
  const double work = (double)clb_view_size(&c) * (double)a.cols;
  if (work > job->largest_work) {
    job->largest_work = work;
    job->served = job->request->served;
  }
  return CLB_OK;
}

clb_status clb_job_offer(clb_job *job, clb_view a, clb_view b, clb_view c, bool *is_done) {
  clb_problem offer = job->problem;
  offer.a = a;
  offer.b = b;
  offer.c = c;
  if (offer.structure.form == CLB_HERMITIAN) offer.structure.form = CLB_SYMMETRIC;
  CLB_TRY(clb_solve(job->request, &offer));
  *is_done = job->request->served.family != NULL;
  if (*is_done) job->served = job->request->served;
  return CLB_OK;
}

enum { LINE_STEP = 8, LEAST_PADDED = 64 * LINE_STEP };

// Long lines are padded, so that each starts where a vector can be loaded.
static int64_t padded(int64_t length) {
  return length < LEAST_PADDED ? length : clb_round_up(length, LINE_STEP);
}

clb_status clb_job_take(clb_job *job, clb_dtype dtype, clb_view like, clb_view *temporary) {
  const bool is_turned = clb_view_is_column_major(&like);
  if (is_turned) like = clb_view_transpose(like);
  clb_view view = clb_view_dense(dtype, like.batch, like.rows, padded(like.cols));
  CLB_TRY(clb_take_temporary_view(&job->request->call.stream, &view));
  view.cols = like.cols;
  *temporary = is_turned ? clb_view_transpose(view) : view;
  return CLB_OK;
}

int64_t clb_job_lines(const clb_job *job, clb_dtype dtype, int64_t length, int64_t step) {
  const int64_t lines = job->room / (int64_t)clb_dtype_size(dtype) / padded(length);
  return clb_max(step, clb_min(lines, CLB_MAX_SIDE) / step * step);
}

int64_t clb_job_panel(const clb_job *job, clb_dtype dtype, int64_t length, int64_t count) {
  const int64_t most = clb_job_lines(job, dtype, length, 1);
  if (count <= most) return count;
  const int64_t step = clb_min(256, clb_floor_power_of_two(most / 4));  // keeps tiles whole
  const int64_t panels = clb_ceil_div(count, clb_max(1, most / step) * step);
  return clb_round_up(clb_ceil_div(count, panels), step);
}

int64_t clb_job_block_side(const clb_job *job, int64_t cols, int64_t depth) {
  enum { LONG_DEPTH = 4096, MOST_BLOCKS = 16 };
  const clb_device *device = clb_job_device(job);
  const bool is_cpu = clb_job_is_on_cpu(job);
  // A compute unit wants a whole tile, unless the sums are long enough to be shared out.
  const int64_t tile = clb_dtype_size(job->problem.a.dtype) <= 4 ? 128 * 256 : 128 * 128;
  const int64_t area = device->compute_units * tile * LONG_DEPTH / clb_max(depth, LONG_DEPTH);
  const int64_t side = clb_max(is_cpu ? 0 : area / cols, job->problem.c.rows / MOST_BLOCKS);
  return clb_max(is_cpu ? 128 : 256, clb_floor_power_of_two(side));
}

clb_view clb_job_adjoint(const clb_job *job, clb_view view) {
  view.conjugate = view.conjugate != (job->problem.structure.form == CLB_HERMITIAN);
  return clb_view_transpose(view);
}

clb_status clb_job_expand(clb_job *job, clb_view a, int64_t first, int64_t margin, clb_view to) {
  const clb_structure *is = &job->problem.structure;
  const clb_band below = {-CLB_MAX_SIDE, first - 1};
  const clb_band above = {first + 1, CLB_MAX_SIDE};
  clb_blend blend = {
      .x = {{1, 0}, clb_view_rows(a, first, to.rows), is->lower ? below : above},
      .c = {.view = to, .band = {-CLB_MAX_SIDE, CLB_MAX_SIDE}},
      .diagonal_at = first,
  };
  if (is->form == CLB_TRIANGULAR && is->unit_diagonal) {
    blend.diagonal = CLB_DIAGONAL_ONE;
  } else {
    *(is->lower ? &blend.x.band.most : &blend.x.band.least) = first;
  }
  if (is->form == CLB_TRIANGULAR && is->lower) {
    blend.c.band.most = first + margin;
  } else if (is->form == CLB_TRIANGULAR) {
    blend.c.band.least = first - margin;
  } else {
    const clb_view mirror = clb_view_rows(clb_job_adjoint(job, a), first, to.rows);
    blend.y = (clb_term){{1, 0}, mirror, is->lower ? above : below};
    if (is->form == CLB_HERMITIAN) blend.diagonal = CLB_DIAGONAL_REAL;
  }
  return clb_launch_blend(&job->request->call.stream, blend);
}

clb_halves clb_halve(clb_view a, bool is_lower, clb_view x) {
  const int64_t cut = clb_round_up(a.rows / 2, CLB_INVERT_BLOCK);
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
