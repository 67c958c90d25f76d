// Invert: the diagonal blocks of trsm. It applies their inverses by substitution, because a product
// with a computed inverse is not backward stable.

#include "families/invert.h"

#include "families/cpu/cores.h"
#include "families/operation.h"

enum { ROWS };  // that a work-item holds in registers
enum { GPU_COLS = 32, GPU_GROUP_SIZE = 256, PANEL_PAD = 4 };
enum { MOST_TILE_VECTORS = 4, LEAST_SHARE = 1 << 15 };

static const clb_parameter parameters[] = {
    [ROWS] = {"INTERNAL_BLOCK_SIZE", 1, 32, CLB_VALUES(2, 3, 4, 6, 8, 16)},
};

// A work-group solves `cols` columns, with `workers` work-items on each.
typedef struct {
  int64_t cols, workers;
} group;

static bool group_fits(const clb_device *device, const clb_problem *problem, int rows, group g) {
  const int64_t numbers = rows * (rows * g.workers + PANEL_PAD + g.cols);
  return numbers * clb_number_size(problem) <= clb_min(device->local_bytes, 47 << 10);
}

static group group_of(const clb_device *device, const clb_problem *problem, int rows) {
  const int size = clb_group_size(device, GPU_GROUP_SIZE);
  group g = {.cols = clb_min(size, GPU_COLS)};
  g.workers = clb_min(size / g.cols, clb_ceil_div(CLB_INVERT_BLOCK, rows));
  while (g.workers > 1 && !group_fits(device, problem, rows, g)) g.workers /= 2;
  while (g.cols > 1 && !group_fits(device, problem, rows, g)) g.cols /= 2;
  return g;
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  if (device->type == CLB_CPU || group_fits(device, problem, values[ROWS], (group){1, 1})) {
    return NULL;
  }
  return "a block of INTERNAL_BLOCK_SIZE a side exceeds the device's local memory";
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  if (device->type == CLB_CPU)
    return (clb_parameters){{6 / (int)clb_dtype_parts(problem->a.dtype)}};
  // On AMD's cards, 16 complex rows spill out of the registers.
  clb_parameters chosen = {{clb_dtype_is_complex(problem->a.dtype) && !device->nvidia_sm ? 8 : 16}};
  while (chosen.values[ROWS] > 1 && objection(device, problem, chosen.values)) {
    chosen.values[ROWS] /= 2;
  }
  return chosen;
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device, (void)problem;
  return CLB_GOOD_FIT;
}

static clb_view reverse_rows(clb_view view) {
  view.offset += (view.rows - 1) * view.row_stride;
  view.row_stride = -view.row_stride;
  return view;
}

// With both of its axes reversed, an upper triangle is a lower one.
static clb_view lower_triangle(const clb_problem *problem) {
  if (problem->structure.lower) return problem->a;
  return clb_view_transpose(reverse_rows(clb_view_transpose(reverse_rows(problem->a))));
}

static void begin_kernel(clb_kernel *kernel, const char *file, const char *entry,
                         const clb_problem *problem) {
  const clb_view a = lower_triangle(problem);
  const clb_view *c = &problem->c;
  clb_kernel_init(kernel, file, entry, c->dtype, c->dtype);
  clb_define(kernel, "STORED", a.dtype);
  clb_pass_int(kernel, c->rows);
  clb_pass_int(kernel, c->cols);
  clb_pass_scalar(kernel, c->dtype, problem->alpha);
  clb_pass_view(kernel, &a);
  clb_pass_int(kernel, a.conjugate);
  clb_pass_int(kernel, problem->structure.unit_diagonal);
  clb_pass_view(kernel, &problem->b);
  clb_pass_view(kernel, c);
}

static clb_status run_in_groups(clb_stream *stream, clb_problem problem, int rows) {
  if (!problem.structure.lower) {
    problem.b = reverse_rows(problem.b);
    problem.c = reverse_rows(problem.c);
  }
  const group g = group_of(stream->queue->device, &problem, rows);
  clb_kernel kernel;
  begin_kernel(&kernel, "invert.cl", "invert", &problem);
  clb_define(&kernel, "ROWS", rows);
  clb_define(&kernel, "COLS", (int)g.cols);
  clb_define(&kernel, "WORKERS", (int)g.workers);
  return clb_launch(stream, &kernel, clb_ceil_div(problem.c.cols, g.cols),
                    (int)(g.cols * g.workers));
}

static clb_status run_on_cores(clb_stream *stream, const clb_problem *problem, int rows,
                               bool solves) {
  const clb_device *device = stream->queue->device;
  const clb_view *c = &problem->c;
  const int64_t parts = clb_dtype_parts(c->dtype);
  const int width = clb_cpu_vector_width(device, c->dtype);
  const int64_t vectors = clb_clamp(clb_cpu_sums(device) / (rows * parts), 1, MOST_TILE_VECTORS);
  const int64_t cols = vectors * width / parts;
  const int64_t workers =
      clb_min(clb_ceil_div(c->cols, cols),
              clb_cpu_workers(device, 1, clb_invert_traits.work(problem) / width / LEAST_SHARE));

  const int64_t side = clb_round_up(c->rows, rows);
  const int64_t numbers = (c->rows + 2L * rows) * cols + side * (side + rows) / 2;
  const int64_t share = clb_round_up(numbers, CLB_PAGE_BYTES / clb_number_size(problem));
  clb_buffer scratch;
  CLB_TRY(clb_take_temporary(stream, workers * share * clb_number_size(problem), &scratch));

  clb_kernel kernel;
  begin_kernel(&kernel, "cpu/diagonal_block.cl", "diagonal_block", problem);
  clb_define(&kernel, "SOLVES", solves);
  clb_define(&kernel, "VECTOR_WIDTH", width);
  clb_define(&kernel, "TILE_ROWS", (int)(rows * parts));
  clb_define(&kernel, "TILE_VECTORS", (int)vectors);
  clb_pass_int(&kernel, !problem->structure.lower);
  clb_pass_buffer(&kernel, scratch);
  clb_pass_long(&kernel, share);
  return clb_launch(stream, &kernel, workers, 1);
}

clb_status clb_multiply_block_on_cpu(clb_stream *stream, const clb_problem *problem) {
  const int rows = defaults(stream->queue->device, problem).values[ROWS];
  const int kept = stream->temporary_count;
  const clb_status status = run_on_cores(stream, problem, rows, false);
  clb_release_temporaries(stream, kept);
  return status;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  clb_stream *stream = &call->stream;
  return stream->queue->device->type == CLB_CPU ? run_on_cores(stream, problem, values[ROWS], true)
                                                : run_in_groups(stream, *problem, values[ROWS]);
}

const clb_family clb_invert = {
    .name = "Invert",
    .operation = CLB_INVERT,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
