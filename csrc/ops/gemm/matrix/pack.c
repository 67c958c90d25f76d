#include "ops/gemm/matrix/pack.h"

#include "ops/gemm/portable/tiling.h"
#include "runtime/device/units.h"

enum { PACK_TILE = 64, PACKED_ALIGNMENT = 32 };  // as in pack.cl
enum { FEW_GROUPS = 12 };                        // for each compute unit

bool clb_is_split(const clb_gemm_problem *gemm) {
  return gemm->method == CLB_BFLOAT16_SPLIT || gemm->method == CLB_FLOAT16_SPLIT;
}

bool clb_is_double(const clb_gemm_problem *gemm) {
  return clb_dtype_real(gemm->a.dtype) == CLB_FLOAT64;
}

int clb_parts(const clb_gemm_problem *gemm) {
  return (int)clb_dtype_parts(gemm->a.dtype);
}

int clb_packed_size(const clb_gemm_problem *gemm, const clb_view *operand) {
  return clb_is_split(gemm) ? 2 : (int)clb_dtype_size(clb_dtype_real(operand->dtype));
}

int clb_planes(const clb_gemm_problem *gemm) {
  return gemm->method == CLB_BFLOAT16_SPLIT ? 3 : gemm->method == CLB_FLOAT16_SPLIT ? 2 : 1;
}

int clb_line_alignment(const clb_view *operand) {
  const int size = (int)clb_dtype_size(operand->dtype);
  int width = 16 / size;
  while (width > 0 && !clb_reads_in_vectors(operand, width)) width /= 2;
  return width * size;
}

bool clb_suits_bulk_copies(const clb_view *operand) {
  return clb_line_alignment(operand) == 16 && operand->row_stride > 0 && operand->col_stride > 0 &&
         clb_view_batch_bits(operand) >= 0;
}

bool clb_needs_packing(const clb_gemm_problem *gemm, const clb_view *operand, clb_loader loader) {
  const int size = clb_packed_size(gemm, operand);
  if (clb_is_double(gemm) || gemm->implicit || loader.splits) return false;
  if (clb_is_split(gemm) || clb_parts(gemm) == 2) return true;
  const bool is_along_k = clb_runs_along_k(operand);
  const int64_t line_bytes = size * (is_along_k ? operand->cols : operand->rows);
  if (loader.in_whole_chunks && line_bytes % loader.alignment) return true;
  // Main loops transpose 16-bit elements only.
  if (!is_along_k && (loader.only_along_k || (size != 2 && !loader.widens))) return true;
  if (loader.alignment == 16) return !clb_suits_bulk_copies(operand);
  return clb_line_alignment(operand) < (size == 2 ? loader.alignment : 4);
}

bool clb_is_odd(const clb_view *operand) {
  return clb_dtype_is_16_bit(operand->dtype) && clb_line_alignment(operand) == 2;
}

bool clb_has_odd_lines(const clb_gemm_problem *gemm) {
  const clb_view a = clb_at_start(gemm->a);
  const clb_view b_turned = clb_at_start(clb_view_transpose(gemm->b));
  return clb_is_odd(&a) || clb_is_odd(&b_turned);
}

static int64_t depth_of(const clb_gemm_problem *gemm, int step) {
  return clb_round_up(clb_parts(gemm) * gemm->a.cols, clb_is_split(gemm) ? step : PACKED_ALIGNMENT);
}

// The matrices of an operand that get packed. A guard judges each of a batch for itself.
static int64_t count_packed(const clb_gemm_problem *gemm, const clb_guard *guard,
                            const clb_view *operand, clb_loader loader) {
  if (!clb_needs_packing(gemm, operand, loader)) return 0;
  return guard->has_cells ? operand->batch : clb_view_distinct(*operand).batch;
}

