// GemmCooperative and GemmCooperativeSplit: any vendor's matrix instruction, fed by plain OpenCL.

#include <math.h>

#include "ops/gemm/matrix/cooperative/instructions.h"
#include "ops/gemm/matrix/cooperative/rates.h"
#include "ops/gemm/matrix/emulated/emulated.h"
#include "ops/gemm/matrix/emulated/halves.h"
#include "ops/gemm/matrix/race.h"

enum { TILE_M, TILE_N, TILE_K, WARPS_M, WARPS_N, STAGES, SLICES, SCALED };

// What the packing and the guard need. Every GPU with matrix units has as much.
enum { LEAST_GROUP_SIZE = 256, LEAST_LOCAL_BYTES = 32 << 10 };
// A lane's 32-bit registers, and the largest work-group whose lanes can have so many.
enum { REGISTERS = 256, MOST_ITEMS = 512 };
enum { LONGEST_SIDE = 256, LEAST_LINE = 32 };              // of a tile, in elements and in bytes
enum { CHUNK = 16, QUAD = 4, PADDING = 4, PLAIN_K = 16 };  // as in the kernel

// The model has not been measured on most of these devices, so it must promise a clear gain. And a
// product of fewer microseconds is not worth the wait for a race.
static const double promised_gain = 1.3;
static const double least_time = 100;
enum { LEAST_K = 64 };  // with fewer terms, writing c takes the time

