// symm and hemm: a is written out in full, as many rows at a time as there is room for.

#include "blas/blocked.h"

static clb_status multiply(clb_job *job) {
  const clb_problem *p = &job->problem;
  if (clb_scalar_is(p->alpha, 0)) return clb_job_gemm(job, p->alpha, p->a, p->b, p->beta, p->c);

  const int64_t n = p->a.rows;
  const int64_t height = clb_job_panel(job, p->a.dtype, n, n);
  // Laid out as c is, it reaches the gemm row-major.
  clb_view like = clb_view_dense(p->a.dtype, 1, height, n);
  if (clb_view_is_column_major(&p->c)) like.row_stride = 1, like.col_stride = height;
  clb_view full;
  CLB_TRY(clb_job_take(job, p->a.dtype, like, &full));
  for (int64_t first = 0; first < n; first += height) {
    full.rows = clb_min(height, n - first);
    CLB_TRY(clb_job_expand(job, first, 0, full));
    CLB_TRY(
        clb_job_gemm(job, p->alpha, full, p->b, p->beta, clb_view_rows(p->c, first, full.rows)));
  }
  return CLB_OK;
}

clb_status clb_symm(clb_request *request, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_scalar beta, clb_view c, clb_math math) {
  clb_problem problem = {CLB_GEMM, a, b, c, alpha, beta, math, .structure = structure};
  const char *routine = structure.form == CLB_HERMITIAN ? "hemm" : "symm";
  CLB_TRY(clb_settle_product(request, routine, side, &problem));
  return clb_run_job(request, &problem, false, multiply);
}
