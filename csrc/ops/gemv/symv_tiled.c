// SymvTiled: a full or packed triangle times a vector. See kernels/gemv/symv_tiled.cl.

#include "ops/gemm/split_k.h"
#include "ops/gemv/gemv.h"

enum { ITEMS_ALONG, ITEMS_ACROSS, LINES_PER_ITEM, VECTOR_WIDTH, PARAMETER_COUNT };

enum {
  LEAST_TILE_LINES = 8,  // each run of lines has a slice of the workspace
  MOST_RUNS = 32,        // of places
  LEAST_SIDE = 384,      // under which a second launch costs more than a second reading
};

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [ITEMS_ALONG] = {"ITEMS_ALONG", 1, 256, CLB_VALUES(16, 32, 64)},
    [ITEMS_ACROSS] = {"ITEMS_ACROSS", 1, 64, CLB_VALUES(4, 8, 16)},
    [LINES_PER_ITEM] = {"LINES_PER_ITEM", 1, 32, CLB_VALUES(4, 8, 16)},
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 1, 8, CLB_VALUES(1, 2, 4, 8)},
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  (void)device;
  const clb_structure *structure = &clb_as_gemv(problem)->structure;
  if (structure->form == CLB_GENERAL || structure->storage == CLB_BAND) return CLB_DECLINES;
  return product->a.rows > LEAST_SIDE ? CLB_GOOD_FIT : CLB_POOR_FIT;
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const int64_t along = values[ITEMS_ALONG];
  const int64_t across = values[ITEMS_ACROSS];
  const int64_t shared =
      across * clb_max(2 * along * values[VECTOR_WIDTH], values[LINES_PER_ITEM] * (along + 1));
  if (!clb_is_power_of_two(values[VECTOR_WIDTH])) return "VECTOR_WIDTH must be a power of two";
  if (across * values[LINES_PER_ITEM] < LEAST_TILE_LINES)
    return "ITEMS_ACROSS x LINES_PER_ITEM must be at least 8";
  if (along * across > device->max_group_size)
    return "ITEMS_ALONG x ITEMS_ACROSS exceeds the device's work-group size";
  if (shared * clb_accumulator_size(product) > device->local_bytes)
    return "a tile's sums exceed the device's local memory";
  return NULL;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  clb_parameters chosen = {{[ITEMS_ALONG] = 32,
                            [ITEMS_ACROSS] = 8,
                            [LINES_PER_ITEM] = 8,
                            [VECTOR_WIDTH] = clb_vector_width(product->a.dtype)}};
  int *values = chosen.values;
  while (values[ITEMS_ALONG] > 1 && violation(device, problem, values)) {
    values[values[ITEMS_ACROSS] > 1 ? ITEMS_ACROSS : ITEMS_ALONG] /= 2;
  }
  return chosen;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem *whole = clb_as_gemm(problem);
  const clb_lines lines = clb_lines_of(&whole->a, &clb_as_gemv(problem)->structure);
  const int64_t n = whole->a.rows;
  const int64_t depth =
      clb_round_up(clb_ceil_div(n, MOST_RUNS), (int64_t)values[ITEMS_ALONG] * values[VECTOR_WIDTH]);
  const int64_t place_runs = clb_ceil_div(n, depth);
  const int64_t line_runs = clb_ceil_div(n, (int64_t)values[ITEMS_ACROSS] * values[LINES_PER_ITEM]);
  const int64_t slices =
      clb_lines_are_dotted(&lines) * place_runs + clb_lines_are_added(&lines) * line_runs;
  clb_gemm_problem sliced;
  CLB_TRY(clb_slices_begin(call, whole, slices, &sliced));

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemv/symv_tiled.cl", "symv", &sliced);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), values);
  clb_pass_structured_gemv(&kernel, &sliced, &lines);
  clb_pass_int(&kernel, depth);
  clb_pass_int(&kernel,
               lines.curve == 0 && clb_view_rows_are_aligned(&lines.view, values[VECTOR_WIDTH]));
  CLB_TRY(clb_launch(call, &kernel, place_runs * line_runs,
                     values[ITEMS_ALONG] * values[ITEMS_ACROSS]));
  return clb_slices_end(call, whole, &sliced);
}

const clb_family clb_symv_tiled = {
    .name = "SymvTiled",
    .operation = &clb_gemv_operation,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 4096, .n = 4096, .k = 1, .batch = 1, .is_structured = true},
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
