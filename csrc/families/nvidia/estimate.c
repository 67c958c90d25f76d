// A model of a product's time, from which tiles, slices and the family follow where nothing was
// measured. Times are in microseconds and rates are for one compute unit, as an H100 has them.

#include <math.h>

#include "families/nvidia/units.h"
#include "families/tiling.h"

static const double matrix_rate = 3.1e6;  // 16-bit multiply-adds
static const double plain_rate = 1.5e5;   // float32 multiply-adds
static const double cache_rate = 5.5e4;   // bytes from the second-level cache
static const double memory_rate = 2.1e4;  // bytes, while every unit is at work
static const double launch_time = 4;

enum { MOST_SLICES = 256, LEAST_SLICE_STEPS = 2 };

static double bytes_of(const clb_view *view) {
  const clb_view distinct = clb_view_distinct(*view);
  return (double)clb_view_size(&distinct) * (double)clb_dtype_size(view->dtype);
}

static double memory_time(const clb_device *device, double bytes) {
  return bytes / (memory_rate * device->compute_units);
}

// The multiply-adds of 16 bits that a real one is worth.
static double cost_of(const clb_problem *problem) {
  if (clb_is_split(problem)) return 6;
  return clb_is_double(problem) ? 13 : clb_stored_size(problem) / 2.0;
}

// The stored bytes for each of an operand's own.
static double growth(const clb_problem *problem, bool is_b) {
  if (clb_is_double(problem)) return 1;
  return (clb_is_split(problem) ? 1.5 : 1) * (is_b ? clb_parts(problem) : 1);
}

// A choice holds for every offset, so the estimate takes the best.
static double packed_bytes(const clb_problem *problem, clb_view operand, bool is_b) {
  operand.offset = 0;
  operand.buffer.host = NULL;
  if (!clb_needs_packing(problem, &operand)) return 0;
  return bytes_of(&operand) * (1 + growth(problem, is_b));
}

static double packing_time(const clb_device *device, const clb_problem *problem) {
  const double bytes = packed_bytes(problem, problem->a, false) +
                       packed_bytes(problem, clb_view_transpose(problem->b), true);
  return bytes > 0 ? launch_time + memory_time(device, bytes) : 0;
}

static int64_t step_count(const clb_problem *problem, const clb_division *division) {
  return clb_ceil_div(problem->a.cols * clb_parts(problem), division->tile_k);
}

static int64_t tile_count(const clb_problem *problem, const clb_division *division) {
  return clb_tile_count(&problem->c, division->tile_m, division->tile_n / clb_parts(problem));
}

static double step_time(const clb_problem *problem, const clb_division *division) {
  const double area = (double)division->tile_m * division->tile_n;
  const double lines = division->tile_m + division->tile_n;
  return division->tile_k *
         fmax(area * cost_of(problem) / (matrix_rate * division->efficiency),
              lines * clb_stored_size(problem) * clb_planes(problem) / cache_rate);
}

static double sliced_time(const clb_device *device, const clb_problem *problem,
                          const clb_division *division, int64_t slices) {
  const double steps = (double)clb_ceil_div(step_count(problem, division), slices);
  const double waves =
      (double)clb_ceil_div(tile_count(problem, division) * slices, device->compute_units);
  const double work = waves * (steps * step_time(problem, division) + division->task_time);
  const double inputs = bytes_of(&problem->a) * growth(problem, false) +
                        bytes_of(&problem->b) * growth(problem, true);
  const double time = fmax(work, memory_time(device, inputs + bytes_of(&problem->c)));
  if (slices == 1) return time;
  const double sums = (double)(slices * clb_view_size(&problem->c) * clb_number_size(problem));
  return time + launch_time + memory_time(device, 1.5 * sums);
}

// Tries the counts that fill one, two or three waves.
static int64_t best_slices(const clb_device *device, const clb_problem *problem,
                           const clb_division *division) {
  if (division->slices > 0) return division->slices;
  const int64_t most = clb_min(MOST_SLICES, step_count(problem, division) / LEAST_SLICE_STEPS);
  int64_t best = 1;
  double least_time = sliced_time(device, problem, division, 1);
  for (int64_t waves = 1; waves <= 3; waves++) {
    const int64_t slices =
        clb_min(most, waves * device->compute_units / tile_count(problem, division));
    const double time = slices > 1 ? sliced_time(device, problem, division, slices) : INFINITY;
    if (time < least_time) best = slices, least_time = time;
  }
  return best;
}

int64_t clb_units_slice_depth(const clb_device *device, const clb_problem *problem,
                              const clb_division *division) {
  const int64_t slices = best_slices(device, problem, division);
  return clb_ceil_div(step_count(problem, division), slices) * division->tile_k /
         clb_parts(problem);
}

double clb_units_time(const clb_device *device, const clb_problem *problem,
                      const clb_division *division) {
  return division->start_time + packing_time(device, problem) +
         sliced_time(device, problem, division, best_slices(device, problem, division));
}

double clb_plain_time(const clb_device *device, const clb_problem *problem) {
  const clb_view *c = &problem->c;
  const double area = (double)(clb_round_up(c->rows, 16) * clb_round_up(c->cols, 16) * c->batch);
  const double cost = (double)clb_number_size(problem) / 4 * clb_parts(problem);
  const double work = area * (double)problem->a.cols * cost / (plain_rate * device->compute_units);
  const double bytes = bytes_of(&problem->a) + bytes_of(&problem->b) + bytes_of(c);
  return launch_time + fmax(work, memory_time(device, bytes));
}
