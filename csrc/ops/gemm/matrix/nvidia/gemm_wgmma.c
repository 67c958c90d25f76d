// GemmWgmma and GemmWgmmaSplit: Hopper's warpgroup matrix units, fed by bulk tensor copies.

#include <math.h>

#include "ops/gemm/matrix/nvidia/gemm_mma.h"
#include "ops/gemm/matrix/tail.h"
#include "ops/gemm/portable/gemm_widen.h"
#include "ops/gemm/portable/tiling.h"

enum { TILE_M, TILE_N, STAGES, STORE_BOXES, SLICES, REALIGN, SCALED = REALIGN };

// In bytes, as in gemm_wgmma.cl. Of the hardware's 227 KiB, the driver keeps one, and the kernel's
// alignment and barriers take nearly two.
enum { LINE = 128, BOX = 16 * LINE, MAP = 128, MAPS = 3, ROOM = 224 << 10 };
enum { LONG_SUM = 512, MOST_STAGES = 12 };
// REALIGN 1 copies unaligned operands in chunks. This copies all so, and waits for no tensor maps.
enum { ALL_IN_CHUNKS = 2 };

#define SHARED_PARAMETERS                                                                          \
  [TILE_M] = {"TILE_M", 64, 256, CLB_VALUES(64, 128, 192, 256)},                                   \
  [TILE_N] = {"TILE_N", 64, 256, CLB_VALUES(64, 96, 128, 144, 160, 176, 192, 208, 224, 240, 256)}, \
  [STAGES] = {"STAGES", 2, MOST_STAGES, CLB_VALUES(2, 3, 4, 5, 6, 8, 12)},                         \
  [STORE_BOXES] = {"STORE_BOXES", 1, 4, CLB_VALUES(1, 2, 4)},                                      \
  [SLICES] = {"SLICES", 0, CLB_MOST_SLICES, CLB_VALUES(0, 1)}

const clb_parameter clb_wgmma_parameters[] = {
    SHARED_PARAMETERS, [REALIGN] = {"REALIGN", 0, 2, CLB_VALUES(0, 1, 2), .optional = true}};
static const clb_parameter emulated_parameters[] = {
    SHARED_PARAMETERS, [SCALED] = CLB_SCALED_PARAMETER};

static bool shifts(const clb_gemm_problem *gemm) {
  return gemm->implicit && gemm->implicit->can_shift;
}

static bool gathers(const clb_gemm_problem *gemm) {
  return gemm->implicit && gemm->implicit->gathers && !shifts(gemm);
}

// An operand of 8 bits beside one of 16: see widened_tiles.cl.
static bool widens(const clb_gemm_problem *gemm) {
  return clb_dtype_size(gemm->a.dtype) != clb_dtype_size(gemm->b.dtype);
}

// In any layout: see B_SIDE in product.cl.
static int stage_bytes(const clb_gemm_problem *gemm, const int *v) {
  return clb_planes(gemm) * (v[TILE_M] + (int)clb_round_up(v[TILE_N], 64)) * LINE;
}

// A warpgroup multiplies 64 rows, or in the tallest tile twice as many.
static int count_workers(const int *v) {
  return v[TILE_M] > 192 ? v[TILE_M] : 2 * v[TILE_M];
}

static int most_stages(const clb_gemm_problem *gemm, const int *v) {
  const int places = clb_places_bytes(gemm, v[TILE_M], v[TILE_N]);
  const int boxes = gemm->a.dtype == CLB_UINT8 ? 0 : count_workers(v) / 32 * v[STORE_BOXES];
  return (ROOM - places - boxes * BOX) / stage_bytes(gemm, v);
}

// Whether short sums move on from the units to ordinary registers: see wgmma.cl.
static bool sums_twice(const clb_gemm_problem *gemm) {
  return clb_is_split(gemm) || (clb_dtype_is_float8(gemm->a.dtype) && !widens(gemm));
}

// Splitting in the loop saves a launch and a pass over memory, but is repeated for every tile.
static bool suits_packing(const clb_gemm_problem *gemm) {
  enum { MOST_REUSE = 768, SMALL_WORK = 2000000000 };
  const clb_view *c = &gemm->c;
  return c->rows * c->cols > MOST_REUSE * (c->rows + c->cols) &&
         (double)clb_view_size(c) * (double)gemm->a.cols > SMALL_WORK;
}

