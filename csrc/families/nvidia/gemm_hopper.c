// Hopper's matrix units, fed by bulk tensor copies: GemmWgmma for 16 bits and tf32, GemmWgmmaSplit
// for split float32, and GemmDmma for float64.

#include <math.h>

#include "families/nvidia/units.h"
#include "families/registry.h"

enum { TILE_M, TILE_N, STAGES, STORE_BOXES, SLICES };

// In bytes, as in gemm_hopper.cl. The driver reports less local memory than a kernel may declare.
enum { LINE = 128, BOX = 16 * LINE, MAP = 128, MAPS = 3, ROOM = 225 << 10 };

static const clb_parameter parameters[] = {
    [TILE_M] = {"TILE_M", 64, 128, CLB_VALUES(64, 128)},
    [TILE_N] = {"TILE_N", 64, 256, CLB_VALUES(64, 128, 192, 256)},
    [STAGES] = {"STAGES", 2, 12, CLB_VALUES(2, 3, 4, 5, 6, 8, 12)},
    [STORE_BOXES] = {"STORE_BOXES", 1, 4, CLB_VALUES(1, 2, 4)},
    [SLICES] = {"SLICES", 0, 1024, CLB_VALUES(0, 1)},
};

static int stage_bytes(const clb_problem *problem, const int *v) {
  const int b_lines = v[TILE_N] / (clb_is_double(problem) ? clb_parts(problem) : 1);
  return clb_planes(problem) * (v[TILE_M] + b_lines) * LINE;
}

static int most_stages(const clb_problem *problem, const int *v) {
  return (ROOM - v[TILE_M] / 16 * v[STORE_BOXES] * BOX) / stage_bytes(problem, v);
}

static clb_division division_of(const clb_problem *problem, const int *v) {
  // Each product reads all of its a and b from local memory, so a narrow one waits for that.
  const double efficiency = (v[TILE_N] == 64    ? 0.7
                             : v[TILE_N] == 128 ? 0.93
                                                : 1) *
                            (v[TILE_M] == 64 && clb_is_split(problem) ? 0.85 : 1);
  return (clb_division){.tile_m = v[TILE_M],
                        .tile_n = v[TILE_N],
                        .tile_k = LINE / clb_stored_size(problem),
                        .copies_in_bulk = true,
                        .slices = v[SLICES],
                        .efficiency = efficiency,
                        .start_time = 6,
                        .task_time = 0.3 + v[TILE_M] * v[TILE_N] / 32768.0};
}

static const char *objection(const clb_device *device, const clb_problem *problem, const int *v) {
  (void)device;
  if (v[TILE_M] % 64) return "TILE_M must be a multiple of 64";
  if (v[TILE_N] % 64) return "TILE_N must be a multiple of 64";
  // A split holds its sums twice, and a float64 takes two registers.
  if (v[TILE_N] > 128 && (clb_is_split(problem) || clb_is_double(problem))) {
    return "TILE_N must be at most 128";
  }
  if (v[STAGES] <= most_stages(problem, v)) return NULL;
  return "STAGES of the tiles, with STORE_BOXES, exceed 225 KiB of local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  return 3 * v[STAGES] < 2 * most_stages(problem, v) || v[TILE_M] >= problem->c.rows + 64 ||
         v[TILE_N] >= clb_parts(problem) * problem->c.cols + 64;
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_division division = division_of(problem, v);
  return clb_units_time(device, problem, &division);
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
  return best;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  if (device->nvidia_sm != 90 || !clb_units_allowed(problem)) {
    return CLB_DECLINES;
  }
  const double time = time_of(device, problem, defaults(device, problem).values);
  const double rival = fmin(clb_plain_time(device, problem), clb_gemm_mma_time(device, problem));
  return time < rival ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_fit fit_whole(const clb_device *device, const clb_problem *problem) {
  return clb_is_split(problem) || clb_is_double(problem) ? CLB_DECLINES : fit(device, problem);
}

static clb_fit fit_double(const clb_device *device, const clb_problem *problem) {
  return clb_is_double(problem) ? fit(device, problem) : CLB_DECLINES;
}

static clb_fit fit_split(const clb_device *device, const clb_problem *problem) {
  return clb_is_split(problem) ? fit(device, problem) : CLB_DECLINES;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const int64_t units = call->stream.queue->device->compute_units;
  const clb_division division = division_of(problem, v);
  clb_units_launch launch;
  CLB_TRY(clb_units_begin(call, problem, &division, "nvidia/gemm_hopper.cl",
                          (1 + MAPS * units) * MAP, &launch));
  clb_define(&launch.kernel, "STAGES", v[STAGES]);
  clb_define(&launch.kernel, "STORE_BOXES", v[STORE_BOXES]);
  return clb_units_end(call, problem, &launch, clb_min(launch.tasks, units), 2 * v[TILE_M] + 128);
}

#define HOPPER_FAMILY(family_name, family_fit)                                           \
  {                                                                                      \
    .name = (family_name), .operation = CLB_GEMM, .parameters = parameters,              \
    .parameter_count = CLB_COUNT(parameters), .tuning_shape = {4096, 4096, 4096, 1},     \
    .is_vendor = true, .follows_shape = true, .fit = (family_fit), .defaults = defaults, \
    .objection = objection, .is_pointless = is_pointless, .run = run,                    \
  }

const clb_family clb_gemm_wgmma = HOPPER_FAMILY("GemmWgmma", fit_whole);
const clb_family clb_gemm_wgmma_split = HOPPER_FAMILY("GemmWgmmaSplit", fit_split);
const clb_family clb_gemm_dmma = HOPPER_FAMILY("GemmDmma", fit_double);