static const clb_parameter parameters[] = {
    [TILE_M] = {"TILE_M", 16, 256, CLB_VALUES(16, 32, 64, 128, 256)},
    [TILE_N] = {"TILE_N", 16, 256, CLB_VALUES(16, 32, 64, 128, 256)},
    [TILE_K] = {"TILE_K", 8, 128, CLB_VALUES(8, 16, 32, 64, 128)},
    [WARPS_M] = {"WARPS_M", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [WARPS_N] = {"WARPS_N", 1, 16, CLB_VALUES(1, 2, 4, 8)},
    [STAGES] = {"STAGES", 1, 2, CLB_VALUES(1, 2)},
    [SLICES] = {"SLICES", 0, CLB_MOST_SLICES, CLB_VALUES(0, 1)},
    [SCALED] = CLB_SCALED_PARAMETER,
};

static const clb_mainloop loop;

// NULL if there is none, or if it would break a promise of the product's math.
static const clb_instruction *instruction_for(const clb_device *device,
                                              const clb_gemm_problem *gemm) {
  const clb_units units = clb_units_of(device);
  const clb_dtype dtype = gemm->method == CLB_BFLOAT16_SPLIT  ? CLB_BFLOAT16
                          : gemm->method == CLB_FLOAT16_SPLIT ? CLB_FLOAT16
                                                              : clb_dtype_real(gemm->a.dtype);
  if (units == CLB_NO_UNITS || (clb_is_split(gemm) && !clb_can_split_on(units))) return NULL;
  if (dtype == CLB_FLOAT16 && clb_flushes_subnormals(units) && gemm->base.math != CLB_MATH_FAST)
    return NULL;
  return clb_find_instruction(units, dtype);
}

static int group_size(const clb_instruction *instruction, const int *v) {
  return instruction->layout->lanes * v[WARPS_M] * v[WARPS_N];
}

// Of one plane.
static int64_t line_bytes(const clb_gemm_problem *gemm, const int *v) {
  return (int64_t)v[TILE_K] * clb_packed_size(gemm, &gemm->a);
}

static int64_t stage_bytes(const clb_gemm_problem *gemm, const int *v) {
  return clb_planes(gemm) * line_bytes(gemm, v) * (v[TILE_M] + v[TILE_N]);
}

// The stages, the box of results and a split's plain tiles take turns in the same memory.
static int64_t local_bytes(const clb_instruction *instruction, const clb_gemm_problem *gemm,
                           const int *v) {
  const int64_t pitch = clb_is_double(gemm) ? 8L * v[TILE_N] : 4L * (v[TILE_N] + PADDING);
  const int64_t box = pitch * v[WARPS_M] * instruction->m;
  const int64_t plain = clb_accumulator_size(gemm) * PLAIN_K *
                        (v[TILE_M] + v[TILE_N] / clb_parts(gemm) + 2 * PADDING);
  return clb_max(v[STAGES] * stage_bytes(gemm, v), clb_max(box, clb_is_split(gemm) ? plain : 0));
}

// A lane's sums, its part of the next stage with an address for each chunk, and its fragments: all
// of b's, and one of a's at a time, for a run of instructions. Where the products lag, NVIDIA's
// compiler fits the fragments that wait into the registers that this leaves.
static int64_t register_count(const clb_instruction *instruction, const clb_gemm_problem *gemm,
                              const int *v, int64_t read_bytes) {
  const int64_t items = group_size(instruction, v);
  const int64_t sums = (clb_is_double(gemm) ? 2L : 1L) * v[TILE_M] * v[TILE_N] / items;
  const int64_t fetched = clb_ceil_div(stage_bytes(gemm, v), 4 * items);
  const int64_t addresses = fetched / (clb_is_double(gemm) ? 1 : 4 * clb_planes(gemm));
  const int share = clb_share_bytes(instruction);
  const int across = v[TILE_N] / v[WARPS_N] / instruction->n;
  const int64_t fragments = clb_planes(gemm) * read_bytes / share *
                            (clb_lane_words_of_a(instruction) + across * share / 4);
  return sums + fetched + addresses + fragments;
}

// The most with which the vendors' compilers spill nothing. Counters and the epilogue take the
// other registers, and a split's plain tasks take more.
static int most_values(const clb_device *device, const clb_gemm_problem *gemm) {
  if (!clb_is_split(gemm)) return 216;
  if (clb_units_of(device) == CLB_CDNA3 && clb_parts(gemm) == 2) return 104;
  return device->xmx_lanes ? 144 : 176;
}

// What a lane reads of a line at once: a chunk if the line has one and its registers allow, or else
// half as much, but at least its share of one instruction. NVIDIA's lanes always read half,
// since a chunk of a may hold two interleaved rows: see tiles.cl.
static int read_bytes(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  if (device->nvidia_sm) return CHUNK / 2;
  const clb_instruction *instruction = instruction_for(device, gemm);
  const int share = clb_share_bytes(instruction);
  const int64_t most = clb_min(line_bytes(gemm, v) / instruction->layout->shares, CHUNK);
  const bool fits = register_count(instruction, gemm, v, most) <= most_values(device, gemm);
  return (int)clb_max(share, fits ? most : most / 2);
}

static const char *shape_violation(const clb_instruction *instruction, const clb_gemm_problem *gemm,
                                   const int *v) {
  if (!clb_is_power_of_two((int64_t)v[TILE_M] * v[TILE_N] * v[TILE_K] * v[WARPS_M] * v[WARPS_N])) {
    return "TILE_M, TILE_N, TILE_K, WARPS_M and WARPS_N must be powers of two";
  }
  if (v[TILE_M] < instruction->m * v[WARPS_M] || v[TILE_N] < instruction->n * v[WARPS_N]) {
    return "TILE_M / WARPS_M x TILE_N / WARPS_N is smaller than the matrix instruction";
  }
  if (v[TILE_K] < instruction->k) return "TILE_K is shorter than the matrix instruction";
  if (line_bytes(gemm, v) < LEAST_LINE) return "TILE_K elements must fill at least 32 bytes";
  const int across = (int)clb_min(PLAIN_K, v[TILE_N] / clb_parts(gemm));
  const int items = group_size(instruction, v);
  if (!clb_is_split(gemm) || (items >= PLAIN_K && items <= v[TILE_M] * across)) return NULL;
  return "in single precision, a work-group needs at least 16 work-items, and at most one for each "
         "result in 16 columns of its tile";
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_instruction *instruction = instruction_for(device, gemm);
  if (!instruction) return "the device has no matrix instruction for this dtype and math";
  const char *broken = shape_violation(instruction, gemm, v);
  if (broken) return broken;
  if (group_size(instruction, v) > clb_min(device->max_group_size, MOST_ITEMS)) {
    return "WARPS_M x WARPS_N warps exceed the device's work-groups";
  }
  if (register_count(instruction, gemm, v, read_bytes(device, gemm, v)) >
      most_values(device, gemm)) {
    return "TILE_M / WARPS_M x TILE_N / WARPS_N results, with TILE_K, exceed a warp's registers";
  }
  const int64_t bytes = local_bytes(instruction, gemm, v);
  if (bytes < device->local_bytes || bytes <= clb_usable_local_bytes(device)) return NULL;
  return "STAGES x TILE_K x (TILE_M + TILE_N) elements exceed the device's local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int down = v[TILE_M] / v[WARPS_M];
  const int across = v[TILE_N] / v[WARPS_N];
  return down > 4 * across || across > 4 * down || line_bytes(gemm, v) > 256 ||
         v[TILE_M] >= clb_max(32, 2 * gemm->c.rows) ||
         v[TILE_N] >= clb_max(32, 2 * gemm->c.cols * clb_parts(gemm));
}

// Each fragment is loaded from local memory for as many products as the warp's other side has. A
// single stage costs each step a second barrier.
static double efficiency_of(const clb_gemm_problem *gemm, const int *v) {
  const double loads = 16.0 * v[WARPS_M] / v[TILE_M] + 16.0 * v[WARPS_N] / v[TILE_N];
  const double load_cost = clb_is_double(gemm) ? 0.2 : clb_is_split(gemm) ? 0.6 : 1.2;
  const double barriers = (3.0 - v[STAGES]) * 8 / (double)(clb_planes(gemm) * line_bytes(gemm, v));
  return 0.9 / (1 + load_cost * loads + barriers);
}

// Transposing has been measured on NVIDIA's cards alone, and takes four chunks for each work-item.
static bool transposes(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  return device->nvidia_sm &&
         clb_min(v[TILE_M], v[TILE_N]) * line_bytes(gemm, v) >=
             (int64_t)QUAD * CHUNK * group_size(instruction_for(device, gemm), v);
}

static clb_schedule schedule_of(const clb_device *device, const clb_gemm_problem *gemm,
                                const int *v) {
  const clb_loader loader = {
      .alignment = CHUNK, .in_whole_chunks = true, .only_along_k = !transposes(device, gemm, v)};
  return (clb_schedule){.tile_m = v[TILE_M],
                        .tile_n = v[TILE_N],
                        .tile_k = v[TILE_K],
                        .slices = v[SLICES],
                        .loader = loader,
                        .rates = clb_rates_of(device),
                        .efficiency = efficiency_of(gemm, v),
                        .cache_rate = 7e4,
                        .start_time = 3,
                        .task_time = 1,
                        .task_wait = 1,
                        .step_wait = 0.3};
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_schedule schedule = schedule_of(device, gemm, v);
  return clb_estimate(device, gemm, &schedule);
}

// A float16 split must leave room for the bfloat16 split that it falls back on.
static bool is_valid(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  if (violation(device, &gemm->base, v)) return false;
  if (gemm->method != CLB_FLOAT16_SPLIT) return true;
  clb_gemm_problem fallback = *gemm;
  fallback.method = CLB_BFLOAT16_SPLIT;
  return !violation(device, &fallback.base, clb_fallback_parameters(&loop, v).values);
}

// The fewest warps that can hold a tile's sums, but one for each of a core's schedulers. Their
// parts are as square as can be, with the shorter side along b, whose fragments stay in registers.
static bool share_out(const clb_device *device, const clb_gemm_problem *gemm, int *v) {
  const clb_instruction *instruction = instruction_for(device, gemm);
  const int64_t schedulers = device->xmx_lanes ? 128 / device->xmx_lanes : 4;
  v[WARPS_M] = v[WARPS_N] = 1;
  for (;;) {
    const int down = v[TILE_M] / v[WARPS_M];
    const int across = v[TILE_N] / v[WARPS_N];
    const bool is_last = down * across <= 256 || 2 * group_size(instruction, v) >
                                                     clb_min(device->max_group_size, MOST_ITEMS);
    const bool is_enough = (int64_t)v[WARPS_M] * v[WARPS_N] >= schedulers;
    if ((is_last || is_enough) && is_valid(device, gemm, v)) return true;
    if (is_last) return false;
    v[down > across ? WARPS_M : WARPS_N] *= 2;
  }
}

// Two work-groups should share a core, so that one multiplies while the other waits.
static bool leaves_room(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  return local_bytes(instruction_for(device, gemm), gemm, v) <= 32 << 10;
}

typedef struct {
  clb_parameters parameters;
  double time;
} candidate;

static void try_tile(const clb_device *device, const clb_gemm_problem *gemm, int tile_m, int tile_n,
                     candidate *best) {
  for (int line = 128; line >= LEAST_LINE; line /= 2) {
    for (int stages = 2; stages >= 1; stages--) {
      clb_parameters each = {
          {tile_m, tile_n,
           (int)clb_max(8, line / clb_packed_size(gemm, &gemm->a)), [STAGES] = stages}};
      if (!share_out(device, gemm, each.values) || !leaves_room(device, gemm, each.values))
        continue;
      const double time = time_of(device, &gemm->base, each.values);
      if (time < best->time) *best = (candidate){each, time};
    }
  }
}

// All zeros where the device has no instruction, which `fit` declines.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  candidate best = {.time = INFINITY};
  for (int tile_m = 128; tile_m >= 16 && instruction_for(device, gemm); tile_m /= 2) {
    for (int tile_n = 128; tile_n >= 16; tile_n /= 2) try_tile(device, gemm, tile_m, tile_n, &best);
  }
  if (isinf(best.time)) return best.parameters;
  // Settled here, the count is remembered with the choice, and shows in an explanation.
  const clb_schedule schedule = schedule_of(device, gemm, best.parameters.values);
  best.parameters.values[SLICES] = clb_best_slicing(device, gemm, &schedule).slices;
  return best.parameters;
}