static bool can_split_in_loop(const clb_gemm_problem *gemm) {
  return gemm->method == CLB_BFLOAT16_SPLIT && clb_parts(gemm) == 1 && !gemm->implicit &&
         !gemm->must_pack && !suits_packing(gemm);
}

// Bulk copies are slow past an edge, where a thin product has much of every tile. A convolution's
// estimate counts that by itself.
static bool is_thin(const clb_gemm_problem *gemm, const int *v) {
  return !gemm->implicit &&
         (5 * gemm->c.rows < 4L * v[TILE_M] || 5 * gemm->c.cols * clb_parts(gemm) < 4L * v[TILE_N]);
}

// Each product reads all of its a and b from local memory, which a narrow one waits for. A lone
// warpgroup leaves the units idle while it moves its sums, or waits for slow copies. Splitting
// and widening take local memory's time too.
static double efficiency_of(const clb_gemm_problem *gemm, const int *v) {
  if (can_split_in_loop(gemm)) return 1 / (0.37 + 100.0 / v[TILE_N] + 53.0 / v[TILE_M]);
  if (widens(gemm)) {
    const int wide_side = v[clb_dtype_size(gemm->a.dtype) == 2 ? TILE_M : TILE_N];
    const bool is_half_empty = clb_min(gemm->c.rows, gemm->c.cols) <= 32;
    return 1 / ((1 + 24.0 / v[TILE_N] + 58.0 / wide_side) * (is_half_empty ? 1.4 : 1));
  }
  const double lone = sums_twice(gemm) ? 1.13 : v[REALIGN] || is_thin(gemm, v) ? 1.18 : 1;
  return 1 / ((1 + 9.0 / v[TILE_N]) * (v[TILE_M] == 64 ? lone : 1));
}

// Three warpgroups have too little room to store a tile while they work on the next.
static double task_time_of(const clb_gemm_problem *gemm, const int *v) {
  if (can_split_in_loop(gemm)) return 0.8;
  if (gemm->method == CLB_FLOAT16_SPLIT) return 1 + v[TILE_N] / 54.0;
  return v[TILE_M] > 128 ? 2 : 1;
}

// In bytes. One warpgroup copies all chunks, and a wide tile's smallest would be too many for it.
static int least_alignment(const int *v) {
  return !v[REALIGN] ? 16 : clb_max(v[TILE_M], v[TILE_N]) > 64 ? 8 : 4;
}

static clb_schedule schedule_of(const clb_device *device, const clb_gemm_problem *gemm,
                                const int *v) {
  const bool splits = can_split_in_loop(gemm);
  const bool in_chunks = v[REALIGN] == ALL_IN_CHUNKS;
  return (clb_schedule){.tile_m = v[TILE_M],
                        .tile_n = v[TILE_N],
                        .tile_k = LINE / (widens(gemm) ? 2 : clb_packed_size(gemm, &gemm->a)),
                        .slices = v[SLICES],
                        .loader = {.alignment = least_alignment(v),
                                   .widens = widens(gemm),
                                   .splits = splits,
                                   .shifts = shifts(gemm)},
                        .merge_cost = 1,
                        .rates = clb_nvidia_rates(device),
                        .efficiency = efficiency_of(gemm, v),
                        .cache_rate = splits      ? 9.5e4
                                      : in_chunks ? 9e4
                                                  : 1.05e5,
                        .start_time = splits      ? 3.9
                                      : in_chunks ? 2.7
                                                  : 3.5,
                        .task_time = task_time_of(gemm, v),
                        .unaligned_task_time = 0.012 * v[TILE_N]};
}

