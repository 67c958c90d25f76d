#include "ops/gemm/matrix/product.h"

#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum {
  LEAST_SPLIT_K = 64,     // a shorter sum has a smaller error than a split can promise
  LONGEST_SIDE = 1 << 28  // kernels count stored elements in 32 bits
};

bool clb_matrix_units_allowed(const clb_gemm_problem *gemm) {
  const int64_t k = gemm->a.cols;
  if (clb_max(clb_max(gemm->c.rows, gemm->c.cols), k) > LONGEST_SIDE) return false;
  if (!clb_is_split(gemm)) return true;
  return gemm->base.math == CLB_MATH_ACCURATE && k >= LEAST_SPLIT_K;
}

// The longest vector, of up to 16 bytes, with which every row of c can be written; or 0.
static int alignment_of(const clb_view *c) {
  int width = 16 / (int)clb_dtype_size(c->dtype);
  if (c->row_stride < 0 || c->batch_stride < 0) width /= 2;  // bulk copies cannot go backwards
  while (width > 0 && !clb_view_rows_are_aligned(c, width)) width /= 2;
  return width;
}

// GEMM_ARGUMENTS of product.cl.
static void pass_arguments(clb_kernel *kernel, const clb_gemm_problem *gemm,
                           const clb_packed *packed, int64_t slice_depth) {
  clb_pass_int(kernel, gemm->c.rows);
  clb_pass_int(kernel, gemm->c.cols);
  clb_pass_int(kernel, gemm->a.cols);
  clb_pass_int(kernel, gemm->a.batch);
  clb_pass_epilogue(kernel, gemm);
  clb_pass_view(kernel, &packed->a);
  clb_pass_view(kernel, &packed->b_turned);
  clb_pass_view(kernel, &gemm->c);
  clb_pass_int(kernel, alignment_of(&gemm->c));
  clb_pass_int(kernel, slice_depth);
  clb_pass_buffer(kernel, packed->scratch);
  if (!clb_is_split(gemm)) return;
  const clb_view b_turned = clb_view_transpose(gemm->b);
  clb_pass_view(kernel, &gemm->a);
  clb_pass_view(kernel, &b_turned);
  clb_pass_int_pair(kernel, gemm->a.conjugate, gemm->b.conjugate);
  clb_pass_long(kernel, packed->serial);
}

// See triangle.cl.
static void define_triangle(clb_kernel *kernel, const clb_gemm_problem *gemm, int64_t slices) {
  const int triangles[] = {gemm->a.triangle, -gemm->b.triangle, gemm->c.triangle};
  const int in = slices > 1 ? 0 : triangles[2] ? 2 : triangles[1] ? 1 : 0;
  clb_define(kernel, "TRIANGLE", slices > 1 ? 0 : triangles[in]);
  clb_define(kernel, "TRIANGLE_IN", in);
  if (gemm->triangle != CLB_INPUT_TRIANGLE) return;
  clb_define(kernel, "MASKS", 1);
  clb_define(kernel, "UNIT_DIAGONAL", gemm->has_unit_diagonal);
}

clb_status clb_matrix_begin(clb_call *call, const clb_gemm_problem *whole,
                            const clb_schedule *schedule, const char *file, int64_t scratch_bytes,
                            clb_matrix_launch *launch) {
  const clb_device *device = call->queue->device;
  const clb_slicing slicing = clb_best_slicing(device, whole, schedule);
  const int64_t slices = clb_ceil_div(whole->a.cols, slicing.depth);
  const bool merges = slicing.merges && slices > 1;
  const clb_gemm_problem *gemm = &launch->sliced;
  const clb_packed *packed = &launch->packed;
  CLB_TRY(clb_pack_operands(call, whole, schedule->tile_k, schedule->realigns, scratch_bytes,
                            &launch->packed));
  CLB_TRY(clb_slices_begin(call, whole, merges ? 1 : slices, &launch->sliced));
  launch->tasks = slices * clb_schedule_tiles(whole, schedule);

  clb_kernel *kernel = &launch->kernel;
  clb_product_kernel_init(kernel, file, "gemm", gemm);
  clb_define(kernel, "SPLIT", clb_is_split(gemm));
  clb_define(kernel, "TILE_M", schedule->tile_m);
  clb_define(kernel, "TILE_N", schedule->tile_n);
  clb_define(kernel, "TILE_K", schedule->tile_k);
  clb_define(kernel, "A_ALONG_K", clb_runs_along_k(&packed->a));
  clb_define(kernel, "B_ALONG_K", clb_runs_along_k(&packed->b_turned));
  if (clb_is_double(gemm)) {
    clb_define(kernel, "CONJUGATE_A", gemm->a.conjugate);
    clb_define(kernel, "CONJUGATE_B", gemm->b.conjugate);
  }
  define_triangle(kernel, gemm, slices);
  pass_arguments(kernel, gemm, packed, slicing.depth);
  const int64_t task_bytes =
      clb_accumulator_size(whole) / clb_parts(whole) * schedule->tile_m * schedule->tile_n;
  return clb_pass_merging(call, kernel, merges ? launch->tasks * task_bytes : 0);
}

clb_status clb_matrix_end(clb_call *call, const clb_gemm_problem *whole, clb_matrix_launch *launch,
                          int64_t groups, int group_size) {
  CLB_TRY(clb_launch(call, &launch->kernel, groups, group_size));
  return clb_slices_end(call, whole, &launch->sliced);
}