static bool has_units_for(const clb_device *device, const clb_gemm_problem *gemm) {
  const clb_instruction *instruction = instruction_for(device, gemm);
  return instruction && instruction->units != CLB_NO_UNITS &&
         device->max_group_size >= LEAST_GROUP_SIZE && device->local_bytes >= LEAST_LOCAL_BYTES;
}

// The time to beat, or 0 where there is no point in trying. From Ampere on, NVIDIA's own families
// are faster.
static double time_to_beat(const clb_device *device, const clb_gemm_problem *gemm) {
  if (clb_units_of(device) == CLB_AMPERE || gemm->a.cols < LEAST_K) return 0;
  const double plain = clb_estimate_plain(device, clb_rates_of(device), gemm);
  return plain < least_time ? 0 : plain / promised_gain;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (!clb_allows_direct(gemm) || !has_units_for(device, gemm)) return CLB_DECLINES;
  const double limit = time_to_beat(device, gemm);
  return limit > 0 && time_of(device, problem, defaults(device, problem).values) < limit
             ? CLB_BEST_FIT
             : CLB_POOR_FIT;
}

// There is no row for tf32, so "fast" is emulated as well.
static clb_fit emulated_fit(const clb_device *device, const clb_problem *problem) {
  clb_gemm_problem gemm = *clb_as_gemm(problem);
  if (problem->math == CLB_MATH_FAST && clb_units_of(device) != CLB_AMPERE)
    gemm.base.math = CLB_MATH_ACCURATE;
  if (!clb_allows_emulation(&gemm)) return CLB_DECLINES;
  const clb_gemm_problem narrow = clb_narrow_product(&gemm, CLB_UNSCALED);
  if (!has_units_for(device, &narrow)) return CLB_DECLINES;
  const double limit = time_to_beat(device, &gemm);
  return limit > 0 && clb_emulated_time(&loop, device, &gemm) < limit ? CLB_BEST_FIT : CLB_POOR_FIT;
}

