// GemmWgmma and GemmWgmmaSplit: Hopper's warpgroup matrix units, fed by bulk tensor copies.

#include <math.h>

#include "families/nvidia/units.h"
#include "families/registry.h"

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

static int stage_bytes(const clb_problem *problem, const int *v) {
  return clb_planes(problem) * (v[TILE_M] + v[TILE_N]) * LINE;
}

static int most_stages(const clb_problem *problem, const int *v) {
  return (ROOM - v[TILE_M] / 16 * v[STORE_BOXES] * BOX) / stage_bytes(problem, v);
}

static clb_division division_of(const clb_problem *problem, const int *v) {
  // Each product reads all of its a and b from local memory, which a narrow one waits for. And a
  // lone warpgroup leaves the units idle between its steps.
  const double lone = v[TILE_M] > 64 ? 1 : clb_is_split(problem) ? 1.13 : 1.23;
  return (clb_division){.tile_m = v[TILE_M],
                        .tile_n = v[TILE_N],
                        .tile_k = LINE / clb_stored_size(problem),
                        .slices = v[SLICES],
                        .efficiency = 1 / ((1 + 9.0 / v[TILE_N]) * lone),
                        .cache_rate = 1.05e5,
                        .start_time = 3.5,
                        .task_time = 1,
                        .unaligned_task_time = 0.012 * v[TILE_N]};
}

static const char *objection(const clb_device *device, const clb_problem *problem, const int *v) {
  (void)device;
  if (v[TILE_M] % 64) return "TILE_M must be a multiple of 64";
  if (v[TILE_N] % 64) return "TILE_N must be a multiple of 64";
  if (clb_is_split(problem) && v[TILE_N] > 128) return "TILE_N must be at most 128";
  if (v[STAGES] <= most_stages(problem, v)) return NULL;
  return "STAGES of the tiles, with STORE_BOXES, exceed 225 KiB of local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  return 3 * v[STAGES] < 2 * most_stages(problem, v) || v[TILE_M] >= problem->c.rows + 64 ||
         v[TILE_N] >= clb_parts(problem) * problem->c.cols + 64;
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_division division = division_of(problem, v);
  return clb_estimate(device, problem, &division);
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  clb_parameters best = {0};
  double least_time = INFINITY;
  for (int tile_m = 128; tile_m >= 64; tile_m -= 64) {
    for (int tile_n = 256; tile_n >= 64; tile_n -= 64) {
      clb_parameters each = {{tile_m, tile_n, [STORE_BOXES] = 2}};
      int *v = each.values;
      v[STAGES] = (int)clb_clamp(most_stages(problem, v), 2, 8);
      const double time = objection(device, problem, v) ? INFINITY : time_of(device, problem, v);
      if (time < least_time) best = each, least_time = time;
    }
  }
  // Settled here, the count is remembered with the choice, and shows in an explanation.
  const clb_division division = division_of(problem, best.values);
  best.values[SLICES] = clb_best_slicing(device, problem, &division).slices;
  return best;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  if (device->nvidia_sm != 90 || clb_is_double(problem) || !clb_units_allowed(problem)) {
    return CLB_DECLINES;
  }
  const double time = time_of(device, problem, defaults(device, problem).values);
  const double rival = fmin(clb_estimate_plain(device, problem), clb_estimate_mma(device, problem));
  return time < rival ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_fit fit_whole(const clb_device *device, const clb_problem *problem) {
  return clb_is_split(problem) ? CLB_DECLINES : fit(device, problem);
}

static clb_fit fit_split(const clb_device *device, const clb_problem *problem) {
  return clb_is_split(problem) ? fit(device, problem) : CLB_DECLINES;
}

static bool accepts(const clb_problem *problem) {
  return problem->structure.form == CLB_SYMMETRIC || clb_dtype_is_16_bit(problem->a.dtype);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const int64_t units = call->stream.queue->device->compute_units;
  const clb_division division = division_of(problem, v);
  clb_units_launch launch;
  CLB_TRY(clb_units_begin(call, problem, &division, "nvidia/gemm_wgmma.cl",
                          (1 + MAPS * units) * MAP, &launch));
  clb_define(&launch.kernel, "STAGES", v[STAGES]);
  clb_define(&launch.kernel, "STORE_BOXES", v[STORE_BOXES]);
  // Each quarter of a step that the units add truncates once more. A long sum can afford four, and
  // is better off with fewer roundings outside the units.
  if (clb_is_split(problem)) {
    clb_define(&launch.kernel, "SUMMED_QUARTERS", problem->a.cols < LONG_SUM ? 1 : 4);
  }
  return clb_units_end(call, problem, &launch, clb_min(launch.tasks, units), 2 * v[TILE_M] + 128);
}

#define WGMMA_FAMILY(family_name, family_fit)                                                 \
  {                                                                                           \
    .name = (family_name), .operation = CLB_GEMM, .parameters = parameters,                   \
    .parameter_count = CLB_COUNT(parameters),                                                 \
    .tuning_shape = {.m = 4096, .n = 4096, .k = 4096, .batch = 1}, .is_vendor = true,         \
    .follows_shape = true, .fit = (family_fit), .defaults = defaults, .objection = objection, \
    .estimate = time_of, .is_pointless = is_pointless, .accepts = accepts, .run = run,        \
  }

const clb_family clb_gemm_wgmma = WGMMA_FAMILY("GemmWgmma", fit_whole);
const clb_family clb_gemm_wgmma_split = WGMMA_FAMILY("GemmWgmmaSplit", fit_split);