clb_status clb_take_packed(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                           int step, clb_loader loader, clb_packed *packed) {
  *packed = (clb_packed){.a = gemm->a, .b_turned = clb_view_transpose(gemm->b)};
  packed->a_count = count_packed(gemm, guard, &packed->a, loader);
  packed->b_count = count_packed(gemm, guard, &packed->b_turned, loader);
  const int64_t line = depth_of(gemm, step) * (clb_is_split(gemm) ? 3 : 1);
  const int64_t a_bytes = packed->a_count * gemm->c.rows * line * clb_packed_size(gemm, &gemm->a);
  const int64_t b_bytes =
      packed->b_count * gemm->c.cols * clb_parts(gemm) * line * clb_packed_size(gemm, &gemm->b);
  if (a_bytes) CLB_TRY(clb_take_temporary(call, a_bytes, &packed->a.buffer));
  return b_bytes ? clb_take_temporary(call, b_bytes, &packed->b_turned.buffer) : CLB_OK;
}

// Lays `count` matrices of so many lines out in an operand's buffer.
static void lay_out(clb_view *operand, const clb_gemm_problem *gemm, int64_t count, int64_t lines,
                    int64_t depth) {
  const clb_dtype dtype = clb_is_split(gemm) ? CLB_BFLOAT16 : clb_dtype_real(operand->dtype);
  clb_view packed = clb_view_dense(dtype, count, lines, depth * clb_planes(gemm));
  packed.buffer = operand->buffer;
  if (count) *operand = clb_view_repeat(packed, gemm->c.batch);
}

int64_t clb_packing_groups(const clb_device *device, clb_gemm_method method, const clb_guard *guard,
                           int64_t pieces) {
  const bool is_seldom_used =
      guard->has_cells && (method == CLB_BFLOAT16_SPLIT || method == CLB_MAGNITUDES);
  return is_seldom_used ? clb_min(pieces, (int64_t)FEW_GROUPS * clb_cores_of(device)) : pieces;
}

// Packs as many pieces of a and then of b, whose elements have one size if there are both.
static clb_status launch(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                         int step, const clb_packed *packed, int64_t a_pieces, int64_t b_pieces) {
  const int64_t pieces = a_pieces + b_pieces;
  if (pieces == 0) return CLB_OK;
  const clb_dtype dtype = a_pieces ? gemm->a.dtype : gemm->b.dtype;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemm/matrix/pack.cl", "pack", dtype, dtype);
  // A work-item takes four lines, or eight of bytes, so that it can read across them in vectors.
  const int group_size = clb_dtype_size(dtype) == 1 ? 64 : 128;
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_pass_operands(&kernel, gemm, a_pieces);
  clb_pass_guard(&kernel, gemm->method, guard);
  clb_pass_int(&kernel, pieces);
  clb_pass_int(&kernel, depth_of(gemm, step));
  clb_pass_int(&kernel, step);
  clb_pass_buffer(&kernel, packed->a.buffer);
  clb_pass_buffer(&kernel, packed->b_turned.buffer);
  const int64_t groups = clb_packing_groups(call->queue->device, gemm->method, guard, pieces);
  return clb_launch(call, &kernel, groups, group_size);
}

clb_status clb_pack_operands(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                             int step, clb_packed *packed) {
  const int64_t depth = depth_of(gemm, step);
  const int64_t across = clb_ceil_div(depth, PACK_TILE);
  const int64_t a_pieces = packed->a_count * clb_ceil_div(gemm->c.rows, PACK_TILE) * across;
  const int64_t b_pieces = packed->b_count * clb_ceil_div(gemm->c.cols, PACK_TILE) * across;
  lay_out(&packed->a, gemm, packed->a_count, gemm->c.rows, depth);
  lay_out(&packed->b_turned, gemm, packed->b_count, clb_parts(gemm) * gemm->c.cols, depth);
  if (clb_dtype_size(gemm->a.dtype) == clb_dtype_size(gemm->b.dtype)) {
    return launch(call, gemm, guard, step, packed, a_pieces, b_pieces);
  }
  CLB_TRY(launch(call, gemm, guard, step, packed, a_pieces, 0));
  return launch(call, gemm, guard, step, packed, 0, b_pieces);
}
