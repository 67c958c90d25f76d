#include "ops/gemm/matrix/guard.h"

#include <stdatomic.h>

#include "runtime/device/units.h"

// In bytes, as in guard.cl.
enum {
  HEADER_SIZE = 64,
  SUMMARY_SIZE = 48,
  SHIFTS_SIZE = 4,
  VERDICT_SIZE = 8,
  MARKS_SIZE = 2 * 7 * 8
};
enum { SCAN_GROUP_SIZE = 512, SCANNED_LINES = 16, BALANCED_PLACES = 16 };

void clb_pass_guard(clb_kernel *kernel, clb_gemm_method method, const clb_guard *guard) {
  clb_define(kernel, "METHOD", (int)method);
  clb_define(kernel, "GUARDED", guard->has_cells);
  if (guard->has_cells || guard->serial) clb_pass_buffer(kernel, guard->memory);
  if (guard->has_cells) clb_pass_struct(kernel, &guard->cells, sizeof guard->cells);
  if (guard->serial) clb_pass_long(kernel, guard->serial);
}

void clb_pass_inputs(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  const clb_view b_turned = clb_view_transpose(gemm->b);
  clb_pass_view(kernel, &gemm->a);
  clb_pass_view(kernel, &b_turned);
  clb_pass_int_pair(kernel, gemm->a.conjugate, gemm->b.conjugate);
}

void clb_pass_operands(clb_kernel *kernel, const clb_gemm_problem *gemm, int64_t a_pieces) {
  clb_pass_sizes(kernel, gemm);
  clb_pass_int(kernel, a_pieces);
  clb_pass_inputs(kernel, gemm);
}

static int64_t scan_groups_of(const clb_gemm_problem *gemm, int64_t side) {
  return gemm->a.batch * clb_ceil_div(side, SCANNED_LINES);
}

int64_t clb_scan_groups(const clb_gemm_problem *gemm) {
  return scan_groups_of(gemm, gemm->c.rows) + scan_groups_of(gemm, gemm->c.cols);
}

static clb_status scan(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard) {
  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemm/matrix/scan.cl", "scan", gemm->a.dtype, gemm->a.dtype);
  const int group_size = clb_group_size(call->queue->device, SCAN_GROUP_SIZE);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "LINES", SCANNED_LINES);
  clb_pass_operands(&kernel, gemm, scan_groups_of(gemm, gemm->c.rows));
  clb_pass_guard(&kernel, gemm->method, guard);
  return clb_launch(call, &kernel, clb_scan_groups(gemm), group_size);
}

clb_status clb_guard_cells(clb_call *call, const clb_gemm_problem *gemm, clb_guard *guard) {
  const int64_t down = clb_ceil_div(gemm->c.rows, CLB_CELL_M);
  const int64_t across = clb_ceil_div(gemm->c.cols, CLB_CELL_N);
  const int64_t lines = gemm->a.batch * (down * CLB_CELL_M + across * CLB_CELL_N);
  const int64_t cells = gemm->a.batch * down * across;
  *guard = (clb_guard){.has_cells = true,
                       .cells = {(int32_t)down, (int32_t)across, (int32_t)gemm->a.batch, 0}};
  const int64_t places = gemm->a.batch * gemm->a.cols;  // along k, with a byte each
  CLB_TRY(clb_take_temporary(
      call, HEADER_SIZE + lines * (SUMMARY_SIZE + SHIFTS_SIZE) + cells * VERDICT_SIZE + places,
      &guard->memory));
  CLB_TRY(scan(call, gemm, guard));

  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemm/matrix/judge.cl", "judge", gemm->a.dtype, gemm->a.dtype);
  clb_pass_sizes(&kernel, gemm);
  clb_pass_guard(&kernel, gemm->method, guard);
  return clb_launch(call, &kernel, cells, CLB_CELL_N);
}

clb_status clb_guard_balance(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard) {
  const clb_device *device = call->queue->device;
  const clb_view b_turned = clb_view_transpose(gemm->b);
  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemm/matrix/balance.cl", "balance", gemm->a.dtype, gemm->a.dtype);
  const int group_size = clb_group_size(device, SCAN_GROUP_SIZE);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "PLACES", BALANCED_PLACES);
  clb_pass_sizes(&kernel, gemm);
  clb_pass_view(&kernel, &gemm->a);
  clb_pass_view(&kernel, &b_turned);
  clb_pass_guard(&kernel, gemm->method, guard);
  // It seldom has anything to do, and few work-groups find that out sooner.
  const int64_t turns = gemm->a.batch * clb_ceil_div(gemm->a.cols, BALANCED_PLACES);
  return clb_launch(call, &kernel, clb_min(turns, 2L * clb_cores_of(device)), group_size);
}

// The memory is never cleared, so a serial number must be unlike anything that it held before.
clb_status clb_guard_whole(clb_call *call, clb_guard *guard) {
  static atomic_uint_least64_t count;
  *guard = (clb_guard){.serial = (int64_t)(++count * 0x9e3779b97f4a7c15U)};
  return clb_take_temporary(call, MARKS_SIZE, &guard->memory);
}
