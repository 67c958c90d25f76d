// GemmMma and GemmMmaSplit: the warp-wide matrix units of sm_80 and later, fed by cp.async.

#include "ops/gemm/matrix/nvidia/gemm_mma.h"

#include <math.h>

#include "ops/gemm/portable/gemm_widen.h"
#include "ops/gemm/portable/tiling.h"

enum {
  TILE_M,
  TILE_N,
  TILE_K,
  WARPS_M,
  WARPS_N,
  STAGES,
  SLICES,
  REALIGN,
  WARPS_K,
  SCALED = REALIGN
};
enum { MOST_REGISTERS = 208 };  // of a lane's 255, for sums and fragments
enum { LONGEST_STEP = 512 };
enum { LINE = 128 };  // in bytes, as in swizzle.cl

#define SHARED_PARAMETERS                                                    \
  [TILE_M] = {"TILE_M", 16, 256, CLB_VALUES(16, 32, 64, 128, 256)},          \
  [TILE_N] = {"TILE_N", 16, 256, CLB_VALUES(16, 32, 64, 128, 256)},          \
  [TILE_K] = {"TILE_K", 16, LONGEST_STEP, CLB_VALUES(16, 32, 64, 128, 256)}, \
  [WARPS_M] = {"WARPS_M", 1, 8, CLB_VALUES(1, 2, 4)},                        \
  [WARPS_N] = {"WARPS_N", 1, 8, CLB_VALUES(1, 2, 4)},                        \
  [STAGES] = {"STAGES", 2, 8, CLB_VALUES(2, 3, 4, 6)},                       \
  [SLICES] = {"SLICES", 0, CLB_MOST_SLICES, CLB_VALUES(0, 1)}

const clb_parameter clb_mma_parameters[] = {
    SHARED_PARAMETERS, [REALIGN] = {"REALIGN", 0, 1, CLB_VALUES(0, 1), .optional = true},
    [WARPS_K] = {"WARPS_K", 1, 8, CLB_VALUES(1, 2, 4), .optional = true}};
static const clb_parameter emulated_parameters[] = {
    SHARED_PARAMETERS, [SCALED] = CLB_SCALED_PARAMETER};

// An override may ask for this much, though only on an H100 is the driver known to allow it.
static int64_t hardware_local_bytes(const clb_device *device) {
  if (!clb_is_nvidia_for_data_centres(device)) return 98 << 10;
  return (device->nvidia_sm == 80 ? 162 : 225) << 10;
}

int clb_places_bytes(const clb_gemm_problem *gemm, int tile_m, int tile_n) {
  return !gemm->implicit ? 0 : CLB_PLACE_BYTES * (gemm->implicit->images_are_b ? tile_n : tile_m);
}

static int64_t stage_bytes(const clb_gemm_problem *gemm, const int *v) {
  const int64_t cols = v[TILE_N] / (clb_is_double(gemm) ? clb_parts(gemm) : 1);
  return clb_planes(gemm) * v[TILE_K] *
         ((int64_t)v[TILE_M] * clb_packed_size(gemm, &gemm->a) +
          cols * clb_packed_size(gemm, &gemm->b));
}

// Skewed lines are 16 bytes longer, and at an odd offset either operand's could be. Beyond the
// local memory that is known to be usable, they may take only what the parameters would without
// them.
static int count_skewed_stages(const clb_device *device, const clb_gemm_problem *gemm,
                               const int *v) {
  const clb_view b_turned = clb_view_transpose(gemm->b);
  const int64_t lines = v[clb_runs_along_k(&gemm->a) ? TILE_M : TILE_K] +
                        v[clb_runs_along_k(&b_turned) ? TILE_N : TILE_K];
  const int64_t room = clb_max(clb_usable_local_bytes(device), v[STAGES] * stage_bytes(gemm, v));
  return (int)clb_min(v[STAGES], room / (stage_bytes(gemm, v) + 16 * lines));
}

// REALIGN leaves odd lines skewed: see realign.cl. Where too few stages would be left, they are
// packed.
static bool skews(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  return v[REALIGN] && clb_has_odd_lines(gemm) && count_skewed_stages(device, gemm, v) >= 2;
}

