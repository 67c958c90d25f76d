#include "ops/gemm/matrix/emulated/residues.h"

#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum {
  REAL_PRODUCTS = 15,  // as in moduli.cl
  COMPLEX_PRODUCTS = 32,
  LONGEST_SUM = 1 << 15,  // that int32 holds
  GROUP_SIZE = 256,
  TILE_BYTES = 128,  // of a line, and the reals in a tile, as in residues.cl
  TILE_REALS = 4096,
  STRASSEN_PRODUCTS = 7,
  PANEL_ROWS = 4096,       // enough to fill several bands of tasks.cl
  WORDS = CLB_CELL_N / 4,  // of residues in a row, as in combine.cl
  COMBINED_ROWS = 32,
};

// How much longer the conversions take with Strassen's method, on Hopper.
static const double strassen_cost = 1.6;

// As SPAN in guard.cl.
static int64_t span_of(bool is_strassen) {
  return is_strassen ? 2 : 1;
}

static int products_each(const clb_gemm_problem *gemm, clb_gemm_method method, bool is_strassen) {
  if (method == CLB_MAGNITUDES) return clb_parts(gemm);
  if (is_strassen) return STRASSEN_PRODUCTS * REAL_PRODUCTS;
  return clb_parts(gemm) == 2 ? COMPLEX_PRODUCTS : REAL_PRODUCTS;
}

clb_gemm_problem clb_int8_products(const clb_gemm_problem *gemm, clb_gemm_method method,
                                   bool is_strassen) {
  const int64_t span = span_of(is_strassen);
  const int64_t m = clb_ceil_div(gemm->c.rows, span);
  const int64_t n = clb_ceil_div(gemm->c.cols, span);
  const int64_t batch = gemm->c.batch * products_each(gemm, method, is_strassen);
  const int64_t reals = method == CLB_MAGNITUDES ? clb_parts(gemm) : 1;
  const int64_t depth = clb_round_up(clb_ceil_div(reals * gemm->a.cols, span), TILE_BYTES);
  clb_gemm_problem products = clb_gemm_problem_of(
      (clb_scalar){1, 0}, clb_view_dense(CLB_UINT8, batch, m, depth),
      clb_view_matrix(CLB_UINT8, batch, depth, n, true), (clb_scalar){0, 0},
      clb_view_dense(CLB_UINT8, batch, clb_round_up(m, CLB_CELL_M), clb_round_up(n, CLB_CELL_N)),
      gemm->base.math);
  products.method = method;
  products.triangle = gemm->triangle;
  products.c.rows = m;
  products.c.cols = n;
  products.c.triangle = gemm->c.triangle;
  if (method == CLB_RESIDUES) {  // a line of zeros has magnitudes that are not
    products.a.triangle = gemm->a.triangle;
    products.b.triangle = gemm->b.triangle;
  }
  return products;
}

double clb_conversion_time(const clb_device *device, const clb_rates *rates,
                           const clb_gemm_problem *gemm, bool is_strassen) {
  const double bytes =
      clb_view_bytes(&gemm->a) + clb_view_bytes(&gemm->b) + clb_view_bytes(&gemm->c);
  const double residues = products_each(gemm, CLB_RESIDUES, false) / (8.0 * clb_parts(gemm));
  const double combining = 80.0 * (double)clb_view_size(&gemm->c) * clb_parts(gemm) /
                           (rates->plain_double * clb_cores_of(device));
  const double work = clb_memory_time(device, rates, bytes * (1 + residues)) + combining / 2;
  return 8 * rates->kernel_time + (is_strassen ? strassen_cost : 1) * work;
}

// What the steps of one product share.
typedef struct {
  clb_call *call;
  const clb_mainloop *loop;
  const int *parameters;
  bool is_strassen;
  clb_gemm_problem gemm;
  clb_guard guard;
  clb_buffer a, b, c;  // for the residues, and before that for the magnitudes
} emulation;

static bool takes_strassen(const emulation *job, clb_gemm_method method) {
  return job->is_strassen && method == CLB_RESIDUES;
}

static clb_gemm_problem products_of(const emulation *job, clb_gemm_method method) {
  clb_gemm_problem products = clb_int8_products(&job->gemm, method, takes_strassen(job, method));
  products.a.buffer = job->a;
  products.b.buffer = job->b;
  products.c.buffer = job->c;
  return products;
}

