// trmm, in one of two ways.
//
// In bands: the triangle is written out with zeros beside it, and each band of its rows is one gemm
// that stops at the end of the band's diagonal block. There are few launches, and a 16-bit result
// is rounded once. A family that can skip the zeros itself gets one band, of all the rows, and one
// that can also imagine them gets the triangle as it is.
//
// In halves, as trsm: no work is wasted and nothing is copied, which counts for more on a CPU.

#include <math.h>

#include "ops/trmm/nans.h"
#include "routines/blas/blocked.h"
#include "runtime/device/rates.h"

enum { ROW_STEP = 32, LEAST_HINTED = 129 };

// `rows` are a's from `first` on, written out.
static clb_status multiply_band(clb_level3 *job, clb_view rows, int64_t first, clb_view b,
                                clb_view c) {
  const bool is_lower = job->structure.lower;
  const int64_t start = is_lower ? 0 : first;
  const int64_t depth = is_lower ? first + rows.rows : b.rows - first;
  return clb_level3_gemm(job, job->product.alpha, clb_view_cols(rows, start, depth),
                         clb_view_rows(b, start, depth), zero, clb_view_rows(c, first, rows.rows));
}

// `slab` holds a whole number of bands, or all of a.
static clb_status multiply_slabs(clb_level3 *job, clb_view slab, int64_t height, clb_view b,
                                 clb_view c) {
  const int64_t n = b.rows;
  for (int64_t first = 0; first < n; first += height) {
    const int64_t in_slab = first % slab.rows;
    if (in_slab == 0) {
      const clb_view filled = clb_view_rows(slab, 0, clb_min(slab.rows, n - first));
      CLB_TRY(clb_level3_expand(job, job->product.a, first, height, filled));
    }
    const clb_view band = clb_view_rows(slab, in_slab, clb_min(height, n - first));
    CLB_TRY(multiply_band(job, band, first, b, c));
  }
  return CLB_OK;
}

// Only vendor families take the hint, and it is lost if the product is cut into panels.
static bool skips_zeros(const clb_level3 *job, clb_view a, clb_view b, clb_view c) {
  if (a.rows != a.cols || a.rows < LEAST_HINTED) return false;
  const clb_call *call = job->call;
  clb_call plan = {.queue = call->queue,
                   .mode = CLB_PLAN,
                   .is_rehearsal = call->mode != CLB_PLAN,
                   .workspace_ceiling = INT64_MAX};
  if (clb_gemm(&plan, job->product.alpha, a, b, zero, c, job->product.base.math) != CLB_OK)
    return false;
  const int64_t workspace = call->workspace_bytes + plan.peak_workspace_bytes;
  return plan.served.family->is_vendor && workspace <= job->call->workspace_ceiling;
}

static clb_status multiply_written_out(clb_level3 *job, clb_view b, clb_view c) {
  const clb_view a = job->product.a;
  const int64_t height = clb_min(clb_level3_block_side(job, c.cols, a.rows),
                                 clb_level3_lines(job, a.dtype, a.rows, ROW_STEP));
  const int64_t slab_rows = clb_min(a.rows, clb_level3_lines(job, a.dtype, a.rows, height));
  clb_view slab;
  CLB_TRY(clb_level3_take(job, a.dtype, clb_view_rows(a, 0, slab_rows), &slab));
  if (!skips_zeros(job, slab, b, c)) return multiply_slabs(job, slab, height, b, c);
  CLB_TRY(clb_level3_expand(job, job->product.a, 0, slab.rows, slab));
  return clb_level3_gemm(job, job->product.alpha, clb_triangle(slab, job->structure.lower), b, zero,
                         c);
}

// A b full of NaNs makes this the whole product again, so its launches are bounded like a
// product's.
static clb_status recompute_nans(clb_level3 *job, clb_view b, clb_view c) {
  enum { LEAST_WIDTH = 256 };
  const clb_device *device = clb_level3_device(job);
  const clb_view column = clb_view_cols(c, 0, 1);
  const double seconds =
      clb_estimate_seconds(device, c.dtype, clb_product_flops(c.dtype, &column, c.rows), 0);
  const int64_t width =
      clb_max(LEAST_WIDTH, (int64_t)fmin(clb_longest_launch(device) / seconds, CLB_MAX_SIDE));
  clb_gemm_problem product = job->product;
  product.a = clb_triangle(product.a, job->structure.lower);
  product.has_unit_diagonal = job->structure.unit_diagonal;
  for (int64_t first = 0; first < c.cols; first += width) {
    product.b = clb_view_cols(b, first, clb_min(width, c.cols - first));
    product.c = clb_view_cols(c, first, product.b.cols);
    CLB_TRY(clb_recompute_nans(job->call, &product));
  }
  return CLB_OK;
}