// GemmMmaSplit and ConvgemmMma have no WARPS_K, and leave it at 0.
static int warps_along_k(const int *v) {
  return (int)clb_max(1, v[WARPS_K]);
}

static int count_warps(const int *v) {
  return v[WARPS_M] * v[WARPS_N] * warps_along_k(v);
}

// The shortest share of a step that is a whole period of the swizzle.
static int least_share(const clb_gemm_problem *gemm) {
  return LINE / (int)clb_min(clb_packed_size(gemm, &gemm->a), clb_packed_size(gemm, &gemm->b));
}

// The sums that all but the first block of warps hand over.
static int64_t shares_bytes(const clb_gemm_problem *gemm, const int *v) {
  return (warps_along_k(v) - 1L) * v[TILE_M] * v[TILE_N] * clb_accumulator_size(gemm) /
         clb_parts(gemm);
}

// A lane's share of the sums and of two sets of fragments. Either split may fall back on three
// planes.
static int64_t register_count(const clb_gemm_problem *gemm, const int *v) {
  const int64_t down = v[TILE_M] / v[WARPS_M];
  const int64_t across = v[TILE_N] / v[WARPS_N];
  return down * across / (clb_is_double(gemm) ? 16 : 32) +
         (clb_is_split(gemm) ? 3 : 1) * (down + across) / 2;
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (!clb_is_power_of_two((int64_t)v[TILE_M] * v[TILE_N] * v[TILE_K])) {
    return "TILE_M, TILE_N and TILE_K must be powers of two";
  }
  if (v[TILE_M] % (16 * v[WARPS_M])) return "16 x WARPS_M must divide TILE_M";
  if (v[TILE_N] % (16 * v[WARPS_N])) return "16 x WARPS_N must divide TILE_N";
  if (gemm->a.dtype == CLB_UINT8 && (v[TILE_N] % (64 * v[WARPS_N]) || v[TILE_K] < 32)) {
    return "in double precision, 64 x WARPS_N must divide TILE_N, and 32 TILE_K";
  }
  if (gemm->accumulator == CLB_INT32 && v[TILE_K] < 32)
    return "for int8, TILE_K must be at least 32";
  if (gemm->implicit && v[TILE_K] > 64) return "TILE_K must be at most 64";
  if (v[WARPS_K] > 1 && v[TILE_K] % (v[WARPS_K] * least_share(gemm)))
    return "TILE_K / WARPS_K elements must be a multiple of 128 bytes";
  const int warps = count_warps(v);
  if (v[REALIGN] && clb_dtype_size(gemm->a.dtype) > 2)
    return "REALIGN needs a dtype of 8 or 16 bits";
  if (v[WARPS_M] * v[WARPS_N] > 16) return "WARPS_M x WARPS_N must be at most 16";
  if (warps > 16) return "WARPS_M x WARPS_N x WARPS_K must be at most 16";
  if (register_count(gemm, v) > (warps > 8 ? MOST_REGISTERS / 2 : MOST_REGISTERS)) {
    return "TILE_M / WARPS_M x TILE_N / WARPS_N results exceed a warp's registers";
  }
  if (shares_bytes(gemm, v) > hardware_local_bytes(device))
    return "WARPS_K x TILE_M x TILE_N sums exceed the device's local memory";
  if (v[STAGES] * stage_bytes(gemm, v) + clb_places_bytes(gemm, v[TILE_M], v[TILE_N]) <=
      hardware_local_bytes(device))
    return NULL;
  return "STAGES x TILE_K x (TILE_M + TILE_N) elements exceed the device's local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int down = v[TILE_M] / v[WARPS_M];
  const int across = v[TILE_N] / v[WARPS_N];
  const int64_t copies = stage_bytes(gemm, v) / (16L * 32 * count_warps(v));
  return down > 2 * across || across > 2 * down || copies > 24 || copies < 2 ||
         v[TILE_M] >= clb_max(32, 2 * gemm->c.rows) ||
         v[TILE_N] >= clb_max(32, 2 * gemm->c.cols * clb_parts(gemm));
}