// Strassen's residues take 7/4 of the room, so those of a and c are made in panels of rows.
static emulation panel_of(emulation job, int64_t first_row) {
  if (!job.is_strassen) return job;
  clb_slice_product(&job.gemm, CLB_ROWS_AXIS, first_row,
                    clb_min(PANEL_ROWS, job.gemm.c.rows - first_row));
  job.guard.cells.first_row = (int32_t)first_row;
  return job;
}

// Only the first panel packs b.
static clb_status pack(const emulation *job, const clb_gemm_problem *products) {
  const clb_gemm_problem *gemm = &job->gemm;
  const bool is_strassen = takes_strassen(job, products->method);
  const int64_t depth = products->a.cols;
  const int64_t reals = products->method == CLB_RESIDUES ? clb_parts(gemm) : 1;
  const int64_t lines = TILE_REALS / TILE_BYTES / reals / span_of(is_strassen);
  const int64_t across = gemm->c.batch * (depth / TILE_BYTES);
  const int64_t a_pieces = clb_ceil_div(gemm->c.rows, lines) * across;
  const int64_t b_lines = job->guard.cells.first_row == 0 ? gemm->c.cols : 0;
  const int64_t pieces = a_pieces + clb_ceil_div(b_lines, lines) * across;
  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemm/matrix/emulated/residues.cl", "residues", gemm);
  clb_define(&kernel, "GROUP_SIZE", GROUP_SIZE);
  clb_define(&kernel, "STAND_IN", job->call->queue->device->type == CLB_CPU);
  clb_define(&kernel, "STRASSEN", is_strassen);
  clb_pass_operands(&kernel, gemm, a_pieces);
  clb_pass_guard(&kernel, products->method, &job->guard);
  clb_pass_int(&kernel, pieces);
  clb_pass_int(&kernel, depth);
  clb_pass_buffer(&kernel, job->a);
  clb_pass_buffer(&kernel, job->b);
  const int64_t groups =
      clb_packing_groups(job->call->queue->device, products->method, &job->guard, pieces);
  return clb_launch(job->call, &kernel, groups, GROUP_SIZE);
}

// In one slice, on operands that need no packing.
static clb_matrix_job job_of(const clb_gemm_problem *gemm, clb_guard guard) {
  return (clb_matrix_job){.whole = gemm,
                          .sliced = *gemm,
                          .slicing = {.slices = 1, .depth = gemm->a.cols},
                          .packed = {.a = gemm->a, .b_turned = clb_view_transpose(gemm->b)},
                          .guard = guard};
}

// A task of magnitudes must lie in one cell, as those of every family's defaults do.
static clb_status multiply_bytes(const emulation *job, clb_gemm_method method) {
  const clb_gemm_problem products = products_of(job, method);
  CLB_TRY(pack(job, &products));
  clb_matrix_job launch = job_of(&products, job->guard);
  launch.is_gaussian = clb_parts(&job->gemm) == 2;
  launch.is_strassen = takes_strassen(job, method);
  launch.products_each = products_each(&job->gemm, method, launch.is_strassen);
  if (method == CLB_RESIDUES)
    return clb_matrix_launch(job->call, job->loop, &launch, job->parameters);
  const clb_parameters own = job->loop->family->defaults(job->call->queue->device, &products.base);
  return clb_matrix_launch(job->call, job->loop, &launch, own.values);
}

static clb_status combine(const emulation *job) {
  const clb_view *c = &job->gemm.c;
  const clb_view residues = products_of(job, CLB_RESIDUES).c;
  // One row of Strassen's residues fills a work-item's registers, and smaller groups pack better.
  const int group_size = job->is_strassen ? GROUP_SIZE / 2 : GROUP_SIZE;
  const int rows = job->is_strassen ? group_size / WORDS : COMBINED_ROWS;
  const int span = (int)span_of(job->is_strassen);
  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemm/matrix/emulated/combine.cl", "combine", &job->gemm);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "ROWS", rows);
  clb_define(&kernel, "STRASSEN", job->is_strassen);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  clb_pass_int(&kernel, c->batch);
  clb_pass_guard(&kernel, CLB_RESIDUES, &job->guard);
  clb_pass_epilogue(&kernel, &job->gemm);
  clb_pass_view(&kernel, &residues);
  clb_pass_view(&kernel, c);
  clb_pass_int(&kernel, clb_view_rows_are_aligned(c, 2));
  clb_pass_int(&kernel, c->triangle);
  return clb_launch(job->call, &kernel, clb_tile_count(c, span * rows, span * CLB_CELL_N),
                    group_size);
}