static clb_status multiply_apart(clb_level3 *job, clb_view b, clb_view c) {
  clb_call *call = job->call;
  const int kept = call->temporary_count;
  bool is_done = false;
  const clb_view a = clb_triangle(job->product.a, job->structure.lower);
  CLB_TRY(clb_level3_try_gemm(job, CLB_INPUT_TRIANGLE, a, b, c, &is_done));
  if (!is_done) CLB_TRY(multiply_written_out(job, b, c));
  clb_release_temporaries(call, kept);
  return recompute_nans(job, b, c);
}

static clb_status multiply_in_bands(clb_level3 *job, clb_view b, clb_view c) {
  if (!clb_is_same_view(&b, &c)) return multiply_apart(job, b, c);

  const int64_t width = clb_level3_panel(job, c.dtype, c.rows, c.cols);
  clb_view saved;
  CLB_TRY(clb_level3_take(job, c.dtype, clb_view_cols(c, 0, width), &saved));
  for (int64_t first = 0; first < c.cols; first += width) {
    saved.cols = clb_min(width, c.cols - first);
    CLB_TRY(clb_copy(job->call, clb_view_cols(b, first, saved.cols), saved));
    CLB_TRY(multiply_apart(job, saved, clb_view_cols(c, first, saved.cols)));
  }
  return CLB_OK;
}

// x = alpha a x.
static clb_status multiply_halves(clb_level3 *job, clb_view a, clb_view x) {
  const clb_gemm_problem *p = &job->product;
  if (a.rows <= CLB_TRSM_BLOCK) {
    const clb_trsm_problem block = clb_level3_diagonal_block(job, p->alpha, a, x);
    const int kept = job->call->temporary_count;
    CLB_TRY(clb_run_block_on_cpu(job->call, &block, clb_cpu_block_rows(a.dtype), false));
    clb_release_temporaries(job->call, kept);
    return CLB_OK;
  }
  const clb_halves halves = clb_halve(a, job->structure.lower, x);
  CLB_TRY(multiply_halves(job, halves.late_a, halves.late_x));
  CLB_TRY(clb_level3_gemm(job, p->alpha, halves.link, halves.early_x, one, halves.late_x));
  return multiply_halves(job, halves.early_a, halves.early_x);
}

static clb_status multiply_in_halves(clb_level3 *job, clb_view b, clb_view c) {
  if (!clb_is_same_view(&b, &c) || b.conjugate) CLB_TRY(clb_copy(job->call, b, c));
  return multiply_halves(job, job->product.a, c);
}

static clb_status multiply(clb_level3 *job) {
  const clb_gemm_problem *p = &job->product;
  if (clb_scalar_is(p->alpha, 0)) return clb_level3_gemm(job, zero, p->a, p->b, zero, p->c);
  bool is_done = false;
  CLB_TRY(clb_level3_try_small(job, 0, &is_done));
  if (is_done) return CLB_OK;
  clb_call *call = job->call;
  const bool halves = clb_level3_is_on_cpu(job) && !clb_dtype_is_16_bit(p->c.dtype);
  const int kept = call->temporary_count;
  for (int64_t first = 0; first < p->c.cols; first += CLB_MAX_SIDE) {
    const clb_view b = clb_view_cols(p->b, first, clb_min(CLB_MAX_SIDE, p->c.cols - first));
    const clb_view c = clb_view_cols(p->c, first, b.cols);
    CLB_TRY(halves ? multiply_in_halves(job, b, c) : multiply_in_bands(job, b, c));
    clb_release_temporaries(call, kept);
  }
  return CLB_OK;
}

clb_status clb_trmm(clb_call *call, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_view c, clb_math math) {
  clb_level3 job = {call, clb_gemm_problem_of(alpha, a, b, zero, c, math), .structure = structure};
  CLB_TRY(clb_level3_put_left(&job, "trmm", side));
  return clb_level3_run(&job, true, multiply);
}
