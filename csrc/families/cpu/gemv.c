// GemvCpu: a matrix-vector product as a few long streams through memory. See kernels/cpu/gemv.cl.
#include "families/cpu/cores.h"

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
  PAGE_BYTES = 4 << 10,
  LONG_RUN_BYTES = 32 << 10,
  LARGE_SHARE_BYTES = 4 << 20,
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_dtype dtype = problem->a.dtype;
  const int64_t piece_bytes =
      clb_clamp(clb_floor_power_of_two(device->level1_bytes), 4 << 10, MAX_PIECE_BYTES);
  return (clb_parameters){{
      [VECTOR_WIDTH] = clb_cpu_vector_width(device, dtype),
      [STREAMS] = (int)(clb_cpu_parts(dtype) == 2 ? 4 : 6),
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
  bool by_columns;
  int64_t row_parts, slices;
} plan;

// Rows are shared out first, since slices of the columns cost a second launch.
static plan make_plan(const clb_device *device, const clb_view *a, const int *values) {
  const int64_t element_bytes = (int64_t)clb_dtype_size(a->dtype);
  const double bytes = (double)a->rows * (double)a->cols * (double)element_bytes;
  const int64_t workers =
      clb_cpu_workers(device, values[ITEMS_PER_CORE], bytes / LEAST_SHARE_BYTES);
  const bool by_columns = clb_view_is_column_major(a) && a->rows > 1;
  const int64_t run_bytes =
      bytes / (double)workers > LARGE_SHARE_BYTES ? LONG_RUN_BYTES : PAGE_BYTES;
  const int64_t least_rows = by_columns ? run_bytes / element_bytes : (int64_t)4 * values[STREAMS];
  int64_t row_parts = clb_clamp(a->rows / least_rows, 1, workers);
  while (workers % row_parts != 0) row_parts--;
  return (plan){by_columns, row_parts, workers / row_parts};
}

static clb_status launch(clb_call *call, const clb_problem *problem, const int *values,
                         const plan *plan, clb_buffer partial, bool is_second) {
  clb_kernel kernel;
  clb_kernel_init(&kernel, "cpu/gemv.cl", "gemv", problem->a.dtype, problem->c.dtype);
  for (int i = 0; i < ITEMS_PER_CORE; i++) clb_define(&kernel, parameters[i].name, values[i]);
  clb_pass_problem(&kernel, problem);
  clb_pass_int(&kernel, problem->a.conjugate);
  clb_pass_int(&kernel, problem->b.conjugate);
  clb_pass_int(&kernel, plan->by_columns);
  clb_pass_int(&kernel, plan->row_parts);
  clb_pass_int(&kernel, plan->slices);
  clb_pass_buffer(&kernel, partial);
  clb_pass_int(&kernel, is_second);
  return clb_launch(&call->stream, &kernel, plan->row_parts * (is_second ? 1 : plan->slices), 1);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const plan plan = make_plan(call->stream.queue->device, &problem->a, values);
  clb_buffer partial = {0};
  if (plan.slices == 1) return launch(call, problem, values, &plan, partial, false);

  const int64_t bytes = plan.slices * problem->a.rows * clb_number_size(problem);
  CLB_TRY(clb_take_temporary(&call->stream, bytes, &partial));
  CLB_TRY(launch(call, problem, values, &plan, partial, false));
  return launch(call, problem, values, &plan, partial, true);
}

const clb_family clb_gemv_cpu = {
    .name = "GemvCpu",
    .operation = CLB_GEMV,
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1},
    .fit = clb_cpu_fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