// Bytes that lie along k are read in pairs, and others in whole lines: see widen.cl.
static double widening_cost(const clb_gemm_problem *gemm) {
  const clb_view narrow =
      clb_dtype_size(gemm->b.dtype) == 1 ? clb_view_transpose(gemm->b) : gemm->a;
  return clb_runs_along_k(&narrow) ? 1.4 : 1.1;
}

// Of loading one of an operand's fragments, beside one product. Skewed lines are read one element
// at a time, and along k these meet in the banks.
static double load_cost(const clb_gemm_problem *gemm, clb_view operand, const int *v) {
  operand = clb_at_start(operand);
  if (v[REALIGN] && clb_is_odd(&operand)) return clb_runs_along_k(&operand) ? 5.3 : 4.6;
  return clb_is_split(gemm) ? 0.3 : clb_can_widen(gemm) ? widening_cost(gemm) : 0.7;
}

static double efficiency_of(const clb_device *device, const clb_gemm_problem *gemm, const int *v) {
  // Each fragment is loaded from local memory for as many products as the warp's other side has.
  const double a_loads = 16.0 * v[WARPS_N] / v[TILE_N];
  const double b_loads = 16.0 * v[WARPS_M] / v[TILE_M];
  if (clb_is_double(gemm)) return 1 / (0.94 + 0.18 * (a_loads + b_loads));
  const double loading = a_loads * load_cost(gemm, gemm->a, v) +
                         b_loads * load_cost(gemm, clb_view_transpose(gemm->b), v);
  // Only wgmma reaches the full rate of Hopper's units.
  return (device->nvidia_sm == 90 ? 0.57 : 0.95) / (1 + loading);
}

// Few large tiles of doubles share a compute unit, so that their ends are less well hidden.
static double task_time_of(const clb_gemm_problem *gemm, const int *v) {
  const int area = v[TILE_M] * v[TILE_N];
  return 0.4 + (clb_is_double(gemm) && area > 64 * 64 ? area / 8192.0 : 0);
}

// A work-group that has a compute unit to itself waits for its own loads. Four warps of doubles
// have enough to do meanwhile. Skewed lines take many more loads, which few warps hide worst.
static double step_wait_share_of(const clb_gemm_problem *gemm, const int *v) {
  const int warps = count_warps(v);
  if (clb_is_double(gemm) && warps >= 4) return 0;
  return (0.9 + (v[REALIGN] && clb_has_odd_lines(gemm) ? 4.0 / warps : 0)) / warps;
}

static clb_schedule schedule_of(const clb_device *device, const clb_gemm_problem *gemm,
                                const int *v) {
  const int alignment = !v[REALIGN] ? 16 : skews(device, gemm, v) ? 2 : 4;
  return (clb_schedule){
      .tile_m = v[TILE_M],
      .tile_n = v[TILE_N],
      .tile_k = v[TILE_K],
      .slices = v[SLICES],
      .loader = {.alignment = alignment, .widens = clb_can_widen(gemm)},
      .merge_cost = clb_is_double(gemm) && v[TILE_M] * v[TILE_N] >= 64 * 64 ? 2.2 : 1,
      .rates = clb_nvidia_rates(device),
      .efficiency = efficiency_of(device, gemm, v),
      .cache_rate = gemm->implicit ? 1.3e5 : 9e4,
      .start_time = 1.7,
      .task_time = task_time_of(gemm, v),
      .unaligned_task_time = v[TILE_M] * v[TILE_N] / 14000.0,
      .task_wait = v[WARPS_K] > 1 ? 1.3 : 0.75,
      .step_wait = 0.08,
      .step_wait_share = step_wait_share_of(gemm, v)};
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_schedule schedule = schedule_of(device, gemm, v);
  return clb_estimate(device, gemm, &schedule);
}

