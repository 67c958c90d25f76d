// Xtrsv: a triangular solve with a vector, by blocks. See kernels/trsv/xtrsv.cl.

#include "ops/gemm/split_k.h"
#include "ops/trsv/trsv.h"

enum { TRSV_BLOCK_SIZE };
enum { WIDEST_PANEL = 16, NARROWEST_DEFAULT_PANEL = 8 };

static const clb_parameter parameters[] = {
    [TRSV_BLOCK_SIZE] = {"TRSV_BLOCK_SIZE", 1, 1024, CLB_VALUES(8, 16, 24, 32, 64, 128, 256, 512)},
};

// The numbers in the kernel's `panel`, and its padding.
static int64_t panel_size(int64_t block, int64_t width) {
  return 2 * width * (width + 6) + block + clb_max((block - width) * (width | 1), block) + 8;
}

// The columns of a block that local memory holds at once, or 0. Complex ones crowd the registers.
static int panel_width(const clb_device *device, const clb_trsv_problem *trsv, int64_t block) {
  const int64_t room = device->local_bytes / clb_widened_size(trsv->a.dtype);
  int64_t width = clb_dtype_is_complex(trsv->a.dtype) ? WIDEST_PANEL / 2 : WIDEST_PANEL;
  while (width > 0 && (block % width != 0 || panel_size(block, width) > room)) width /= 2;
  return (int)width;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  int block = clb_group_size(device, 256);
  while (block > NARROWEST_DEFAULT_PANEL &&
         panel_width(device, trsv, block) < NARROWEST_DEFAULT_PANEL)
    block /= 2;
  return (clb_parameters){{[TRSV_BLOCK_SIZE] = block}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  const int block = values[TRSV_BLOCK_SIZE];
  if (block > device->max_group_size) return "TRSV_BLOCK_SIZE exceeds the device's work-group size";
  if (panel_width(device, trsv, block) > 0) return NULL;
  return "TRSV_BLOCK_SIZE rows exceed the device's local memory";
}

typedef struct {
  const clb_trsv_problem *trsv;
  clb_lines lines;
  int block;
  bool chains;
  clb_buffer rest, counters;
  int64_t ring, first, end, begun, reached;  // as in the kernel
} progress;

static clb_status launch(clb_call *call, const progress *now, int lanes) {
  const clb_trsv_problem *trsv = now->trsv;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "trsv/xtrsv.cl", "trsv", trsv->a.dtype, trsv->x.dtype);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), &now->block);
  clb_define(&kernel, "PANEL", panel_width(call->queue->device, trsv, now->block));
  clb_define(&kernel, "DOTTED", clb_lines_are_dotted(&now->lines));
  clb_define(&kernel, "PACKED", now->lines.curve != 0);
  clb_define(&kernel, "CHAINS", now->chains);
  clb_define(&kernel, "STAND_IN", now->chains && call->queue->device->type == CLB_CPU);
  // Left alone, NVIDIA's assembler saves registers, and a corner then waits for each of its reads.
  // A larger work-group could not have so many.
  if (now->block <= 256) clb_define(&kernel, "MAX_REGISTERS", 255);
  clb_pass_lines(&kernel, &now->lines);
  clb_pass_column(&kernel, &trsv->b);
  clb_pass_view(&kernel, &trsv->x);
  clb_pass_buffer(&kernel, now->rest);
  clb_pass_int(&kernel, now->ring - 1);
  clb_pass_int(&kernel, !trsv->structure.lower);
  clb_pass_int_pair(&kernel, (int)now->first, (int)now->end);
  clb_pass_int(&kernel, now->begun);
  clb_pass_int(&kernel, now->reached);
  clb_pass_int(&kernel, lanes);
  clb_pass_int(&kernel, clb_lines_run_diagonally(&now->lines));
  clb_pass_buffer(&kernel, now->counters);
  const int64_t groups = lanes ? clb_ceil_div(now->reached - now->end, now->block / lanes) : 1;
  return clb_launch(call, &kernel, groups, now->block);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  const int64_t n = trsv->a.rows;
  progress now = {.trsv = trsv,
                  .lines = clb_lines_of(&trsv->a, &trsv->structure),
                  .block = values[TRSV_BLOCK_SIZE],
                  .chains = clb_can_merge(call->queue->device, 1)};
  const int64_t reach = clb_lines_width(&now.lines) - 1;
  const int lanes = clb_team_size(&now.lines, clb_min(now.block, reach), now.block);
  now.ring = clb_ceil_power_of_two(clb_min(n, now.block + reach));
  if (n > now.block)
    CLB_TRY(clb_take_temporary(call, now.ring * clb_widened_size(trsv->a.dtype), &now.rest));
  if (now.chains) CLB_TRY(clb_take_counters(call, &now.counters));
  for (; now.first < n; now.first = now.end) {
    now.end = clb_min(n, now.first + now.block);
    now.reached = clb_min(n, now.end + reach);
    const bool is_solved = now.chains && now.begun > now.first;
    if (!is_solved) CLB_TRY(launch(call, &now, 0));
    if (now.reached > now.end) CLB_TRY(launch(call, &now, lanes));
    now.begun = now.reached;
  }
  return CLB_OK;
}

const clb_family clb_xtrsv = {
    .name = "Xtrsv",
    .alias = "TrsvRoutine",
    .operation = &clb_trsv_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
