// GemvCpu and GemmCpuThin: a matrix times one vector, or times a few, as long streams through
// memory. See kernels/cpu/gemv.cl.
#include "families/cpu/cores.h"
#include "families/split_k.h"

enum { VECTOR_WIDTH, STREAMS, BLOCK_SIZE, ITEMS_PER_CORE, PARAMETER_COUNT };

static const clb_parameter parameters[PARAMETER_COUNT] = {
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
  LARGE_SIZE = 1 << 15,  // elements of the long operand
  LEAST_THIN_RUN_BYTES = 256,
  LEAST_THIN_DEPTH = 32,
  LEAST_THIN_STREAMS = 3,
};

// c^T = b^T a^T, so a c of few rows is one of few columns.
static clb_problem upright(const clb_problem *problem) {
  return problem->c.rows < problem->c.cols ? clb_product_transpose(problem) : *problem;
}

static bool is_read_by_columns(const clb_view *a) {
  return clb_view_is_column_major(a) && a->rows > 1;
}

// The view whose rows are read from end to end.
static clb_view runs_of(const clb_view *a) {
  return is_read_by_columns(a) ? clb_view_transpose(*a) : *a;
}

// Whether it is worth a program of its own.
static bool is_large(const clb_problem *problem) {
  return problem->c.batch * problem->c.rows >= LARGE_SIZE / problem->a.cols;
}

// The columns of c share the registers.
static int64_t most_streams(const clb_device *device, const clb_view *c) {
  return clb_cpu_sums(device) / clb_ceil_power_of_two(c->cols) / clb_dtype_parts(c->dtype);
}

static bool streams_well(const clb_device *device, const clb_problem *problem) {
  const clb_view *a = &problem->a;
  const clb_view runs = runs_of(a);
  // A row-major c is stored one element at a time, which only long sums repay.
  return runs.col_stride == 1 && runs.cols * clb_number_size(problem) >= LEAST_THIN_RUN_BYTES &&
         (problem->c.row_stride == 1 || a->cols >= LEAST_THIN_DEPTH) &&
         most_streams(device, &problem->c) >= LEAST_THIN_STREAMS;
}

