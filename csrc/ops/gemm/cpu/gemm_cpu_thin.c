// GemmCpuThin: a matrix times a few vectors, as long streams through memory.
// See kernels/gemm/cpu/gemm_cpu_thin.cl.
#include "ops/gemm/cpu/gemm_cpu_thin.h"

#include "ops/gemm/gemm.h"
#include "ops/gemm/split_k.h"
#include "problem/cpu.h"

enum { VECTOR_WIDTH, STREAMS, BLOCK_SIZE, ITEMS_PER_CORE };

const clb_parameter clb_thin_parameters[CLB_THIN_PARAMETERS] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [STREAMS] = {"STREAMS", 1, 16, CLB_VALUES(2, 4, 6, 8)},
    [BLOCK_SIZE] = {"BLOCK_SIZE", 16, 16384, CLB_VALUES(512, 1024, 2048, 4096, 8192)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 4)},
};

enum {
  MAX_PIECE_BYTES = 32 << 10,     // a work-item has two pieces on its stack
  LEAST_SHARE_BYTES = 256 << 10,  // of the matrix, for one work-item
  // A work-item reads at least a page of each column. Longer runs are faster still, and worth a
  // second launch where its share is large.
  LONG_RUN_BYTES = 32 << 10,
  LARGE_SHARE_BYTES = 4 << 20,
  MAX_WIDTH = 8,
  MOST_PASSES = 3,       // over 8-bit weights, which take less time than a widened copy
  LARGE_SIZE = 1 << 15,  // elements of the long operand
  LEAST_THIN_RUN_BYTES = 256,
  LEAST_THIN_DEPTH = 32,
  LEAST_THIN_STREAMS = 3,
};

// c^T = b^T a^T, so a c of few rows is one of few columns.
static clb_gemm_problem upright(const clb_gemm_problem *gemm) {
  return gemm->c.rows < gemm->c.cols ? clb_gemm_transpose(gemm) : *gemm;
}

static bool is_read_by_columns(const clb_view *a) {
  return clb_view_is_column_major(a) && a->rows > 1;
}

// The view whose rows are read from end to end.
static clb_view runs_of(const clb_view *a) {
  return is_read_by_columns(a) ? clb_view_transpose(*a) : *a;
}

// Whether it is worth a program of its own.
static bool is_large(const clb_gemm_problem *gemm) {
  return gemm->c.batch * gemm->c.rows >= LARGE_SIZE / gemm->a.cols;
}

// The columns of c share the registers.
static int64_t most_streams(const clb_device *device, const clb_view *c) {
  return clb_cpu_sums(device) / clb_ceil_power_of_two(c->cols) / clb_dtype_parts(c->dtype);
}

static bool streams_well(const clb_device *device, const clb_gemm_problem *gemm) {
  const clb_view *a = &gemm->a;
  const clb_view runs = runs_of(a);
  // A row-major c is stored one element at a time, which only long sums repay.
  return runs.col_stride == 1 && runs.cols * clb_accumulator_size(gemm) >= LEAST_THIN_RUN_BYTES &&
         (gemm->c.row_stride == 1 || a->cols >= LEAST_THIN_DEPTH) &&
         most_streams(device, &gemm->c) >= LEAST_THIN_STREAMS;
}

static int64_t most_columns(const clb_gemm_problem *gemm) {
  const bool has_narrow_a = clb_dtype_size(gemm->a.dtype) < clb_dtype_size(gemm->b.dtype);
  return has_narrow_a && is_large(gemm) ? MOST_PASSES * MAX_WIDTH : MAX_WIDTH;
}

static clb_fit thin_fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *given = clb_as_gemm(problem);
  const clb_gemm_problem turned = upright(given);
  const clb_view *c = &turned.c;
  if (device->type != CLB_CPU || c->cols > most_columns(&turned)) return CLB_DECLINES;
  const bool is_mixed =
      given->a.dtype != given->b.dtype;  // which other families must convert first
  const bool suits =
      is_large(&turned) && (c->cols == 1 || is_mixed || streams_well(device, &turned));
  return suits ? CLB_BEST_FIT : CLB_POOR_FIT;
}