// Gathering is bound by its instructions, which more work-groups on a compute unit hide best. Few
// filters are read by every warp, so that each gathered row is read by one. So are more where they
// are short, and the warps then store whole rows of c.
static void shape_for_gathering(const clb_gemm_problem *gemm, int *v) {
  const bool images_are_b = gemm->implicit->images_are_b;
  const bool has_few_channels = gemm->implicit->channels < 32;
  const bool has_few_filters =
      v[images_are_b ? TILE_N : TILE_M] == 128 &&
      v[images_are_b ? TILE_M : TILE_N] <= (has_few_channels && !images_are_b ? 64 : 32);
  v[TILE_K] = (int)clb_min(v[TILE_K], has_few_filters && has_few_channels ? 32 : 64);
  if (!has_few_filters) return;
  v[WARPS_M] = images_are_b ? 1 : 4;
  v[WARPS_N] = images_are_b ? 4 : 1;
}

// The smallest tiles need many to keep memory busy. Gathering gains more from another work-group.
// So do short sums of doubles, whose ends take much of their time.
static int most_stages(const clb_gemm_problem *gemm, int lines) {
  if (lines <= 48) return 6;
  const bool is_short = gemm->a.dtype == CLB_FLOAT64 && gemm->a.cols <= 160 && lines <= 160;
  return gemm->implicit || is_short ? 3 : 4;
}

// Four warps where they can hold the sums. Small tiles take long steps, to hide latency.
static clb_parameters complete(const clb_device *device, const clb_gemm_problem *gemm, int tile_m,
                               int tile_n) {
  clb_parameters chosen = {{tile_m, tile_n, [WARPS_K] = 1}};
  int *v = chosen.values;
  v[WARPS_M] = (int)clb_min(tile_n == 16 ? 4 : 2, tile_m / 16);
  v[WARPS_N] = (int)clb_min(4 / v[WARPS_M], tile_n / 16);
  if (register_count(gemm, v) > MOST_REGISTERS) v[tile_m >= tile_n ? WARPS_M : WARPS_N] *= 2;

  const int lines = tile_m + tile_n;
  const int line_bytes = lines <= 96 ? 256 : lines <= 192 ? 128 : 64;
  v[TILE_K] =
      (int)clb_max(16, line_bytes / clb_packed_size(gemm, tile_m > tile_n ? &gemm->a : &gemm->b));
  if (gemm->implicit) shape_for_gathering(gemm, v);
  // Two work-groups of four warps should share a compute unit.
  const int64_t room =
      clb_min(clb_usable_local_bytes(device), (28L << 10) * clb_max(4, v[WARPS_M] * v[WARPS_N])) -
      clb_places_bytes(gemm, tile_m, tile_n);
  const int least_stages = gemm->method == CLB_BFLOAT16_SPLIT ? 2 : 3;
  while (least_stages * stage_bytes(gemm, v) > room && v[TILE_K] > 16 &&
         v[TILE_K] * clb_planes(gemm) > 32) {
    v[TILE_K] /= 2;
  }
  v[STAGES] = (int)clb_min(most_stages(gemm, lines), room / stage_bytes(gemm, v));
  // Two stages of its fallback take the room of three.
  if (gemm->method == CLB_FLOAT16_SPLIT && v[STAGES] < 3) v[STAGES] = 0;
  return chosen;
}

static clb_parameters realigning(const clb_gemm_problem *gemm, clb_parameters chosen) {
  int *v = chosen.values;
  v[REALIGN] = !gemm->implicit;
  if (clb_has_odd_lines(gemm) && v[STAGES] > 2) v[STAGES]--;  // so that as many work-groups fit
  return chosen;
}

// Skewed lines are slow to read. With all warps along their side of the tile, only one reads each.
// For b's lines that pays only in flat tiles.
static clb_parameters stacked(const clb_gemm_problem *gemm, clb_parameters chosen) {
  int *v = chosen.values;
  const clb_view a = clb_at_start(gemm->a);
  const int warps = v[WARPS_M] * v[WARPS_N];
  if (!v[REALIGN] || !clb_has_odd_lines(gemm) || (!clb_is_odd(&a) && v[TILE_M] > 32))
    return (clb_parameters){0};
  v[WARPS_M] = clb_is_odd(&a) ? warps : 1;
  v[WARPS_N] = warps / v[WARPS_M];
  return chosen;
}

