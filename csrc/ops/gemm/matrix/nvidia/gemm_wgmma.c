// GemmWgmma and GemmWgmmaSplit: Hopper's warpgroup matrix units, fed by bulk tensor copies.

#include <math.h>

#include "ops/gemm/matrix/nvidia/gemm_mma.h"

enum { TILE_M, TILE_N, STAGES, STORE_BOXES, SLICES };

// In bytes, as in gemm_wgmma.cl. The driver reports less local memory than a kernel may declare.
enum { LINE = 128, BOX = 16 * LINE, MAP = 128, MAPS = 3, ROOM = 225 << 10 };
enum { LONG_SUM = 512 };

static const clb_parameter parameters[] = {
    [TILE_M] = {"TILE_M", 64, 128, CLB_VALUES(64, 128)},
    [TILE_N] = {"TILE_N", 64, 256, CLB_VALUES(64, 128, 192, 256)},
    [STAGES] = {"STAGES", 2, 12, CLB_VALUES(2, 3, 4, 5, 6, 8, 12)},
    [STORE_BOXES] = {"STORE_BOXES", 1, 4, CLB_VALUES(1, 2, 4)},
    [SLICES] = {"SLICES", 0, CLB_MOST_SLICES, CLB_VALUES(0, 1)},
};

static int stage_bytes(const clb_gemm_problem *gemm, const int *v) {
  return clb_planes(gemm) * (v[TILE_M] + v[TILE_N]) * LINE;
}

static int most_stages(const clb_gemm_problem *gemm, const int *v) {
  return (ROOM - v[TILE_M] / 16 * v[STORE_BOXES] * BOX) / stage_bytes(gemm, v);
}

static clb_schedule schedule_of(const clb_gemm_problem *gemm, const int *v) {
  // Each product reads all of its a and b from local memory, which a narrow one waits for. And a
  // lone warpgroup leaves the units idle between its steps.
  const double lone = v[TILE_M] > 64 ? 1 : clb_is_split(gemm) ? 1.13 : 1.23;
  return (clb_schedule){.tile_m = v[TILE_M],
                        .tile_n = v[TILE_N],
                        .tile_k = LINE / clb_packed_size(gemm),
                        .slices = v[SLICES],
                        .rates = &clb_nvidia_rates,
                        .efficiency = 1 / ((1 + 9.0 / v[TILE_N]) * lone),
                        .cache_rate = 1.05e5,
                        .start_time = 3.5,
                        .task_time = 1,
                        .unaligned_task_time = 0.012 * v[TILE_N]};
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  (void)device;
  if (v[TILE_M] % 64) return "TILE_M must be a multiple of 64";
  if (v[TILE_N] % 64) return "TILE_N must be a multiple of 64";
  if (clb_is_split(gemm) && v[TILE_N] > 128) return "TILE_N must be at most 128";
  if (v[STAGES] <= most_stages(gemm, v)) return NULL;
  return "STAGES of the tiles, with STORE_BOXES, exceed 225 KiB of local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return 3 * v[STAGES] < 2 * most_stages(gemm, v) || v[TILE_M] >= gemm->c.rows + 64 ||
         v[TILE_N] >= clb_parts(gemm) * gemm->c.cols + 64;
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_schedule schedule = schedule_of(gemm, v);
  return clb_estimate(device, gemm, &schedule);
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  clb_parameters best = {0};
  double least_time = INFINITY;
  for (int tile_m = 128; tile_m >= 64; tile_m -= 64) {
    for (int tile_n = 256; tile_n >= 64; tile_n -= 64) {
      clb_parameters each = {{tile_m, tile_n, [STORE_BOXES] = 2}};
      int *v = each.values;
      v[STAGES] = (int)clb_clamp(most_stages(gemm, v), 2, 8);
      const double time = violation(device, problem, v) ? INFINITY : time_of(device, problem, v);
      if (time < least_time) best = each, least_time = time;
    }
  }
  // Settled here, the count is remembered with the choice, and shows in an explanation.
  const clb_schedule schedule = schedule_of(gemm, best.values);
  best.values[SLICES] = clb_best_slicing(device, gemm, &schedule).slices;
  return best;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->nvidia_sm != 90 || clb_is_double(gemm) || !clb_matrix_units_allowed(gemm)) {
    return CLB_DECLINES;
  }
  const double time = time_of(device, problem, defaults(device, problem).values);
  const double rival =
      fmin(clb_estimate_plain(device, &clb_nvidia_rates, gemm), clb_estimate_mma(device, gemm));
  return time < rival ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_fit fit_whole(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return clb_is_split(gemm) ? CLB_DECLINES : fit(device, problem);
}

static clb_fit fit_split(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return clb_is_split(gemm) ? fit(device, problem) : CLB_DECLINES;
}

static bool accepts(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return gemm->triangle == CLB_OUTPUT_TRIANGLE || clb_dtype_is_16_bit(gemm->a.dtype);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int64_t units = call->queue->device->compute_units;
  const clb_schedule schedule = schedule_of(gemm, v);
  clb_matrix_launch launch;
  CLB_TRY(clb_matrix_begin(call, gemm, &schedule, "gemm/matrix/nvidia/gemm_wgmma.cl",
                           (1 + MAPS * units) * MAP, &launch));
  clb_define(&launch.kernel, "STAGES", v[STAGES]);
  clb_define(&launch.kernel, "STORE_BOXES", v[STORE_BOXES]);
  // Each quarter of a step that the units add truncates once more. A long sum can afford four, and
  // is better off with fewer roundings outside the units.
  if (clb_is_split(gemm)) {
    clb_define(&launch.kernel, "SUMMED_QUARTERS", gemm->a.cols < LONG_SUM ? 1 : 4);
  }
  return clb_matrix_end(call, gemm, &launch, clb_min(launch.tasks, units), 2 * v[TILE_M] + 128);
}

#define WGMMA_FAMILY(family_name, family_fit)                                          \
  {                                                                                    \
    .name = (family_name), .operation = &clb_gemm_operation, .parameters = parameters, \
    .parameter_count = CLB_COUNT(parameters),                                          \
    .tuning_shape = {.m = 4096, .n = 4096, .k = 4096, .batch = 1}, .is_vendor = true,  \
    .self_test = clb_matrix_self_test, .follows_shape = true, .fit = (family_fit),     \
    .defaults = defaults, .violation = violation, .estimate = time_of,                 \
    .is_pointless = is_pointless, .accepts = accepts, .run = run,                      \
  }

const clb_family clb_gemm_wgmma = WGMMA_FAMILY("GemmWgmma", fit_whole);
const clb_family clb_gemm_wgmma_split = WGMMA_FAMILY("GemmWgmmaSplit", fit_split);
