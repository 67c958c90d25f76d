// XgemmDirect: a product in one launch, on the operands as they are.

#include "ops/gemm/portable/xgemm_direct.h"

#include "ops/gemm/gemm.h"

const clb_parameter clb_direct_parameters[CLB_DIRECT_COUNT] = {
    [KWID] = {"KWID", 1, 32, CLB_VALUES(2, 8, 16)},
    [MDIMAD] = {"MDIMAD", 1, 128, CLB_VALUES(8, 16, 32)},
    [MDIMCD] = {"MDIMCD", 1, 128, CLB_VALUES(8, 16, 32)},
    [NDIMBD] = {"NDIMBD", 1, 128, CLB_VALUES(8, 16, 32)},
    [NDIMCD] = {"NDIMCD", 1, 128, CLB_VALUES(8, 16, 32)},
    [PADA] = {"PADA", 0, 1, CLB_VALUES(0, 1)},
    [PADB] = {"PADB", 0, 1, CLB_VALUES(0, 1)},
    [VWMD] = {"VWMD", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [VWND] = {"VWND", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [WGD] = {"WGD", 1, 128, CLB_VALUES(8, 16, 32, 64)},
};

// Padding comes in whole loads, of at most four elements, so that rows stay aligned.
static clb_tile_side side_of(int tile, int items, int width, int loaders, int pad) {
  return (clb_tile_side){tile, items,   width, true,
                         true, loaders, width, pad * (int)clb_min(width, 4)};
}

clb_tiling clb_direct_tiling(const int *v) {
  return (clb_tiling){.m = side_of(v[WGD], v[MDIMCD], v[VWMD], v[MDIMAD], v[PADA]),
                      .n = side_of(v[WGD], v[NDIMCD], v[VWND], v[NDIMBD], v[PADB]),
                      .depth = v[WGD],
                      .unroll = v[KWID],
                      .has_edges = true};
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return CLB_POOR_FIT;  // GemmRoutine speaks for it
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int group_size = v[MDIMCD] * v[NDIMCD];
  if (!clb_divides(v[KWID], v[WGD])) return "KWID must divide WGD";
  if (!clb_is_power_of_two(v[VWMD])) return "VWMD must be a power of two";
  if (!clb_is_power_of_two(v[VWND])) return "VWND must be a power of two";
  if (v[WGD] % (v[MDIMCD] * v[VWMD])) return "MDIMCD x VWMD must divide WGD";
  if (v[WGD] % (v[NDIMCD] * v[VWND])) return "NDIMCD x VWND must divide WGD";
  if (v[WGD] % (v[MDIMAD] * v[VWMD])) return "MDIMAD x VWMD must divide WGD";
  if (v[WGD] % (v[NDIMBD] * v[VWND])) return "NDIMBD x VWND must divide WGD";
  if (!clb_loads_evenly(group_size, v[MDIMAD], v[WGD])) {
    return "MDIMCD x NDIMCD / MDIMAD must divide WGD";
  }
  if (!clb_loads_evenly(group_size, v[NDIMBD], v[WGD])) {
    return "MDIMCD x NDIMCD / NDIMBD must divide WGD";
  }
  if (v[WGD] * v[WGD] > 256 * group_size) {
    return "WGD / MDIMCD x WGD / NDIMCD exceeds 256 results for a work-item";
  }
  if (group_size > device->max_group_size) {
    return "MDIMCD x NDIMCD exceeds the device's work-group size";
  }
  const clb_tiling tiling = clb_direct_tiling(v);
  if (clb_tiling_bytes(&tiling, gemm) <= device->local_bytes) return NULL;
  return "two tiles of WGD x WGD exceed the device's local memory";
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  for (int items = 16;; items /= 2) {
    const clb_parameters chosen = {{[KWID] = (int)clb_min(8, 2L * items),
                                    [MDIMAD] = items,
                                    [MDIMCD] = items,
                                    [NDIMBD] = items,
                                    [NDIMCD] = items,
                                    [PADA] = 1,
                                    [PADB] = 1,
                                    [VWMD] = 2,
                                    [VWND] = 2,
                                    [WGD] = 2 * items}};
    if (items == 1 || !violation(device, problem, chosen.values)) return chosen;
  }
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_tiling tiling = clb_direct_tiling(values);
  return clb_tiling_run(call, gemm, &tiling, gemm->a.cols);
}

const clb_family clb_xgemm_direct = {
    .name = "XgemmDirect",
    .operation = &clb_gemm_operation,
    .parameters = clb_direct_parameters,
    .parameter_count = CLB_DIRECT_COUNT,
    .tuning_shape = {.m = 256, .n = 256, .k = 256, .batch = 1},
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