clb_parameters clb_thin_defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_dtype dtype = gemm->a.dtype;
  const int64_t piece_bytes =
      clb_clamp(clb_floor_power_of_two(device->level1_bytes), 4 << 10, MAX_PIECE_BYTES);
  return (clb_parameters){{
      [VECTOR_WIDTH] = clb_cpu_vector_width(device, dtype),
      [STREAMS] = 4,
      [BLOCK_SIZE] = (int)(piece_bytes / clb_accumulator_size(gemm)),
      [ITEMS_PER_CORE] = 1,
  }};
}

const char *clb_thin_violation(const clb_device *device, const clb_problem *problem,
                               const int *values) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  (void)device;
  if (!clb_is_power_of_two(values[VECTOR_WIDTH])) return "VECTOR_WIDTH must be a power of two";
  if (!clb_divides(values[VECTOR_WIDTH], values[BLOCK_SIZE])) {
    return "VECTOR_WIDTH must divide BLOCK_SIZE";
  }
  if (values[BLOCK_SIZE] * clb_accumulator_size(gemm) > MAX_PIECE_BYTES) {
    return "BLOCK_SIZE sums must fit in 32 KiB";
  }
  return NULL;
}

typedef struct {
  int vector_width, width, streams, piece_size;
  bool by_columns;
  int64_t batch_parts, row_parts, slices;
} plan;

// The largest divisor of `workers` that is at most `most`, or 1.
static int64_t equal_parts(int64_t workers, int64_t most) {
  int64_t parts = clb_clamp(most, 1, workers);
  while (workers % parts != 0) parts--;
  return parts;
}

// An accumulator takes a term for each column of a strided row, for each turn of the streams of
// columns, and for each piece of a row that is read in vectors.
static int64_t longest_slice(const plan *plan, const clb_gemm_problem *gemm) {
  const int64_t per_term = plan->by_columns          ? plan->streams
                           : gemm->a.col_stride == 1 ? plan->piece_size
                                                     : 1;
  return per_term * clb_longest_sum(gemm);
}

// Matrices and rows are shared out first, since slices of the columns cost a second launch.
static void share_out(plan *plan, const clb_device *device, const clb_gemm_problem *gemm,
                      int per_core) {
  const clb_view *a = &gemm->a;
  const int64_t batch = gemm->c.batch;
  const int64_t element_bytes = (int64_t)clb_dtype_size(a->dtype);
  const double bytes = (double)(batch * a->rows) * (double)(a->cols * element_bytes);
  int64_t workers = clb_cpu_workers(device, per_core, bytes / LEAST_SHARE_BYTES);
  const int64_t run_bytes =
      bytes / (double)workers > LARGE_SHARE_BYTES ? LONG_RUN_BYTES / plan->width : CLB_PAGE_BYTES;
  const int64_t least_rows =
      plan->by_columns ? run_bytes / element_bytes : (int64_t)4 * plan->streams * plan->width;

  plan->batch_parts = clb_min(batch, workers);
  workers /= plan->batch_parts;
  plan->row_parts = equal_parts(workers, a->rows / least_rows);
  const int64_t least_slices = clb_ceil_div(a->cols, longest_slice(plan, gemm));
  plan->slices = clb_round_up(least_slices, workers / plan->row_parts);
}

// The length of a's runs if the kernel is to take them as points, or 0. There are so many of them
// that share_out never cuts one.
static int point_size(const clb_gemm_problem *gemm) {
  const clb_view runs = runs_of(&gemm->a);
  const bool are_points = (runs.cols == 2 || runs.cols == 3) && runs.col_stride == 1 &&
                          runs.row_stride == runs.cols && gemm->c.cols == 1;
  return are_points && is_large(gemm) && !clb_dtype_is_complex(runs.dtype) ? (int)runs.cols : 0;
}

// Other runs that are shorter than a vector would be read one element at a time.
static int fitted_vector_width(const clb_gemm_problem *gemm, int widest) {
  if (!is_large(gemm) || point_size(gemm)) return widest;
  const int64_t reals = runs_of(&gemm->a).cols * clb_dtype_parts(gemm->a.dtype);
  return (int)clb_clamp(clb_floor_power_of_two(reals), 2, widest);
}

