// Xgemm: large products, on operands that are packed into whole tiles first where they need it.

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "ops/gemm/gemm.h"
#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum { GEMMK, KREG, KWG, KWI, MDIMA, MDIMC, MWG, NDIMB, NDIMC, NWG, SA, SB, STRM, STRN, VWM, VWN };
enum { MOST_SUMS = 4096 };  // for a work-item; compilers have hung on more

static const clb_parameter parameters[] = {
    [GEMMK] = {"GEMMK", 0, 1, CLB_VALUES(0, 1), .optional = true},
    [KREG] = {"KREG", 1, 32, CLB_VALUES(1, 2, 4, 8, 16), .optional = true},
    [KWG] = {"KWG", 1, 128, CLB_VALUES(1, 8, 16, 32)},
    [KWI] = {"KWI", 1, 32, CLB_VALUES(1, 2, 4, 8, 16)},
    [MDIMA] = {"MDIMA", 1, 256, CLB_VALUES(2, 4, 8, 16, 32)},
    [MDIMC] = {"MDIMC", 1, 256, CLB_VALUES(2, 4, 8, 16, 32)},
    [MWG] = {"MWG", 1, 256, CLB_VALUES(8, 16, 32, 64, 128, 256)},
    [NDIMB] = {"NDIMB", 1, 256, CLB_VALUES(2, 4, 8, 16, 32)},
    [NDIMC] = {"NDIMC", 1, 256, CLB_VALUES(2, 4, 8, 16, 32)},
    [NWG] = {"NWG", 1, 256, CLB_VALUES(8, 16, 32, 64, 128, 256)},
    [SA] = {"SA", 0, 1, CLB_VALUES(0, 1)},
    [SB] = {"SB", 0, 1, CLB_VALUES(0, 1)},
    [STRM] = {"STRM", 0, 1, CLB_VALUES(0, 1)},
    [STRN] = {"STRN", 0, 1, CLB_VALUES(0, 1)},
    [VWM] = {"VWM", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [VWN] = {"VWN", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_tiling tiling_of(const int *v) {
  return (clb_tiling){.m = {v[MWG], v[MDIMC], v[VWM], v[STRM], v[SA], v[MDIMA], v[VWM], 0},
                      .n = {v[NWG], v[NDIMC], v[VWN], v[STRN], v[SB], v[NDIMB], v[VWN], 0},
                      .depth = v[KWG],
                      .unroll = v[KWI]};
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return CLB_POOR_FIT;  // GemmRoutine speaks for it
}

static const char *register_violation(const clb_gemm_problem *gemm, const int *v) {
  if (gemm->a.cols > clb_longest_sum(gemm)) return "GEMMK=1 cannot slice so long a sum";
  if (!clb_divides(v[VWN], v[KREG])) return "with GEMMK=1, VWN must divide KREG";
  if (v[MDIMA] != v[MDIMC]) return "with GEMMK=1, MDIMA must equal MDIMC";
  if (v[NDIMB] != v[NDIMC]) return "with GEMMK=1, NDIMB must equal NDIMC";
  if (v[KWG] != 1) return "with GEMMK=1, KWG and KWI must be 1";
  if (v[SA] || v[SB]) return "with GEMMK=1, SA and SB must be 0";
  return NULL;
}

static const char *local_violation(const clb_device *device, const clb_gemm_problem *gemm,
                                   const int *v) {
  const int group_size = v[MDIMC] * v[NDIMC];
  if (v[KREG] != 1) return "with GEMMK=0, KREG must be 1";
  if (!clb_loads_evenly(group_size, v[MDIMA], v[KWG]))
    return "MDIMC x NDIMC / MDIMA must divide KWG";
  if (!clb_loads_evenly(group_size, v[NDIMB], v[KWG]))
    return "MDIMC x NDIMC / NDIMB must divide KWG";
  const clb_tiling tiling = tiling_of(v);
  if (clb_tiling_bytes(&tiling, gemm) <= device->local_bytes) return NULL;
  return "KWG x (SA x MWG + SB x NWG) elements exceed the device's local memory";
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (!clb_divides(v[KWI], v[KWG])) return "KWI must divide KWG";
  if (!clb_is_power_of_two(v[VWM])) return "VWM must be a power of two";
  if (!clb_is_power_of_two(v[VWN])) return "VWN must be a power of two";
  if (v[MWG] % (v[MDIMC] * v[VWM])) return "MDIMC x VWM must divide MWG";
  if (v[NWG] % (v[NDIMC] * v[VWN])) return "NDIMC x VWN must divide NWG";
  if (v[MWG] % (v[MDIMA] * v[VWM])) return "MDIMA x VWM must divide MWG";
  if (v[NWG] % (v[NDIMB] * v[VWN])) return "NDIMB x VWN must divide NWG";
  if (v[MDIMC] * v[NDIMC] > device->max_group_size) {
    return "MDIMC x NDIMC exceeds the device's work-group size";
  }
  if (v[MWG] / v[MDIMC] * (v[NWG] / v[NDIMC]) > MOST_SUMS) {
    return "MWG / MDIMC x NWG / NDIMC exceeds 4096 results for a work-item";
  }
  return v[GEMMK] ? register_violation(gemm, v) : local_violation(device, gemm, v);
}

// The largest square that the device can hold, with up to 256 bytes of sums for a work-item.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int64_t size = clb_accumulator_size(gemm);
  const int width = (int)(16 / size);
  const int own = size == 4 && device->type == CLB_GPU ? 8 : 4;
  for (int items = 16;; items /= 2) {
    const int tile = items * own;
    const clb_parameters chosen = {{[KREG] = 1,
                                    [KWG] = items,
                                    [KWI] = items,
                                    [MDIMA] = items,
                                    [MDIMC] = items,
                                    [MWG] = tile,
                                    [NDIMB] = items,
                                    [NDIMC] = items,
                                    [NWG] = tile,
                                    [SA] = 1,
                                    [SB] = 1,
                                    [STRM] = 1,
                                    [STRN] = 1,
                                    [VWM] = width,
                                    [VWN] = width}};
    if (items == 1 || !violation(device, problem, chosen.values)) return chosen;
  }
}

// An unstaged operand has no loaders, so one count of them stands for all.
static bool has_idle_loaders(int staged, int loaders, int items, int other_items, int depth) {
  const int first_valid = (int)clb_max(items, items * other_items / depth);
  return !staged && loaders != first_valid;
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int64_t sum_bytes = clb_accumulator_size(gemm) * (v[MWG] / v[MDIMC]) * (v[NWG] / v[NDIMC]);
  if (clb_max(v[MWG], v[NWG]) > 128 && (v[GEMMK] || !v[SA] || !v[SB] || sum_bytes > 512)) {
    return true;
  }
  // With one vector each, there is nothing to spread.
  if (v[STRM] && v[MWG] == v[MDIMC] * v[VWM]) return true;
  if (v[STRN] && v[NWG] == v[NDIMC] * v[VWN]) return true;
  if (v[GEMMK]) return false;
  return v[KWG] == 1 || clb_min(v[MWG], v[NWG]) < 16 || clb_min(v[MDIMC], v[NDIMC]) < 8 ||
         clb_min(v[MDIMA], v[NDIMB]) < 8 ||
         has_idle_loaders(v[SA], v[MDIMA], v[MDIMC], v[NDIMC], v[KWG]) ||
         has_idle_loaders(v[SB], v[NDIMB], v[NDIMC], v[MDIMC], v[KWG]);
}

// Makes a view row-major, aligned to `width`, unconjugated and padded with zeros to whole tiles.
static clb_status pack(clb_call *call, clb_view *view, int tile_rows, int tile_cols, int width) {
  if (view->rows % tile_rows == 0 && view->cols % tile_cols == 0 && !view->conjugate &&
      clb_view_rows_are_aligned(view, width)) {
    return CLB_OK;
  }
  const int64_t batch = view->batch;
  const clb_view from = clb_view_distinct(*view);
  clb_view packed = clb_view_dense(from.dtype, from.batch, clb_round_up(from.rows, tile_rows),
                                   clb_round_up(from.cols, tile_cols));
  CLB_TRY(clb_take_temporary_view(call, &packed));
  *view = clb_view_repeat(packed, batch);
  const clb_copy_problem copy = clb_copy_problem_of((clb_scalar){1, 0}, from, packed);
  return clb_dispatch_step(call, &copy.base);
}

static clb_status pack_transposed(clb_call *call, clb_view *view, int tile_m, int tile_n,
                                  int width) {
  clb_view turned = clb_view_transpose(*view);
  CLB_TRY(pack(call, &turned, tile_n, tile_m, width));
  *view = clb_view_transpose(turned);
  return CLB_OK;
}

static clb_status run_in_registers(clb_call *call, clb_gemm_problem *packed, const int *v) {
  CLB_TRY(pack_transposed(call, &packed->a, v[MWG], v[KREG], v[VWM]));
  CLB_TRY(pack_transposed(call, &packed->b, v[KREG], v[NWG], v[VWN]));
  const clb_tiling tiling = tiling_of(v);
  clb_kernel kernel;
  clb_tiling_start(&kernel, "gemm/portable/xgemm.cl", packed, &tiling);
  clb_define(&kernel, "KREG", v[KREG]);
  clb_pass_int(&kernel, clb_view_rows_are_aligned(&packed->c, v[VWN]));
  const int64_t tiles = clb_tile_count(&packed->c, v[MWG], v[NWG]);
  return clb_launch(call, &kernel, tiles, v[MDIMC] * v[NDIMC]);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  clb_gemm_problem packed = *gemm;
  if (v[GEMMK]) return run_in_registers(call, &packed, v);
  CLB_TRY(pack_transposed(call, &packed.a, v[MWG], v[KWG], v[VWM]));
  CLB_TRY(pack(call, &packed.b, v[KWG], v[NWG], v[VWN]));
  const clb_tiling tiling = tiling_of(v);
  return clb_tiling_run(call, &packed, &tiling, packed.a.cols);
}

const clb_family clb_xgemm = {
    .name = "Xgemm",
    .operation = &clb_gemm_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tightening_count = CLB_COUNT(parameters) - SA,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1024, .batch = 1},
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .is_pointless = is_pointless,
    .run = run,
};
