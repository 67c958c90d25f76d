#include "ops/gemm/matrix/estimate.h"

#include <math.h>

#include "ops/gemm/portable/gemm_tiled.h"
#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum { LEAST_SLICE_STEPS = 2, SECTOR = 32, MOST_WARPS = 16 };

// What the buffers for merging slices cost the host.
static const double merging_launches = 0.2;

// The time of two things that mostly overlap.
static double overlap(double x, double y) {
  return sqrt(sqrt(x * x * x * x + y * y * y * y));
}

// Calls are queued, so the slower of the host and the device sets the pace.
double clb_with_launches(const clb_rates *rates, double time, double launches) {
  const double host = 2 + rates->launch_time * launches;
  return sqrt(overlap(time * time, host * host));
}

static double bytes_of(const clb_view *view) {
  const clb_view distinct = clb_view_distinct(*view);
  return clb_view_bytes(&distinct);
}

double clb_memory_time(const clb_device *device, const clb_rates *rates, double bytes) {
  return bytes / (rates->memory * clb_cores_of(device));
}

// What the model needs to know of a, or of the transpose of b.
typedef struct {
  double stored_bytes, packing_bytes;
  double fetch_cost;  // more than 1 where lines straddle the cache's sectors
} operand_facts;

// Smaller chunks take more instructions, but lines that are aligned to 2 bytes take whole ones.
static double chunk_cost(int bytes) {
  return bytes >= 16 ? 1 : bytes == 8 ? 1.6 : bytes == 4 ? 2.4 : 1.6;
}

// A bulk copy takes four times as long for a line past the edge as for a real one.
static double cost_of_few_lines(int64_t lines) {
  enum { LEAST_BOX = 64 };
  return 1 + 3 * (double)clb_max(0, LEAST_BOX - lines) / LEAST_BOX;
}

static operand_facts implicit_facts(const clb_gemm_problem *gemm, bool is_b, clb_loader loader) {
  const clb_implicit *implicit = gemm->implicit;
  if (is_b != implicit->images_are_b)
    return (operand_facts){0, 0, loader.shifts ? cost_of_few_lines(implicit->filters.batch) : 1};
  const int chunk = (int)clb_min(16, implicit->channels * clb_packed_size(gemm, &gemm->a));
  return (operand_facts){implicit->stored_bytes, implicit->packing_bytes,
                         implicit->gathers && !loader.shifts ? 1.3 * chunk_cost(chunk) : 1};
}

static operand_facts facts_of(const clb_gemm_problem *gemm, bool is_b, clb_loader loader) {
  if (gemm->implicit) return implicit_facts(gemm, is_b, loader);
  const clb_view operand = clb_at_start(is_b ? clb_view_transpose(gemm->b) : gemm->a);
  const double bytes = bytes_of(&operand);
  if (clb_needs_packing(gemm, &operand, loader)) {
    const double packed =
        bytes * (is_b ? clb_parts(gemm) : 1) * (clb_is_split(gemm) ? clb_planes(gemm) / 2.0 : 1);
    return (operand_facts){packed, bytes + packed, 1};
  }
  const int alignment = clb_line_alignment(&operand);
  if (alignment < 16 && !clb_is_double(gemm))
    return (operand_facts){bytes, 0, chunk_cost(alignment)};
  const int per_sector = SECTOR / (int)clb_dtype_size(operand.dtype);
  return (operand_facts){bytes, 0, clb_reads_in_vectors(&operand, per_sector) ? 1 : 1.55};
}

// A b that is read in place, and across k, comes in whole blocks: see B_SIDE in product.cl. If its
// lines straddle sectors, the cache sets the pace, and a block that two tiles share counts double.
static int fetched_cols(const clb_gemm_problem *gemm, int tile_n, operand_facts b) {
  enum { BLOCK = 64 };
  if (clb_is_double(gemm))
    return tile_n / clb_parts(gemm);  // a complex column serves two real ones
  if (tile_n < BLOCK || tile_n % BLOCK == 0 || gemm->implicit || b.packing_bytes > 0) return tile_n;
  const clb_view b_turned = clb_view_transpose(gemm->b);
  if (clb_runs_along_k(&b_turned)) return tile_n;
  return (int)clb_round_up(tile_n, BLOCK) + (b.fetch_cost > 1 ? BLOCK : 0);
}

// A symmetric c is folded, as in triangle.cl.
int64_t clb_schedule_tiles(const clb_gemm_problem *gemm, const clb_schedule *schedule) {
  const clb_view *c = &gemm->c;
  const int tile_m = schedule->tile_m;
  const int tile_n = schedule->tile_n / clb_parts(gemm);
  if (!clb_has_output_triangle(gemm)) return clb_tile_count(c, tile_m, tile_n);
  const int64_t own = c->triangle < 0 ? tile_n : tile_m;
  const int64_t other = c->triangle < 0 ? tile_m : tile_n;
  const int64_t lines = clb_ceil_div(c->rows, own);
  const int64_t common = clb_lowest_bit(own | other);
  return c->batch * clb_ceil_div(lines, 2) * (((lines | 1) * own + 2 * (other - common)) / other);
}