// Where a small tile has a compute unit to itself, further warps along k hide its waits. Unlike
// slices, they need no merging.
static bool suits_warps_along_k(const clb_device *device, const clb_gemm_problem *gemm,
                                const int *v) {
  return gemm->method == CLB_DIRECT && !gemm->implicit &&
         !(v[REALIGN] && clb_has_odd_lines(gemm)) &&
         v[TILE_M] * v[TILE_N] <= (clb_is_double(gemm) ? 32 * 16 : 64 * 32) &&
         clb_tile_count(&gemm->c, v[TILE_M], v[TILE_N] / clb_parts(gemm)) <= clb_cores_of(device);
}

static clb_parameters deepened(const clb_device *device, const clb_gemm_problem *gemm,
                               clb_parameters chosen) {
  int *v = chosen.values;
  if (!suits_warps_along_k(device, gemm, v)) return (clb_parameters){0};
  v[WARPS_K] = 8 / (v[WARPS_M] * v[WARPS_N]);
  v[TILE_K] = (int)clb_max(2L * v[TILE_K], (int64_t)v[WARPS_K] * least_share(gemm));
  v[STAGES] = (int)clb_min(4, clb_usable_local_bytes(device) / stage_bytes(gemm, v));
  v[SLICES] = 1;
  return v[STAGES] >= 3 && v[TILE_K] <= LONGEST_STEP ? chosen : (clb_parameters){0};
}

// A large tile of doubles that has a compute unit to itself needs more warps to issue its copies.
static clb_parameters with_enough_warps(const clb_device *device, const clb_gemm_problem *gemm,
                                        clb_parameters chosen) {
  int *v = chosen.values;
  const int64_t tasks = v[SLICES] * clb_tile_count(&gemm->c, v[TILE_M], v[TILE_N]);
  if (gemm->a.dtype == CLB_FLOAT64 && v[TILE_M] * v[TILE_N] == 64 * 128 &&
      tasks <= clb_cores_of(device)) {
    v[v[TILE_M] > v[TILE_N] ? WARPS_M : WARPS_N] *= 2;
  }
  return chosen;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  clb_parameters best = {0};
  double least_time = INFINITY;
  for (int tile_m = 128; tile_m >= 16; tile_m /= 2) {
    for (int tile_n = 128; tile_n >= 16; tile_n /= 2) {
      const clb_parameters usual = complete(device, gemm, tile_m, tile_n);
      const clb_parameters realigned = realigning(gemm, usual);
      const clb_parameters variants[] = {usual, realigned, stacked(gemm, realigned),
                                         deepened(device, gemm, usual),
                                         deepened(device, gemm, realigned)};
      for (int i = 0; i < CLB_COUNT(variants); i++) {
        const int *v = variants[i].values;
        if (v[STAGES] < 2) continue;
        const double time = violation(device, problem, v) ? INFINITY : time_of(device, problem, v);
        if (time < least_time) best = variants[i], least_time = time;
      }
    }
  }
  // Settled here, the count is remembered with the choice, and shows in an explanation.
  const clb_schedule schedule = schedule_of(device, gemm, best.values);
  best.values[SLICES] = clb_best_slicing(device, gemm, &schedule).slices;
  return with_enough_warps(device, gemm, best);
}

static double plain_time(const clb_device *device, const clb_gemm_problem *gemm) {
  return clb_estimate_plain(device, clb_nvidia_rates(device), gemm);
}

// On multiply-adds or GemmMma.
static double direct_time(const clb_device *device, const clb_gemm_problem *gemm) {
  if (!clb_allows_direct(gemm)) return plain_time(device, gemm);
  return fmin(plain_time(device, gemm),
              time_of(device, &gemm->base, defaults(device, &gemm->base).values));
}

