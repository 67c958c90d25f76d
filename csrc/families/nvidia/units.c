#include "families/nvidia/units.h"

#include "families/split_k.h"
#include "families/tiling.h"

enum {
  LEAST_SPLIT_K = 64,     // a shorter sum has a smaller error than a split can promise
  LONGEST_SIDE = 1 << 28  // kernels count stored elements in 32 bits
};

bool clb_units_allowed(const clb_problem *problem) {
  const int64_t k = problem->a.cols;
  if (clb_max(clb_max(problem->c.rows, problem->c.cols), k) > LONGEST_SIDE) return false;
  if (!clb_is_split(problem)) return true;
  return problem->math == CLB_MATH_ACCURATE && k >= LEAST_SPLIT_K;
}

// The longest vector, of up to 16 bytes, with which every row of c can be written; or 0.
static int alignment_of(const clb_view *c) {
  int width = 16 / (int)clb_dtype_size(c->dtype);
  if (c->row_stride < 0 || c->batch_stride < 0) width /= 2;  // bulk copies cannot go backwards
  while (width > 0 && !clb_view_rows_are_aligned(c, width)) width /= 2;
  return width;
}

// GEMM_ARGUMENTS of product.cl.
static void pass_arguments(clb_kernel *kernel, const clb_problem *problem, const clb_stored *stored,
                           int64_t slice_depth) {
  clb_pass_int(kernel, problem->c.rows);
  clb_pass_int(kernel, problem->c.cols);
  clb_pass_int(kernel, problem->a.cols);
  clb_pass_int(kernel, problem->a.batch);
  clb_pass_scalar(kernel, problem->a.dtype, problem->alpha);
  clb_pass_scalar(kernel, problem->a.dtype, problem->beta);
  clb_pass_view(kernel, &stored->a);
  clb_pass_view(kernel, &stored->b_turned);
  clb_pass_view(kernel, &problem->c);
  clb_pass_int(kernel, alignment_of(&problem->c));
  clb_pass_int(kernel, slice_depth);
  clb_pass_buffer(kernel, stored->scratch);
  if (!clb_is_split(problem)) return;
  const clb_view b_turned = clb_view_transpose(problem->b);
  clb_pass_view(kernel, &problem->a);
  clb_pass_view(kernel, &b_turned);
  clb_pass_int_pair(kernel, problem->a.conjugate, problem->b.conjugate);
  clb_pass_long(kernel, stored->serial);
}

// See triangle.cl.
static void define_triangle(clb_kernel *kernel, const clb_problem *problem, int64_t slices) {
  const int triangles[] = {problem->a.triangle, -problem->b.triangle, problem->c.triangle};
  const int in = slices > 1 ? 0 : triangles[2] ? 2 : triangles[1] ? 1 : 0;
  clb_define(kernel, "TRIANGLE", slices > 1 ? 0 : triangles[in]);
  clb_define(kernel, "TRIANGLE_IN", in);
  if (problem->structure.form != CLB_TRIANGULAR) return;
  clb_define(kernel, "MASKS", 1);
  clb_define(kernel, "UNIT_DIAGONAL", problem->structure.unit_diagonal);
}

clb_status clb_units_begin(clb_call *call, const clb_problem *whole, const clb_division *division,
                           const char *file, int64_t scratch_bytes, clb_units_launch *launch) {
  const clb_device *device = call->stream.queue->device;
  const clb_slicing slicing = clb_best_slicing(device, whole, division);
  const int64_t slices = clb_ceil_div(whole->a.cols, slicing.depth);
  const bool merges = slicing.merges && slices > 1;
  const clb_problem *problem = &launch->sliced;
  const clb_stored *stored = &launch->stored;
  CLB_TRY(clb_store_operands(call, whole, division->tile_k, division->realigns, scratch_bytes,
                             &launch->stored));
  CLB_TRY(clb_slices_begin(call, whole, merges ? 1 : slices, &launch->sliced));
  launch->tasks = slices * clb_division_tiles(whole, division);

  clb_kernel *kernel = &launch->kernel;
  clb_kernel_init(kernel, file, "gemm", problem->a.dtype, problem->c.dtype);
  clb_define(kernel, "SPLIT", clb_is_split(problem));
  clb_define(kernel, "TILE_M", division->tile_m);
  clb_define(kernel, "TILE_N", division->tile_n);
  clb_define(kernel, "TILE_K", division->tile_k);
  clb_define(kernel, "A_ALONG_K", clb_runs_along_k(&stored->a));
  clb_define(kernel, "B_ALONG_K", clb_runs_along_k(&stored->b_turned));
  if (clb_is_double(problem)) {
    clb_define(kernel, "CONJUGATE_A", problem->a.conjugate);
    clb_define(kernel, "CONJUGATE_B", problem->b.conjugate);
  }
  define_triangle(kernel, problem, slices);
  pass_arguments(kernel, problem, stored, slicing.depth);
  const int64_t task_bytes =
      clb_number_size(whole) / clb_parts(whole) * division->tile_m * division->tile_n;
  return clb_pass_merging(call, kernel, merges ? launch->tasks * task_bytes : 0);
}

clb_status clb_units_end(clb_call *call, const clb_problem *whole, clb_units_launch *launch,
                         int64_t groups, int group_size) {
  CLB_TRY(clb_launch(&call->stream, &launch->kernel, groups, group_size));
  return clb_slices_end(call, whole, &launch->sliced);
}
