#include "ops/gemm/matrix/product.h"

#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum {
  LEAST_EMULATED_K = 64,  // a shorter sum has a smaller error than emulation can promise
  LONGEST_SIDE = 1 << 28  // kernels count stored elements in 32 bits
};

static bool is_countable(const clb_gemm_problem *gemm) {
  return clb_max(clb_max(gemm->c.rows, gemm->c.cols), gemm->a.cols) <= LONGEST_SIDE;
}

// Declining a mirrored input leaves it to GemmTiled, the one family that accepts it.
static bool can_serve(const clb_gemm_problem *gemm) {
  return is_countable(gemm) && !clb_has_mirrored_input(gemm);
}

bool clb_allows_direct(const clb_gemm_problem *gemm) {
  return can_serve(gemm) &&
         (clb_dtype_real(gemm->a.dtype) != CLB_FLOAT32 || gemm->base.math == CLB_MATH_FAST);
}

bool clb_allows_emulation(const clb_gemm_problem *gemm) {
  if (!can_serve(gemm) || gemm->a.cols < LEAST_EMULATED_K) return false;
  if (clb_is_double(gemm)) return gemm->base.math != CLB_MATH_IEEE;
  return clb_dtype_real(gemm->a.dtype) == CLB_FLOAT32 && gemm->base.math == CLB_MATH_ACCURATE;
}

// The longest vector, of up to 16 bytes, with which every row of c can be written; or 0.
static int alignment_of(const clb_view *c) {
  int width = 16 / (int)clb_dtype_size(c->dtype);
  if ((c->row_stride | clb_view_batch_bits(c)) < 0) width /= 2;  // bulk copies cannot go backwards
  while (width > 0 && !clb_view_rows_are_aligned(c, width)) width /= 2;
  return width;
}

// Slices in a temporary lie as a product's do.
static int64_t image_jump_of(const clb_matrix_job *job) {
  const clb_implicit *implicit = job->whole->implicit;
  return implicit && job->sliced.c.batch == 1 ? implicit->image_jump : 0;
}

// No vector may cross from one image to the next.
static int output_alignment(const clb_matrix_job *job) {
  const int64_t jump = image_jump_of(job);
  const int64_t bits = jump ? jump | clb_window_places(&job->whole->implicit->window) : 16;
  return (int)clb_min(alignment_of(&job->sliced.c), clb_lowest_bit(bits));
}

static void pass_given(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  const clb_implicit *implicit = gemm->implicit;
  if (!implicit) {
    clb_pass_inputs(kernel, gemm);
    return;
  }
  clb_pass_view(kernel, implicit->images_are_b ? &implicit->filters : &implicit->images);
  clb_pass_view(kernel, implicit->images_are_b ? &implicit->images : &implicit->filters);
  clb_pass_int_pair(kernel, false, false);
}

// See implicit.cl.
static void pass_convolution(clb_kernel *kernel, const clb_matrix_job *job) {
  const clb_implicit *implicit = job->whole->implicit;
  clb_define(kernel, "CONVOLVES", 1);
  clb_define(kernel, "IMAGES_ARE_B", implicit->images_are_b);
  clb_define(kernel, "GATHERS", implicit->gathers);
  clb_define(kernel, "FOLDS", image_jump_of(job) != 0);
  clb_define(kernel, "JOINS", implicit->last_channels > 0);
  clb_pass_window(kernel, &implicit->window);
  const cl_int channels[4] = {(cl_int)implicit->images.cols, (cl_int)implicit->channels,
                              (cl_int)implicit->last_channels};
  clb_pass_struct(kernel, channels, sizeof channels);
  clb_pass_long(kernel, image_jump_of(job));
}

// GEMM_ARGUMENTS of product.cl, up to those for merging.
static void pass_arguments(clb_kernel *kernel, const clb_matrix_job *job) {
  const clb_gemm_problem *gemm = &job->sliced;
  clb_pass_sizes(kernel, gemm);
  clb_pass_epilogue(kernel, gemm);
  clb_pass_view(kernel, &job->packed.a);
  clb_pass_view(kernel, &job->packed.b_turned);
  clb_pass_view(kernel, &gemm->c);
  clb_pass_int(kernel, output_alignment(job));
  clb_pass_int(kernel, job->slicing.depth);
  clb_pass_guard(kernel, job->whole->method, &job->guard);
  if (job->whole->method == CLB_BFLOAT16_SPLIT) pass_given(kernel, gemm);
  if (gemm->implicit) pass_convolution(kernel, job);
}