static clb_fit thin_fit(const clb_device *device, const clb_problem *given) {
  const clb_problem problem = upright(given);
  const clb_view *c = &problem.c;
  if (device->type != CLB_CPU || c->cols > MAX_WIDTH) return CLB_DECLINES;
  const bool suits = is_large(&problem) && (c->cols == 1 || streams_well(device, &problem));
  return suits ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_dtype dtype = problem->a.dtype;
  const int64_t piece_bytes =
      clb_clamp(clb_floor_power_of_two(device->level1_bytes), 4 << 10, MAX_PIECE_BYTES);
  return (clb_parameters){{
      [VECTOR_WIDTH] = clb_cpu_vector_width(device, dtype),
      [STREAMS] = 4,
      [BLOCK_SIZE] = (int)(piece_bytes / clb_number_size(problem)),
      [ITEMS_PER_CORE] = 1,
  }};
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)device;
  if (!clb_is_power_of_two(values[VECTOR_WIDTH])) return "VECTOR_WIDTH must be a power of two";
  if (!clb_divides(values[VECTOR_WIDTH], values[BLOCK_SIZE])) {
    return "VECTOR_WIDTH must divide BLOCK_SIZE";
  }
  if (values[BLOCK_SIZE] * clb_number_size(problem) > MAX_PIECE_BYTES) {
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
static int64_t longest_slice(const plan *plan, const clb_problem *problem) {
  const int64_t per_term = plan->by_columns             ? plan->streams
                           : problem->a.col_stride == 1 ? plan->piece_size
                                                        : 1;
  return per_term * clb_longest_sum(problem);
}

// Matrices and rows are shared out first, since slices of the columns cost a second launch.
static void share_out(plan *plan, const clb_device *device, const clb_problem *problem,
                      int per_core) {
  const clb_view *a = &problem->a;
  const int64_t batch = problem->c.batch;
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
  const int64_t least_slices = clb_ceil_div(a->cols, longest_slice(plan, problem));
  plan->slices = clb_round_up(least_slices, workers / plan->row_parts);
}

// The length of a's runs if the kernel is to take them as points, or 0. There are so many of them
// that share_out never cuts one.
static int point_size(const clb_problem *problem) {
  const clb_view runs = runs_of(&problem->a);
  const bool are_points = (runs.cols == 2 || runs.cols == 3) && runs.col_stride == 1 &&
                          runs.row_stride == runs.cols && problem->c.cols == 1;
  return are_points && is_large(problem) && !clb_dtype_is_complex(runs.dtype) ? (int)runs.cols : 0;
}

// Other runs that are shorter than a vector would be read one element at a time.
static int fitted_vector_width(const clb_problem *problem, int widest) {
  if (!is_large(problem) || point_size(problem)) return widest;
  const int64_t reals = runs_of(&problem->a).cols * clb_dtype_parts(problem->a.dtype);
  return (int)clb_clamp(clb_floor_power_of_two(reals), 2, widest);
}

static plan make_plan(const clb_device *device, const clb_problem *problem, const int *values) {
  const int64_t width = clb_ceil_power_of_two(problem->c.cols);
  const int64_t room = most_streams(device, &problem->c);
  plan plan = {
      .vector_width = fitted_vector_width(problem, values[VECTOR_WIDTH]),
      .width = (int)width,
      .streams = width == 1 ? values[STREAMS] : (int)clb_clamp(room, 1, values[STREAMS]),
      .piece_size = (int)clb_round_up(values[BLOCK_SIZE] / width, values[VECTOR_WIDTH]),
      .by_columns = is_read_by_columns(&problem->a),
  };
  share_out(&plan, device, problem, values[ITEMS_PER_CORE]);
  return plan;
}

static clb_status launch(clb_call *call, const clb_problem *problem, const plan *plan,
                         clb_buffer partial, bool is_second) {
  clb_kernel kernel;
  clb_kernel_init(&kernel, "cpu/gemv.cl", "gemv", problem->a.dtype, problem->c.dtype);
  clb_define(&kernel, "VECTOR_WIDTH", plan->vector_width);
  clb_define(&kernel, "WIDTH", plan->width);
  clb_define(&kernel, "POINT_SIZE", point_size(problem));
  clb_define(&kernel, "STREAMS", plan->streams);
  clb_define(&kernel, "PIECE_SIZE", plan->piece_size);
  clb_pass_int(&kernel, problem->c.rows);
  clb_pass_int(&kernel, problem->c.cols);
  clb_pass_long(&kernel, problem->a.cols);
  clb_pass_int(&kernel, problem->c.batch);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->alpha);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->beta);
  clb_pass_view(&kernel, &problem->a);
  clb_pass_view(&kernel, &problem->b);
  clb_pass_view(&kernel, &problem->c);
  clb_pass_int(&kernel, problem->a.conjugate);
  clb_pass_int(&kernel, problem->b.conjugate);
  clb_pass_int(&kernel, plan->by_columns);
  clb_pass_int(&kernel, plan->batch_parts);
  clb_pass_int(&kernel, plan->row_parts);
  clb_pass_int(&kernel, plan->slices);
  clb_pass_buffer(&kernel, partial);
  clb_pass_int(&kernel, is_second);
  const int64_t groups = plan->batch_parts * plan->row_parts * (is_second ? 1 : plan->slices);
  return clb_launch(&call->stream, &kernel, groups, 1);
}

static clb_status run(clb_call *call, const clb_problem *given, const int *values) {
  const clb_problem problem = upright(given);
  const plan plan = make_plan(call->stream.queue->device, &problem, values);
  clb_buffer partial = {0};
  if (plan.slices == 1) return launch(call, &problem, &plan, partial, false);

  const int64_t bytes = plan.slices * clb_view_size(&problem.c) * clb_number_size(given);
  CLB_TRY(clb_take_temporary(&call->stream, bytes, &partial));
  CLB_TRY(launch(call, &problem, &plan, partial, false));
  return launch(call, &problem, &plan, partial, true);
}

const clb_family clb_gemv_cpu = {
    .name = "GemvCpu",
    .operation = CLB_GEMV,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1},
    .follows_shape = true,
    .fit = clb_cpu_fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};

const clb_family clb_gemm_cpu_thin = {
    .name = "GemmCpuThin",
    .operation = CLB_GEMM,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 4, .k = 2048, .batch = 1},
    .follows_shape = true,
    .fit = thin_fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