static int64_t count_steps(const clb_gemm_problem *gemm, const clb_schedule *schedule) {
  return clb_ceil_div(gemm->a.cols * clb_parts(gemm), schedule->tile_k);
}

// All that does not depend on the count of slices.
typedef struct {
  const clb_device *device;
  const clb_schedule *schedule;
  clb_view c;
  clb_dtype accumulator;
  int64_t tiles, steps;
  int slices;    // as the schedule's
  bool is_even;  // tasks of falling depth leave no wave half empty
  double step_time, packing_time, input_bytes;
} model;

// Of this product's real multiply-adds. A split takes the larger half of its planes' products.
static double rate_of(const clb_gemm_problem *gemm, const clb_schedule *schedule) {
  const clb_rates *rates = schedule->rates;
  const int planes = clb_planes(gemm);
  const int size = schedule->loader.widens ? 2 : clb_packed_size(gemm, &gemm->a);
  if (clb_is_double(gemm)) return rates->matrix_double;
  if (size == 1) return rates->matrix_int8;
  return rates->matrix * 4 / (size * planes * (planes + 1));
}

static double packing_time_of(const clb_device *device, const clb_rates *rates, double bytes) {
  return bytes == 0 ? 0 : 2 * rates->kernel_time + clb_memory_time(device, rates, bytes);
}

static model model_of(const clb_device *device, const clb_gemm_problem *gemm,
                      const clb_schedule *schedule) {
  const clb_rates *rates = schedule->rates;
  const operand_facts a = facts_of(gemm, false, schedule->loader);
  const operand_facts b = facts_of(gemm, true, schedule->loader);
  const double products = (double)schedule->tile_m * schedule->tile_n;
  const double fetched =
      (schedule->tile_m * a.fetch_cost * clb_packed_size(gemm, &gemm->a) +
       fetched_cols(gemm, schedule->tile_n, b) * b.fetch_cost * clb_packed_size(gemm, &gemm->b)) *
      clb_planes(gemm);
  // Skipping a triangle's zeros decides between float64 and its emulation, whose conversions stay.
  const bool skips =
      clb_has_input_triangle(gemm) && (clb_is_double(gemm) || gemm->method == CLB_RESIDUES);
  return (model){
      .device = device,
      .schedule = schedule,
      .c = clb_at_start(gemm->c),
      .accumulator = gemm->accumulator,
      .tiles = clb_schedule_tiles(gemm, schedule),
      .steps = count_steps(gemm, schedule),
      .slices =
          gemm->triangle != CLB_NO_TRIANGLE || gemm->method == CLB_RESIDUES ? 1 : schedule->slices,
      .is_even = clb_has_input_triangle(gemm) && gemm->method == CLB_DIRECT && !clb_is_double(gemm),
      .step_time = (skips ? 0.55 : 1) * schedule->tile_k *
                   overlap(products / (rate_of(gemm, schedule) * schedule->efficiency),
                           fetched / schedule->cache_rate),
      .packing_time = packing_time_of(device, rates, a.packing_bytes + b.packing_bytes),
      .input_bytes = a.stored_bytes + b.stored_bytes,
  };
}

// The time that the busiest compute unit takes.
static double unit_time(const model *of, const clb_view *output, int64_t slices) {
  const clb_rates *rates = of->schedule->rates;
  const clb_schedule *schedule = of->schedule;
  const double size = (double)clb_dtype_size(clb_dtype_real(output->dtype));
  const double steps = (double)clb_ceil_div(of->steps, slices);
  const double task = steps * of->step_time + schedule->task_time +
                      schedule->tile_m * schedule->tile_n * size / rates->store +
                      (clb_view_rows_suit_vectors(output) ? 0 : schedule->unaligned_task_time);
  const double waits = schedule->task_wait +
                       steps * (schedule->step_wait + schedule->step_wait_share * of->step_time);
  const double waves = (double)(of->tiles * slices) / clb_cores_of(of->device);
  return (of->is_even && waves > 2 ? waves : ceil(waves)) * task + waits;
}

// One way to slice a product.
typedef struct {
  int64_t slices;
  bool merges;
  double time;
} outcome;

static outcome outcome_of(const model *of, int64_t slices, bool merges) {
  const clb_rates *rates = of->schedule->rates;
  const clb_view *c = &of->c;
  const clb_view sums = clb_view_dense(of->accumulator, slices * c->batch, c->rows, c->cols);
  const bool sums_apart = slices > 1 && !merges;
  const double traffic =
      clb_memory_time(of->device, rates, of->input_bytes + bytes_of(slices > 1 ? &sums : c));
  double time = of->packing_time + of->schedule->start_time +
                overlap(unit_time(of, sums_apart ? &sums : c, slices), traffic);
  if (sums_apart)
    time += 2 * rates->kernel_time + 2.5 * clb_memory_time(of->device, rates, bytes_of(&sums));
  if (merges) {  // one work-group reads all of a tile's slices
    const double tile_bytes = (double)of->schedule->tile_m * of->schedule->tile_n *
                              (double)clb_dtype_size(clb_dtype_real(sums.dtype));
    const double each = of->schedule->merge_cost * (0.1 + tile_bytes / rates->store);
    time += (double)clb_ceil_div(of->tiles, clb_cores_of(of->device)) *
            (rates->kernel_time + (double)(slices + 1) * each);
  }
  const double launches = 1 + (of->packing_time > 0) + (merges ? merging_launches : sums_apart);
  return (outcome){slices, merges, clb_with_launches(rates, time, launches)};
}

