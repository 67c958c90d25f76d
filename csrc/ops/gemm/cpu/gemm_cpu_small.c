// GemmCpuSmall: tiles that read small operands in place. See kernels/gemm/cpu/gemm_cpu_small.cl.
#include "ops/gemm/gemm.h"
#include "problem/cpu.h"

// The first three are limits, within which the tile is fitted to c.
enum { VECTOR_WIDTH, TILE_VECTORS, TILE_SUMS, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [TILE_VECTORS] = {"TILE_VECTORS", 2, 8, CLB_VALUES(2, 3, 4)},
    [TILE_SUMS] = {"TILE_SUMS", 4, 32, CLB_VALUES(8, 12, 16, 24)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 4)},
};

enum {
  MAX_SIDE = 256,    // of b
  SHORT_DEPTH = 64,  // longer sums repay GemmCpu's packing and prefetching
  MAX_TILE_ROWS = 8,
  LEAST_ROWS = 512,       // in the whole batch; fewer are not worth a program of their own
  LEAST_SHARE = 1 << 15,  // multiply-adds of whole vectors, for one work-item
  UPDATE_COST = 8,        // of one vector of c, in those multiply-adds
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_view *b = &gemm->b;
  const clb_view *c = &gemm->c;
  if (device->type != CLB_CPU || c->cols < 2 || c->col_stride != 1 ||
      clb_max(b->rows, b->cols) > MAX_SIDE) {
    return CLB_DECLINES;
  }
  const bool is_small = b->rows <= SHORT_DEPTH &&
                        b->rows * b->cols * clb_accumulator_size(gemm) <= device->level1_bytes / 2;
  // A 16-bit a would be widened one element at a time.
  const bool suits = is_small && c->batch * c->rows >= LEAST_ROWS && b->dtype == gemm->accumulator;
  return suits ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return (clb_parameters){{
      [VECTOR_WIDTH] = clb_cpu_vector_width(device, gemm->a.dtype),
      [TILE_VECTORS] = clb_cpu_sums(device) / 6,
      [TILE_SUMS] = clb_cpu_sums(device),
      [ITEMS_PER_CORE] = 1,
  }};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device, (void)problem;
  if (!clb_is_power_of_two(values[VECTOR_WIDTH])) return "VECTOR_WIDTH must be a power of two";
  if (2 * values[TILE_VECTORS] > values[TILE_SUMS]) {
    return "TILE_SUMS must be at least twice TILE_VECTORS";
  }
  return NULL;
}

typedef struct {
  int width, vectors, rows;  // rows of registers, of which a complex row takes two
} tile;

static tile fit_tile(const clb_view *c, const int *values) {
  const int64_t parts = clb_dtype_parts(c->dtype);
  const int64_t width = clb_min(values[VECTOR_WIDTH], clb_floor_power_of_two(c->cols * parts));
  const int64_t in_row = clb_ceil_div(c->cols * parts, width);
  const int64_t vectors = clb_ceil_div(in_row, clb_ceil_div(in_row, values[TILE_VECTORS]));
  const int64_t most_rows = c->rows <= MAX_TILE_ROWS / 2 ? MAX_TILE_ROWS / 2 : MAX_TILE_ROWS;
  const int64_t rows = clb_min(most_rows, values[TILE_SUMS] / vectors / parts);
  return (tile){(int)width, (int)vectors, (int)(rows * parts)};
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_view *b = &gemm->b;
  const clb_view *c = &gemm->c;
  const tile tile = fit_tile(c, values);
  const int64_t parts = clb_dtype_parts(c->dtype);
  const double cost = (double)(clb_view_size(c) * parts * parts) / tile.width;
  const int64_t workers = clb_cpu_workers(call->queue->device, values[ITEMS_PER_CORE],
                                          cost * (double)(b->rows + UPDATE_COST) / LEAST_SHARE);

  const int64_t number_bytes = clb_accumulator_size(gemm);
  const bool in_place = b->col_stride == 1 && b->dtype == gemm->accumulator;
  // Cores that wrote to one page would take its cache lines from each other as they prefetch.
  const int64_t share =
      in_place ? 0 : clb_round_up(b->rows * b->cols, CLB_PAGE_BYTES / number_bytes);
  clb_buffer scratch = {0};
  if (share) CLB_TRY(clb_take_temporary(call, workers * share * number_bytes, &scratch));

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemm/cpu/gemm_cpu_small.cl", "gemm_small", gemm);
  clb_define(&kernel, "VECTOR_WIDTH", tile.width);
  clb_define(&kernel, "TILE_VECTORS", tile.vectors);
  clb_define(&kernel, "TILE_ROWS", tile.rows);
  clb_pass_gemm(&kernel, gemm);
  clb_pass_int(&kernel, gemm->a.conjugate);
  clb_pass_int(&kernel, b->conjugate);
  clb_pass_buffer(&kernel, scratch);
  clb_pass_int(&kernel, share);
  return clb_launch(call, &kernel, workers, 1);
}

const clb_family clb_gemm_cpu_small = {
    .name = "GemmCpuSmall",
    .operation = &clb_gemm_operation,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 32, .n = 32, .k = 32, .batch = 1024},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