static const char *tile_violation(const clb_gemm_problem *gemm, const int *v) {
  if (v[TILE_M] % 64) return "TILE_M must be a multiple of 64";
  if (v[TILE_N] % 16) return "TILE_N must be a multiple of 16";
  if (gemm->implicit && v[TILE_N] % 32) return "TILE_N must be a multiple of 32";
  if (gemm->method != CLB_RESIDUES && v[TILE_M] > 192)
    return "TILE_M may be 256 only in double precision";
  if (gemm->method == CLB_RESIDUES && v[TILE_N] % 64)
    return "in double precision, TILE_N must be a multiple of 64";
  if (gemm->method == CLB_BFLOAT16_SPLIT && v[TILE_N] > 128) return "TILE_N must be at most 128";
  if (gemm->c.dtype == CLB_FLOAT64 && v[TILE_N] > 128)
    return "for a float64 c, TILE_N must be at most 128";
  const bool is_plain = gemm->method != CLB_MAGNITUDES && !sums_twice(gemm) && !v[REALIGN];
  if (!is_plain && !clb_is_power_of_two((int64_t)v[TILE_M] * v[TILE_N]))
    return "TILE_M and TILE_N must be powers of two";
  const bool has_triangle = gemm->triangle != CLB_NO_TRIANGLE || clb_has_input_triangle(gemm);
  if ((has_triangle || widens(gemm)) && (v[TILE_N] % 64 || v[TILE_M] > 128))
    return "with a triangle or mixed inputs, TILE_M must be at most 128, and TILE_N a multiple of "
           "64";
  if (v[TILE_M] > 128 && v[TILE_N] > 192)
    return "with a TILE_M above 128, TILE_N must be at most 192";
  return NULL;
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  (void)device;
  if (tile_violation(gemm, v)) return tile_violation(gemm, v);
  if (v[REALIGN] && clb_dtype_size(gemm->a.dtype) > 2)
    return "REALIGN needs a dtype of 8 or 16 bits";
  if (v[REALIGN] && widens(gemm)) return "mixed inputs take no REALIGN";
  if (gemm->a.dtype == CLB_UINT8 && v[STORE_BOXES] > 1)
    return "double precision takes no STORE_BOXES";
  if (v[STAGES] <= most_stages(gemm, v)) return NULL;
  return "STAGES of the tiles, with STORE_BOXES, exceed 224 KiB of local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return 3 * v[STAGES] < 2 * most_stages(gemm, v) || v[TILE_M] >= gemm->c.rows + 64 ||
         v[TILE_N] >= clb_parts(gemm) * gemm->c.cols + 64;
}

static double time_of(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_schedule schedule = schedule_of(device, gemm, v);
  return clb_best_tail(device, gemm, &schedule).time;
}

// Gathering needs more registers than three warpgroups leave. The odd tiles are for filling a wave,
// and the oddest are worth a program of their own only where they are wide.
static bool is_candidate(const clb_gemm_problem *gemm, const int *v) {
  if (v[TILE_M] > 128 && gathers(gemm)) return false;
  if (v[TILE_N] < 128 && v[TILE_N] % 32) return false;
  return (v[TILE_M] <= 128 && v[TILE_N] % 64 == 0) || !is_thin(gemm, v);
}

// With four stages, a long sum waits for memory. Where a work-group has one task, its stores
// overlap nothing anyway, and their second box is better spent on a fifth stage.
static clb_parameters with_fifth_stage(const clb_device *device, const clb_gemm_problem *gemm,
                                       clb_parameters chosen) {
  clb_parameters deeper = chosen;
  int *v = deeper.values;
  v[STORE_BOXES] = 1;
  v[STAGES]++;
  const bool pays = gemm->method == CLB_DIRECT && gemm->a.cols >= 2048 && v[SLICES] == 1 &&
                    clb_tile_count(&gemm->c, v[TILE_M], v[TILE_N]) <= device->compute_units;
  return pays && v[STAGES] == 5 && most_stages(gemm, v) >= 5 ? deeper : chosen;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  clb_parameters best = {0};
  double least_time = INFINITY;
  for (int tile_m = 256; tile_m >= 64; tile_m -= 64) {
    for (int tile_n = 256; tile_n >= 64; tile_n -= 16) {
      // Fetchers that copy chunks keep registers that wide tiles need.
      const int most = gemm->implicit || tile_n > 128 ? 0 : ALL_IN_CHUNKS;
      for (int realigns = 0; realigns <= most; realigns++) {
        const bool has_one_box = gemm->a.dtype == CLB_UINT8 || gemm->implicit || tile_m > 128;
        clb_parameters each = {
            {tile_m, tile_n, [STORE_BOXES] = has_one_box ? 1 : 2, [REALIGN] = realigns}};
        int *v = each.values;
        v[STAGES] = (int)clb_clamp(most_stages(gemm, v), 2, MOST_STAGES);
        if (!is_candidate(gemm, v) || violation(device, problem, v)) continue;
        const double time = time_of(device, problem, v);
        if (time < least_time) best = each, least_time = time;
      }
    }
  }
  // Settled here, the count is remembered with the choice, and shows in an explanation. A product
  // with a tail leaves it open.
  const clb_schedule schedule = schedule_of(device, gemm, best.values);
  if (clb_best_tail(device, gemm, &schedule).head == 0)
    best.values[SLICES] = clb_best_slicing(device, gemm, &schedule).slices;
  return with_fifth_stage(device, gemm, best);
}

