#include "ops/gemm/matrix/pack.h"

#include <stdatomic.h>

#include "ops/gemm/portable/tiling.h"

enum { PACK_TILE = 64, PACK_GROUP_SIZE = 256, PACKED_ALIGNMENT = 32 };  // as in pack.cl

bool clb_is_split(const clb_gemm_problem *gemm) {
  return clb_dtype_real(gemm->a.dtype) == CLB_FLOAT32 && gemm->base.math != CLB_MATH_FAST;
}

bool clb_is_double(const clb_gemm_problem *gemm) {
  return clb_dtype_real(gemm->a.dtype) == CLB_FLOAT64;
}

int clb_parts(const clb_gemm_problem *gemm) {
  return (int)clb_dtype_parts(gemm->a.dtype);
}

int clb_packed_size(const clb_gemm_problem *gemm) {
  return clb_is_split(gemm) ? 2 : (int)clb_dtype_size(clb_dtype_real(gemm->a.dtype));
}

int clb_planes(const clb_gemm_problem *gemm) {
  return clb_is_split(gemm) ? 3 : 1;
}

bool clb_has_aligned_lines(const clb_view *operand) {
  return clb_reads_in_vectors(operand, 16 / (int)clb_dtype_size(operand->dtype));
}

static bool suits_bulk_copies(const clb_view *operand) {
  return clb_has_aligned_lines(operand) && operand->row_stride > 0 && operand->col_stride > 0 &&
         operand->batch_stride >= 0;
}

bool clb_needs_packing(const clb_gemm_problem *gemm, const clb_view *operand, bool realigns) {
  if (clb_is_double(gemm) || (realigns && clb_reads_in_vectors(operand, 1))) return false;
  if (clb_is_split(gemm) || clb_parts(gemm) == 2) return true;
  // Matrix units transpose 16-bit elements only.
  if (clb_packed_size(gemm) == 4 && !clb_runs_along_k(operand)) return true;
  return !suits_bulk_copies(operand);
}

// The scratch memory is never cleared, so a mark must be unlike anything that it held before.
static int64_t next_serial(void) {
  static atomic_uint_least64_t count;
  return (int64_t)(++count * 0x9e3779b97f4a7c15U);
}

// Points an operand at a temporary of `lines` rows, and counts the work-groups that will fill it.
static clb_status make_room(clb_call *call, const clb_gemm_problem *gemm, clb_view *operand,
                            int64_t lines, int64_t depth, int64_t *groups) {
  const int64_t batch = clb_view_distinct(*operand).batch;
  *groups = batch * clb_ceil_div(operand->rows, PACK_TILE) * clb_ceil_div(depth, PACK_TILE);
  const clb_dtype dtype = clb_is_split(gemm) ? CLB_BFLOAT16 : clb_dtype_real(operand->dtype);
  clb_view packed = clb_view_dense(dtype, batch, lines, depth * clb_planes(gemm));
  CLB_TRY(clb_take_temporary_view(call, &packed));
  *operand = clb_view_repeat(packed, operand->batch);
  return CLB_OK;
}

static void pass_operand(clb_kernel *kernel, const clb_view *from, const clb_view *to) {
  clb_pass_int(kernel, from->rows);
  clb_pass_view(kernel, from);
  clb_pass_int(kernel, from->conjugate);
  clb_pass_buffer(kernel, to->buffer);
}

clb_status clb_pack_operands(clb_call *call, const clb_gemm_problem *gemm, int step, bool realigns,
                             int64_t scratch_bytes, clb_packed *packed) {
  const bool is_split = clb_is_split(gemm);
  const clb_view b_turned = clb_view_transpose(gemm->b);
  *packed = (clb_packed){gemm->a, b_turned, .serial = is_split ? next_serial() : 0};
  scratch_bytes = clb_max(scratch_bytes, is_split ? (int64_t)sizeof packed->serial : 0);
  CLB_TRY(clb_take_temporary(call, scratch_bytes, &packed->scratch));

  const int parts = clb_parts(gemm);
  const int64_t depth = clb_round_up(parts * gemm->a.cols, is_split ? step : PACKED_ALIGNMENT);
  int64_t a_groups = 0;
  int64_t b_groups = 0;
  if (clb_needs_packing(gemm, &gemm->a, realigns)) {
    CLB_TRY(make_room(call, gemm, &packed->a, gemm->a.rows, depth, &a_groups));
  }
  if (clb_needs_packing(gemm, &b_turned, realigns)) {
    CLB_TRY(make_room(call, gemm, &packed->b_turned, parts * b_turned.rows, depth, &b_groups));
  }
  if (a_groups + b_groups == 0) return CLB_OK;

  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemm/matrix/pack.cl", "pack", gemm->a.dtype, gemm->a.dtype);
  clb_define(&kernel, "SPLIT", is_split);
  clb_pass_int(&kernel, gemm->a.cols);
  clb_pass_int(&kernel, depth);
  clb_pass_int(&kernel, step);
  clb_pass_int(&kernel, a_groups);
  pass_operand(&kernel, &gemm->a, &packed->a);
  pass_operand(&kernel, &b_turned, &packed->b_turned);
  clb_pass_buffer(&kernel, packed->scratch);
  clb_pass_long(&kernel, packed->serial);
  return clb_launch(call, &kernel, a_groups + b_groups, PACK_GROUP_SIZE);
}