static plan make_plan(const clb_device *device, const clb_gemm_problem *gemm, const int *values) {
  const int64_t width = clb_ceil_power_of_two(gemm->c.cols);
  const int64_t room = most_streams(device, &gemm->c);
  plan plan = {
      .vector_width = fitted_vector_width(gemm, values[VECTOR_WIDTH]),
      .width = (int)width,
      .streams = width == 1 ? values[STREAMS] : (int)clb_clamp(room, 1, values[STREAMS]),
      .piece_size = (int)clb_round_up(values[BLOCK_SIZE] / width, values[VECTOR_WIDTH]),
      .by_columns = is_read_by_columns(&gemm->a),
  };
  share_out(&plan, device, gemm, values[ITEMS_PER_CORE]);
  return plan;
}

static clb_status launch(clb_call *call, const clb_gemm_problem *gemm, const plan *plan,
                         clb_buffer partial, bool is_second) {
  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemm/cpu/gemm_cpu_thin.cl", "gemv", gemm);
  clb_define(&kernel, "VECTOR_WIDTH", plan->vector_width);
  clb_define(&kernel, "WIDTH", plan->width);
  clb_define(&kernel, "POINT_SIZE", point_size(gemm));
  clb_define(&kernel, "STREAMS", plan->streams);
  clb_define(&kernel, "PIECE_SIZE", plan->piece_size);
  clb_pass_int(&kernel, gemm->c.rows);
  clb_pass_int(&kernel, gemm->c.cols);
  clb_pass_long(&kernel, gemm->a.cols);
  clb_pass_int(&kernel, gemm->c.batch);
  clb_pass_epilogue(&kernel, gemm);
  clb_pass_view(&kernel, &gemm->a);
  clb_pass_view(&kernel, &gemm->b);
  clb_pass_view(&kernel, &gemm->c);
  clb_pass_int(&kernel, gemm->a.conjugate);
  clb_pass_int(&kernel, gemm->b.conjugate);
  clb_pass_int(&kernel, plan->by_columns);
  clb_pass_int(&kernel, plan->batch_parts);
  clb_pass_int(&kernel, plan->row_parts);
  clb_pass_int(&kernel, plan->slices);
  clb_pass_buffer(&kernel, partial);
  clb_pass_int(&kernel, is_second);
  const int64_t groups = plan->batch_parts * plan->row_parts * (is_second ? 1 : plan->slices);
  return clb_launch(call, &kernel, groups, 1);
}

static clb_status run_pass(clb_call *call, const clb_gemm_problem *gemm, const int *values) {
  const plan plan = make_plan(call->queue->device, gemm, values);
  clb_buffer partial = {0};
  if (plan.slices == 1) return launch(call, gemm, &plan, partial, false);

  const int64_t bytes = plan.slices * clb_view_size(&gemm->c) * clb_accumulator_size(gemm);
  CLB_TRY(clb_take_temporary(call, bytes, &partial));
  CLB_TRY(launch(call, gemm, &plan, partial, false));
  return launch(call, gemm, &plan, partial, true);
}

clb_status clb_thin_run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem turned = upright(clb_as_gemm(problem));
  if (turned.c.cols <= MAX_WIDTH) return run_pass(call, &turned, values);
  for (int64_t first = 0; first < turned.c.cols; first += MAX_WIDTH) {
    clb_gemm_problem pass = turned;
    clb_slice_product(&pass, CLB_COLS_AXIS, first, clb_min(MAX_WIDTH, turned.c.cols - first));
    CLB_TRY(run_pass(call, &pass, values));
    call->has_written = call->mode == CLB_RUN;
  }
  return CLB_OK;
}

const clb_family clb_gemm_cpu_thin = {
    .name = "GemmCpuThin",
    .operation = &clb_gemm_operation,
    .parameters = clb_thin_parameters,
    .parameter_count = CLB_THIN_PARAMETERS,
    .tuning_shape = {.m = 2048, .n = 4, .k = 2048, .batch = 1},
    .follows_shape = true,
    .mixes_inputs = true,
    .fit = thin_fit,
    .defaults = clb_thin_defaults,
    .violation = clb_thin_violation,
    .run = clb_thin_run,
};