static double direct_time(const clb_device *device, const clb_gemm_problem *gemm) {
  return time_of(device, &gemm->base, defaults(device, &gemm->base).values);
}

double clb_estimate_widened(const clb_device *device, const clb_gemm_problem *gemm) {
  if (!clb_can_widen(gemm)) return INFINITY;
  const clb_gemm_problem wide = clb_widened_product(gemm);
  const double time = device->nvidia_sm == 90 ? direct_time(device, &wide) : INFINITY;
  return clb_widening_time(device, clb_nvidia_rates(device), gemm) +
         fmin(time, clb_estimate_without_wgmma(device, &wide));
}

static clb_fit fit_of(const clb_device *device, const clb_gemm_problem *gemm, double time) {
  const double rival =
      fmin(clb_estimate_without_wgmma(device, gemm), clb_estimate_widened(device, gemm));
  return time < rival ? CLB_BEST_FIT : CLB_POOR_FIT;
}

// The float8 units keep 14 bits of a sum. That is lost beside the rounding of a 16-bit result.
static bool allows_bytes(const clb_gemm_problem *gemm) {
  if (!clb_dtype_is_float8(gemm->a.dtype) || !clb_dtype_is_float8(gemm->b.dtype))
    return gemm->a.dtype == gemm->b.dtype || widens(gemm);
  return gemm->base.math == CLB_MATH_FAST ||
         (gemm->base.math == CLB_MATH_ACCURATE && clb_dtype_is_16_bit(gemm->c.dtype));
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->nvidia_sm != 90 || clb_is_double(gemm) || !clb_allows_direct(gemm) ||
      !allows_bytes(gemm)) {
    return CLB_DECLINES;
  }
  return fit_of(device, gemm, direct_time(device, gemm));
}

static clb_fit emulated_fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->nvidia_sm != 90 || !clb_allows_emulation(gemm)) return CLB_DECLINES;
  return fit_of(device, gemm, clb_emulated_time(&clb_wgmma_loop, device, gemm));
}

// Whether the tensor map of either operand can fill the other's tile.
static bool can_swap_operands(const clb_gemm_problem *gemm) {
  const clb_view b_turned = clb_view_transpose(gemm->b);
  return gemm->c.batch == 1 && clb_suits_bulk_copies(&gemm->a) &&
         clb_suits_bulk_copies(&b_turned) &&
         clb_runs_along_k(&gemm->a) == clb_runs_along_k(&b_turned);
}

static bool accepts(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (gemm->triangle == CLB_OUTPUT_TRIANGLE) return true;
  return clb_dtype_is_16_bit(gemm->a.dtype) &&
         (gemm->triangle == CLB_INPUT_TRIANGLE ||
          (gemm->triangle == CLB_SYMMETRISED_OUTPUT && can_swap_operands(gemm)));
}

static bool suits_bulk_copies(const clb_matrix_job *job, bool is_b) {
  if (clb_is_gathered(job->whole, is_b)) return shifts(job->whole);
  return clb_suits_bulk_copies(is_b ? &job->packed.b_turned : &job->packed.a);
}