double clb_estimate_without_wgmma(const clb_device *device, const clb_gemm_problem *gemm) {
  return fmin(direct_time(device, gemm), clb_emulated_time(&clb_mma_loop, device, gemm));
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->nvidia_sm < 80 || !clb_allows_direct(gemm)) return CLB_DECLINES;
  const double rival = gemm->a.dtype == gemm->b.dtype ? plain_time(device, gemm) : INFINITY;
  const double time = time_of(device, problem, defaults(device, problem).values);
  return time < fmin(rival, clb_estimate_widened(device, gemm)) ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_fit emulated_fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->nvidia_sm < 80 || !clb_allows_emulation(gemm)) return CLB_DECLINES;
  const double time = clb_emulated_time(&clb_mma_loop, device, gemm);
  return time < direct_time(device, gemm) ? CLB_BEST_FIT : CLB_POOR_FIT;
}

// In elements. A gathered chunk lies within one pixel, and one that is split within the operand.
static int chunk_of(const clb_matrix_job *job, bool is_b) {
  const clb_view *operand = is_b ? &job->packed.b_turned : &job->packed.a;
  const int size = (int)clb_dtype_size(operand->dtype);
  const int chunk = clb_is_odd(operand) ? 8 : (int)clb_max(1, clb_line_alignment(operand) / size);
  if (clb_is_gathered(job->whole, is_b)) return (int)clb_min(chunk, operand->cols);
  const int64_t length = clb_runs_along_k(operand) ? operand->cols : operand->rows;
  return job->splits_in_loop ? (int)clb_min(chunk, clb_lowest_bit(length)) : chunk;
}

void clb_define_chunks(clb_kernel *kernel, const clb_matrix_job *job) {
  clb_define(kernel, "A_CHUNK", chunk_of(job, false));
  clb_define(kernel, "B_CHUNK", chunk_of(job, true));
  clb_define(kernel, "A_REALIGNS", clb_is_odd(&job->packed.a));
  clb_define(kernel, "B_REALIGNS", clb_is_odd(&job->packed.b_turned));
}

static bool accepts(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return gemm->triangle == CLB_OUTPUT_TRIANGLE;
}

static clb_status launch(clb_call *call, clb_kernel *kernel, const clb_matrix_job *job,
                         int64_t tasks, const int *v) {
  clb_define(kernel, "WARPS_M", v[WARPS_M]);
  clb_define(kernel, "WARPS_N", v[WARPS_N]);
  clb_define(kernel, "WARPS_K", warps_along_k(v));
  const clb_device *device = call->queue->device;
  const bool is_skewed = skews(device, job->whole, v);
  clb_define(kernel, "STAGES", is_skewed ? count_skewed_stages(device, job->whole, v) : v[STAGES]);
  clb_define_chunks(kernel, job);
  return clb_launch(call, kernel, tasks, 32 * count_warps(v));
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  return clb_matrix_multiply(call, &clb_mma_loop, clb_as_gemm(problem), v);
}

CLB_EMULATED_HOOKS(&clb_mma_loop)

#define SHARED_TRAITS                                                                              \
  .operation = &clb_gemm_operation, .tuning_shape = {.m = 2048, .n = 2048, .k = 2048, .batch = 1}, \
  .is_vendor = true, .trials = clb_matrix_trials, .follows_shape = true, .accepts = accepts

const clb_family clb_gemm_mma = {
    .name = "GemmMma",
    .parameters = clb_mma_parameters,
    .parameter_count = CLB_MMA_PARAMETERS,
    .mixes_inputs = true,
    SHARED_TRAITS,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .is_pointless = is_pointless,
    .estimate = time_of,
    .run = run,
};

const clb_family clb_gemm_mma_split = {
    .name = "GemmMmaSplit",
    .parameters = emulated_parameters,
    .parameter_count = CLB_COUNT(emulated_parameters),
    SHARED_TRAITS,
    CLB_EMULATED_TRAITS,
};

const clb_mainloop clb_mma_loop = {
    .file = "gemm/matrix/nvidia/gemm_mma.cl",
    .family = &clb_gemm_mma,
    .tile_n = TILE_N,
    .stages = STAGES,
    .slices = SLICES,
    .scaled = SCALED,
    .for_doubles = &clb_mma_loop,
    .schedule = schedule_of,
    .launch = launch,
};