// A split's last planes may be subnormal, and no vendor promises that its units keep those.
static clb_status emulated_trials(const clb_call *call, const clb_problem *problem,
                                  const clb_choice *choice) {
  CLB_TRY(clb_matrix_trials(call, problem, choice));
  if (clb_is_double(clb_as_gemm(problem))) return CLB_OK;
  const clb_choice smallest = {loop.family, {{16, 16, 16, 1, 1, 1, 1}}, .source = CLB_FROM_LIMITS};
  CLB_TRY(clb_test_subnormals(call, &smallest, CLB_BFLOAT16));
  return choice->parameters.values[SCALED] ? clb_test_subnormals(call, &smallest, CLB_FLOAT16)
                                           : CLB_OK;
}

static bool accepts(const clb_problem *problem) {
  return clb_as_gemm(problem)->triangle == CLB_OUTPUT_TRIANGLE;
}

// Whether all of a tile lies within 32 bits' worth of bytes after its corner.
static bool is_near(const clb_view *operand) {
  const int64_t most = UINT32_MAX / (LONGEST_SIDE * (int64_t)clb_dtype_size(operand->dtype));
  return operand->row_stride >= 0 && operand->col_stride >= 0 &&
         operand->row_stride + operand->col_stride <= most;
}

static clb_status launch(clb_call *call, clb_kernel *kernel, const clb_matrix_job *job,
                         int64_t tasks, const int *v) {
  const clb_instruction *instruction = instruction_for(call->queue->device, job->whole);
  clb_define(kernel, "WARPS_M", v[WARPS_M]);
  clb_define(kernel, "WARPS_N", v[WARPS_N]);
  clb_define(kernel, "STAGES", v[STAGES]);
  clb_define(kernel, "READ_SIZE", read_bytes(call->queue->device, job->whole, v));
  clb_define(kernel, "ARE_NEAR", is_near(&job->packed.a) && is_near(&job->packed.b_turned));
  clb_define_instruction(kernel, instruction);
  // Intel's default is half as many, with twice the warps. Then the epilogue would spill.
  if (call->queue->device->xmx_lanes) clb_define(kernel, "MAX_REGISTERS", REGISTERS);
  return clb_launch(call, kernel, tasks, group_size(instruction, v));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  return clb_matrix_multiply(call, &loop, clb_as_gemm(problem), v);
}

CLB_EMULATED_HOOKS(&loop)

#define SHARED_TRAITS                                                               \
  .operation = &clb_gemm_operation, .parameters = parameters,                       \
  .tuning_shape = {.m = 2048, .n = 2048, .k = 2048, .batch = 1}, .is_vendor = true, \
  .follows_shape = true, .accepts = accepts

const clb_family clb_gemm_cooperative = {
    .name = "GemmCooperative",
    .parameter_count = SCALED,
    SHARED_TRAITS,
    .trials = clb_matrix_trials,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .is_pointless = is_pointless,
    .estimate = time_of,
    .run = run,
};

const clb_family clb_gemm_cooperative_split = {
    .name = "GemmCooperativeSplit",
    .parameter_count = SCALED + 1,
    SHARED_TRAITS,
    CLB_EMULATED_TRAITS,
    .trials = emulated_trials,
};

static const clb_mainloop loop = {
    .file = "gemm/matrix/cooperative/gemm_cooperative.cl",
    .family = &clb_gemm_cooperative,
    .tile_n = TILE_N,
    .stages = STAGES,
    .slices = SLICES,
    .scaled = SCALED,
    .for_doubles = &loop,
    .schedule = schedule_of,
    .launch = launch,
};