// Gathering and widening take the most work, and a narrow tile leaves registers for a second
// warpgroup.
static int count_fetchers(const clb_gemm_problem *gemm, const int *v) {
  const bool is_narrow = v[TILE_M] <= 128 && v[TILE_N] <= 128;
  const bool is_busy = widens(gemm) || (gathers(gemm) && !clb_is_split(gemm));
  return is_busy && is_narrow ? 256 : 128;
}

static clb_status launch(clb_call *call, clb_kernel *kernel, const clb_matrix_job *job,
                         int64_t tasks, const int *v) {
  const int64_t units = call->queue->device->compute_units;
  clb_buffer maps;
  CLB_TRY(clb_take_temporary(call, units * MAPS * MAP, &maps));
  clb_pass_buffer(kernel, maps);
  clb_define(kernel, "STAGES", v[STAGES]);
  clb_define(kernel, "STORE_BOXES", v[STORE_BOXES]);
  clb_define_chunks(kernel, job);
  const bool in_chunks = job->splits_in_loop || (v[REALIGN] == ALL_IN_CHUNKS &&
                                                 job->whole->triangle != CLB_SYMMETRISED_OUTPUT);
  clb_define(kernel, "A_IN_BULK", !in_chunks && suits_bulk_copies(job, false));
  clb_define(kernel, "B_IN_BULK", !in_chunks && suits_bulk_copies(job, true));
  if (job->splits_in_loop) clb_define(kernel, "SPLITS_IN_LOOP", 1);
  if (widens(job->whole)) clb_define(kernel, "WIDENS_TILES", 1);
  if (shifts(job->whole)) clb_define(kernel, "SHIFTS", 1);
  // Each quarter of a step that the units add truncates once more. A long sum can afford four, and
  // is better off with fewer roundings outside the units.
  if (sums_twice(job->whole)) {
    clb_define(kernel, "SUMMED_QUARTERS", job->whole->a.cols < LONG_SUM ? 1 : 4);
  }
  const int fetchers = count_fetchers(job->whole, v);
  clb_define(kernel, "FETCHERS", fetchers);
  const int teams = job->splits_in_loop ? 2 : 1;  // one for each operand
  return clb_launch(call, kernel, clb_min(tasks, units), count_workers(v) + teams * fetchers);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  return clb_multiply_with_tail(call, &clb_wgmma_loop, clb_as_gemm(problem), v);
}

CLB_EMULATED_HOOKS(&clb_wgmma_loop)

static void insist_on_packing(clb_any_problem *problem) {
  ((clb_gemm_problem *)problem)->must_pack = true;
}

// The known product is small, and would not be packed where the user's is.
static clb_status emulated_self_test(const clb_call *call, const clb_problem *problem,
                                     const clb_choice *choice) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const bool packs =
      gemm->a.dtype == CLB_FLOAT32 && !choice->parameters.values[SCALED] && suits_packing(gemm);
  CLB_TRY(clb_race(call, problem, choice));
  return clb_self_test(call, problem, choice, packs ? insist_on_packing : NULL);
}

#define SHARED_TRAITS                                                               \
  .operation = &clb_gemm_operation, .parameter_count = CLB_WGMMA_PARAMETERS,        \
  .tuning_shape = {.m = 4096, .n = 4096, .k = 4096, .batch = 1}, .is_vendor = true, \
  .follows_shape = true, .accepts = accepts

const clb_family clb_gemm_wgmma = {
    .name = "GemmWgmma",
    .parameters = clb_wgmma_parameters,
    .mixes_inputs = true,
    SHARED_TRAITS,
    .trials = clb_matrix_trials,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .is_pointless = is_pointless,
    .estimate = time_of,
    .run = run,
};

const clb_family clb_gemm_wgmma_split = {
    .name = "GemmWgmmaSplit",
    .parameters = emulated_parameters,
    SHARED_TRAITS,
    .trials = emulated_self_test,
    CLB_EMULATED_TRAITS,
};

const clb_mainloop clb_wgmma_loop = {
    .file = "gemm/matrix/nvidia/gemm_wgmma.cl",
    .family = &clb_gemm_wgmma,
    .tile_n = TILE_N,
    .stages = STAGES,
    .slices = SLICES,
    .scaled = SCALED,
    .for_doubles = &clb_mma_loop,
    .schedule = schedule_of,
    .launch = launch,
};