// With a guard, only the cells that it refused.
static clb_status multiply_directly(const emulation *job, const clb_guard *guard) {
  const clb_mainloop *loop = job->loop->for_doubles;
  clb_gemm_problem gemm = job->gemm;
  gemm.method = CLB_DIRECT;
  const clb_parameters chosen = loop->family->defaults(job->call->queue->device, &gemm.base);
  if (!guard) return clb_matrix_multiply(job->call, loop, &gemm, chosen.values);
  clb_matrix_job launch = job_of(&gemm, *guard);
  return clb_matrix_launch(job->call, loop, &launch, chosen.values);
}

typedef struct {
  int64_t a, b, c;
} buffer_sizes;

static buffer_sizes sizes_of(const emulation *job) {
  const emulation panel = panel_of(*job, 0);
  const clb_gemm_problem residues = products_of(&panel, CLB_RESIDUES);
  const clb_gemm_problem magnitudes = products_of(job, CLB_MAGNITUDES);
  return (buffer_sizes){clb_max(clb_view_size(&residues.a), clb_view_size(&magnitudes.a)),
                        clb_view_size(&residues.b), residues.c.batch * residues.c.batch_stride};
}

static int64_t slice_depth_of(const clb_gemm_problem *gemm) {
  return clb_shorten_slices(gemm->a.cols, LONGEST_SUM, 1);
}

int64_t clb_strassen_bytes(const clb_gemm_problem *gemm) {
  const emulation job = {.is_strassen = true, .gemm = clb_slice_of(gemm, 0, slice_depth_of(gemm))};
  const buffer_sizes sizes = sizes_of(&job);
  return sizes.a + sizes.b + sizes.c;
}

static clb_status prepare(emulation *job) {
  const buffer_sizes sizes = sizes_of(job);
  CLB_TRY(clb_take_temporary(job->call, sizes.a, &job->a));
  CLB_TRY(clb_take_temporary(job->call, sizes.b, &job->b));
  CLB_TRY(clb_take_temporary(job->call, sizes.c, &job->c));
  return clb_guard_cells(job->call, &job->gemm, &job->guard);
}

static clb_status multiply_slice(emulation *job) {
  const clb_status status = prepare(job);
  if (status == CLB_NO_MEMORY) return multiply_directly(job, NULL);
  CLB_TRY(status);
  CLB_TRY(multiply_bytes(job, CLB_MAGNITUDES));
  for (int64_t row = 0; row < job->gemm.c.rows;) {
    const emulation panel = panel_of(*job, row);
    CLB_TRY(multiply_bytes(&panel, CLB_RESIDUES));
    CLB_TRY(combine(&panel));
    job->call->has_written = job->call->mode == CLB_RUN;
    row += panel.gemm.c.rows;
  }
  return multiply_directly(job, &job->guard);
}

clb_status clb_multiply_residues(clb_call *call, const clb_mainloop *loop,
                                 const clb_gemm_problem *gemm, const int *v, bool is_strassen) {
  const int64_t depth = slice_depth_of(gemm);
  const int64_t slices = clb_ceil_div(gemm->a.cols, depth);
  clb_gemm_problem sliced;
  CLB_TRY(clb_slices_begin(call, gemm, clb_can_sum_in_output(gemm) ? 1 : slices, &sliced));
  const int kept = call->temporary_count;
  for (int64_t i = 0; i < slices; i++) {
    emulation job = {call, loop, v, is_strassen, .gemm = clb_slice_of(&sliced, i, depth)};
    job.gemm.method = CLB_RESIDUES;
    CLB_TRY(multiply_slice(&job));
    call->has_written = call->mode == CLB_RUN;
    clb_release_temporaries(call, kept);
  }
  return clb_slices_end(call, gemm, &sliced);
}