static outcome better(outcome x, outcome y) {
  return y.time < x.time ? y : x;
}

static outcome sliced_outcome(const model *of, int64_t slices) {
  const outcome apart = outcome_of(of, slices, false);
  // A warp's work-items merge together, which the stand-in's cannot.
  const bool can_merge = slices > 1 && of->schedule->merge_cost > 0 &&
                         of->device->type != CLB_CPU &&
                         clb_can_merge(of->device, of->tiles * MOST_WARPS);
  return can_merge ? better(apart, outcome_of(of, slices, true)) : apart;
}

// Tries the counts that fill whole waves of tasks, and smaller ones that leave less to add up.
static outcome best_outcome(const model *of) {
  static const double waves[] = {0.25, 0.5, 1, 2, 3, 4};
  if (of->slices > 0) return sliced_outcome(of, clb_min(of->slices, of->steps));
  outcome best = outcome_of(of, 1, false);
  int64_t last = 1;
  for (int i = 0; i < CLB_COUNT(waves); i++) {
    const int64_t tasks = (int64_t)(waves[i] * clb_cores_of(of->device));
    const int64_t slices =
        clb_min(clb_min(of->steps / LEAST_SLICE_STEPS, tasks / of->tiles), CLB_MOST_SLICES);
    if (slices <= last) continue;
    best = better(best, sliced_outcome(of, slices));
    last = slices;
  }
  return best;
}

clb_slicing clb_best_slicing(const clb_device *device, const clb_gemm_problem *gemm,
                             const clb_schedule *schedule) {
  outcome best = {.slices = 1};
  if (schedule->slices != 1) {  // every call comes this way, and most have nothing to weigh
    const model product = model_of(device, gemm, schedule);
    best = best_outcome(&product);
  }
  const int64_t steps = clb_ceil_div(count_steps(gemm, schedule), best.slices);
  const int64_t step = schedule->tile_k / clb_parts(gemm);
  // A matrix unit adds at least eight terms before it rounds. A triangle cannot be sliced.
  const int64_t longest = gemm->triangle != CLB_NO_TRIANGLE ? INT64_MAX : 8 * clb_longest_sum(gemm);
  const int64_t depth = clb_shorten_slices(steps * step, longest, step);
  return (clb_slicing){(int)best.slices, depth, best.merges && depth == steps * step};
}

double clb_estimate(const clb_device *device, const clb_gemm_problem *gemm,
                    const clb_schedule *schedule) {
  const model product = model_of(device, gemm, schedule);
  return best_outcome(&product).time;
}

double clb_widening_time(const clb_device *device, const clb_rates *rates,
                         const clb_gemm_problem *gemm) {
  double time = 0;
  for (int i = 0; i < 2; i++) {
    const clb_view *operand = i ? &gemm->b : &gemm->a;
    if (clb_dtype_size(operand->dtype) == 1)
      time += packing_time_of(device, rates, 3 * bytes_of(operand)) + rates->launch_time / 2;
  }
  return time;
}

// As GemmTiled does it, which cuts a long k over a small output into slices.
double clb_estimate_plain(const clb_device *device, const clb_rates *rates,
                          const clb_gemm_problem *gemm) {
  enum { FULL_UNIT = 4096 };
  const clb_view *c = &gemm->c;
  const int64_t k = gemm->a.cols;
  const double area = (double)(clb_round_up(c->rows, 16) * clb_round_up(c->cols, 16) * c->batch);
  const double rate = clb_is_double(gemm) ? rates->plain_double : rates->plain;
  const double cost = clb_parts(gemm) * clb_parts(gemm) *
                      (gemm->a.dtype == CLB_INT8           ? 2
                       : clb_dtype_size(gemm->a.dtype) < 4 ? 1.15
                                                           : 1);
  const double work = area * (double)k * cost / (rate * clb_cores_of(device)) +
                      1.6 * clb_memory_time(device, rates, bytes_of(c));
  const double reading = clb_memory_time(device, rates, bytes_of(&gemm->a) + bytes_of(&gemm->b));
  const bool is_sliced =
      k >= CLB_TILED_LEAST_SPLIT_K && area < (double)FULL_UNIT * clb_cores_of(device);
  const int64_t depth = is_sliced ? clb_max(CLB_TILED_LEAST_SLICE, k / CLB_TILED_MOST_MERGED) : k;
  const double waits = rates->kernel_time * (is_sliced ? 3 : 1) +
                       0.02 * (double)clb_min(depth, CLB_TILED_LEAST_SPLIT_K);
  return clb_with_launches(rates, overlap(work, reading) + waits, 1 + is_sliced * merging_launches);
}