// See triangle.cl.
static void define_triangle(clb_kernel *kernel, const clb_gemm_problem *gemm, int64_t slices) {
  const int triangles[] = {gemm->a.triangle, -gemm->b.triangle, gemm->c.triangle};
  const int in = slices > 1 ? 0 : triangles[2] ? 2 : triangles[1] ? 1 : 0;
  clb_define(kernel, "TRIANGLE", slices > 1 ? 0 : triangles[in]);
  clb_define(kernel, "TRIANGLE_IN", in);
  if (gemm->triangle == CLB_SYMMETRISED_OUTPUT) clb_define(kernel, "SYMMETRISES", 1);
  if (gemm->triangle != CLB_INPUT_TRIANGLE) return;
  clb_define(kernel, "MASKS", 1);
  clb_define(kernel, "UNIT_DIAGONAL", gemm->has_unit_diagonal);
}

static void define_operands(clb_kernel *kernel, const clb_matrix_job *job) {
  clb_define(kernel, "A_ALONG_K", clb_runs_along_k(&job->packed.a));
  clb_define(kernel, "B_ALONG_K", clb_runs_along_k(&job->packed.b_turned));
  if (clb_is_double(job->whole)) {
    clb_define(kernel, "CONJUGATE_A", job->whole->a.conjugate);
    clb_define(kernel, "CONJUGATE_B", job->whole->b.conjugate);
  }
  if (job->products_each) {
    clb_define(kernel, "PRODUCTS_EACH", job->products_each);
    clb_define(kernel, "GAUSSIAN", job->is_gaussian);
    clb_define(kernel, "STRASSEN", job->is_strassen);
  }
}

static int64_t count_slices(const clb_matrix_job *job) {
  return clb_ceil_div(job->whole->a.cols, job->slicing.depth);
}

static bool merges(const clb_matrix_job *job) {
  return job->slicing.merges && count_slices(job) > 1;
}

clb_status clb_matrix_launch(clb_call *call, const clb_mainloop *loop, clb_matrix_job *job,
                             const int *v) {
  const clb_gemm_problem *whole = job->whole;
  const clb_schedule schedule = loop->schedule(call->queue->device, whole, v);
  CLB_TRY(clb_pack_operands(call, whole, &job->guard, schedule.tile_k, &job->packed));
  clb_kernel kernel;
  clb_product_kernel_init(&kernel, loop->file, "gemm", &job->sliced);
  clb_define(&kernel, "TILE_M", schedule.tile_m);
  clb_define(&kernel, "TILE_N", schedule.tile_n);
  clb_define(&kernel, "TILE_K", schedule.tile_k);
  if (schedule.loader.widens) clb_define(&kernel, "WIDENS", 1);
  define_operands(&kernel, job);
  define_triangle(&kernel, &job->sliced, count_slices(job));
  pass_arguments(&kernel, job);
  const int64_t tasks = count_slices(job) * clb_schedule_tiles(whole, &schedule);
  const int64_t task_bytes =
      clb_accumulator_size(whole) / clb_parts(whole) * schedule.tile_m * schedule.tile_n;
  // What this launch takes is given back at once, so a fallback that follows finds it free.
  const int kept = call->temporary_count;
  CLB_TRY(clb_pass_merging(call, &kernel, merges(job) ? tasks * task_bytes : 0));
  CLB_TRY(loop->launch(call, &kernel, job, tasks, v));
  clb_release_temporaries(call, kept);
  return CLB_OK;
}

bool clb_is_gathered(const clb_gemm_problem *gemm, bool is_b) {
  return gemm->implicit && gemm->implicit->gathers && gemm->implicit->images_are_b == is_b;
}

clb_status clb_matrix_prepare(clb_call *call, const clb_mainloop *loop, clb_matrix_job *job,
                              const int *v) {
  const clb_device *device = call->queue->device;
  const clb_schedule schedule = loop->schedule(device, job->whole, v);
  job->splits_in_loop = schedule.loader.splits;
  job->slicing = clb_best_slicing(device, job->whole, &schedule);
  CLB_TRY(clb_take_packed(call, job->whole, &job->guard, schedule.tile_k, schedule.loader,
                          &job->packed));
  return clb_slices_begin(call, job->whole, merges(job) ? 1 : count_slices(job), &job->sliced);
}

clb_status clb_matrix_multiply(clb_call *call, const clb_mainloop *loop,
                               const clb_gemm_problem *gemm, const int *v) {
  clb_matrix_job job = {.whole = gemm};
  CLB_TRY(clb_matrix_prepare(call, loop, &job, v));
  if (clb_is_split(gemm) && !job.splits_in_loop) CLB_TRY(clb_guard_whole(call, &job.guard));
  CLB_TRY(clb_matrix_launch(call, loop, &job, v));
  return clb_slices_end(call, gemm, &job.sliced);
}
