#include "ops/conv/implicit.h"

#include <math.h>

#include "ops/conv/convgemm_direct.h"
#include "ops/conv/implicit_plan.h"
#include "ops/gemm/matrix/self_test.h"
#include "ops/gemm/split_k.h"

enum { PACK_GROUP_SIZE = 256 };

// For the hooks, which must not look at offsets.
static const clb_problem *product_of(const clb_problem *problem, clb_implicit_plan *room) {
  clb_convolution conv = *clb_as_convolution(problem);
  conv.product.a = clb_at_start(conv.product.a);
  conv.product.b = clb_at_start(conv.product.b);
  clb_plan_implicit(room, &conv);
  return &room->gemm.base;
}

// Kernels count an image's packed elements, and all runs, in 32 bits.
static bool can_serve(const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const clb_gemm_problem wide = clb_side_by_side(product);
  const double image = (double)clb_round_up(product->b.rows, CLB_LONGEST_IMPLICIT_STEP) *
                       (double)clb_max(product->b.cols, product->c.cols);
  const double filter = (double)clb_window_taps(&clb_as_convolution(problem)->window) *
                        (double)clb_round_up(product->b.rows, CLB_CHANNEL_RUN);
  const double all = image * (double)product->b.batch + filter * (double)product->a.rows;
  return clb_dtype_size(product->c.dtype) <= 4 && fmax(image, 4 * filter) <= CLB_MAX_SIDE &&
         all <= CLB_CHANNEL_RUN * 0x1p31 &&
         (clb_allows_direct(&wide) || clb_allows_emulation(&wide));
}

double clb_implicit_time(const clb_mainloop *loop, const clb_device *device,
                         const clb_problem *problem) {
  if (!can_serve(problem)) return INFINITY;
  return clb_implicit_estimate(loop, device, problem,
                               clb_implicit_defaults(loop, device, problem).values);
}

double clb_plain_convolution_time(const clb_device *device, const clb_rates *rates,
                                  const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const double share = clb_suits_direct_convolution(device, product) ? 0.8 : 0.35;  // of the rate
  const double work = (double)clb_view_size(&product->c) * (double)product->a.cols /
                      (share * rates->plain * device->compute_units);
  const double waits = 2 * rates->kernel_time + 0.03 * (double)product->a.cols;
  return clb_with_launches(
      rates, waits + work + clb_memory_time(device, rates, clb_operand_bytes(problem)), 1);
}

clb_parameters clb_implicit_defaults(const clb_mainloop *loop, const clb_device *device,
                                     const clb_problem *problem) {
  return loop->family->defaults(device, product_of(problem, &(clb_implicit_plan){0}));
}

const char *clb_implicit_violation(const clb_mainloop *loop, const clb_device *device,
                                   const clb_problem *problem, const int *v) {
  return loop->family->violation(device, product_of(problem, &(clb_implicit_plan){0}), v);
}

bool clb_implicit_is_pointless(const clb_mainloop *loop, const clb_problem *problem, const int *v) {
  return loop->family->is_pointless(product_of(problem, &(clb_implicit_plan){0}), v);
}

double clb_implicit_estimate(const clb_mainloop *loop, const clb_device *device,
                             const clb_problem *problem, const int *v) {
  return loop->family->estimate(device, product_of(problem, &(clb_implicit_plan){0}), v);
}

// One of the operands on its way into pack_channels.cl.
typedef struct {
  clb_view given;
  const clb_grid *sampled;
  int64_t count, rows, length;  // of the matrices to pack, of each, and of its packed elements
  clb_view packed;              // with a row for each matrix, as if it had one plane
} packing;

static clb_status take_room(clb_call *call, const clb_gemm_problem *gemm, packing *work) {
  const clb_dtype dtype = clb_is_split(gemm) ? CLB_BFLOAT16 : gemm->a.dtype;
  work->packed = clb_view_dense(dtype, 1, work->count, work->length);
  const int64_t elements =
      clb_round_up(work->count * work->length, CLB_LONGEST_IMPLICIT_STEP) * clb_planes(gemm);
  return clb_take_temporary(call, elements * (int64_t)clb_dtype_size(dtype), &work->packed.buffer);
}

static int64_t count_groups(const packing *work, int64_t channels) {
  const int64_t runs =
      clb_round_up(work->length / CLB_CHANNEL_RUN, clb_ceil_div(channels, CLB_CHANNEL_RUN));
  return clb_ceil_div(work->count * runs, PACK_GROUP_SIZE);
}

static void pass_packing(clb_kernel *kernel, const packing *work) {
  const cl_int sizes[4] = {(cl_int)work->count, (cl_int)work->rows, (cl_int)work->length};
  clb_pass_view(kernel, &work->given);
  clb_pass_struct(kernel, sizes, sizeof sizes);
  clb_pass_buffer(kernel, work->packed.buffer);
  clb_pass_struct(kernel, work->sampled, sizeof *work->sampled);
}

static clb_status launch_packing(clb_call *call, const clb_matrix_job *job, int step, int span,
                                 const packing *filters, const packing *images) {
  const clb_implicit *implicit = job->whole->implicit;
  const int64_t filter_groups = count_groups(filters, implicit->channels);
  const int64_t groups = filter_groups + count_groups(images, implicit->channels);
  if (groups == 0) return CLB_OK;
  clb_kernel kernel;
  clb_kernel_init(&kernel, "conv/pack_channels.cl", "pack", filters->given.dtype,
                  filters->given.dtype);
  clb_define(&kernel, "ROWS_IN_RUN", (int)clb_ceil_div(CLB_CHANNEL_RUN, implicit->channels / span));
  clb_define(&kernel, "SAMPLES", !implicit->gathers || span > 1);
  clb_define(&kernel, "JOINED", span);
  clb_pass_int(&kernel, filter_groups);
  clb_pass_int_pair(&kernel, (int)filters->given.cols, (int)implicit->channels / span);
  clb_pass_int(&kernel, step);
  pass_packing(&kernel, filters);
  pass_packing(&kernel, images);
  clb_pass_guard(&kernel, job->whole->method, &job->guard);
  return clb_launch(call, &kernel, groups, PACK_GROUP_SIZE);
}

// So many lines that follow each other, each with all of its planes.
static clb_view as_lines(clb_view packed, int64_t count, int64_t length) {
  packed.rows = count;
  packed.cols = packed.row_stride = length;
  return packed;
}

static clb_view packed_images(const clb_gemm_problem *gemm, const packing *images) {
  const clb_implicit *implicit = gemm->implicit;
  if (!implicit->gathers)
    return as_lines(images->packed, images->count * images->rows,
                    implicit->channels * clb_planes(gemm));
  clb_view batch = as_lines(images->packed, clb_packed_pixels(implicit), implicit->channels);
  batch.batch = images->count;
  batch.batch_stride = images->length;
  return batch;
}

// Gives the job its operands.
static clb_status pack(clb_call *call, const clb_implicit_plan *of, int step, clb_matrix_job *job) {
  const clb_implicit *implicit = &of->implicit;
  const clb_gemm_problem *gemm = &of->gemm;
  packing filters = {
      implicit->filters, &of->filter_grid, of->packs_filters * implicit->filters.batch,
      clb_window_taps(&implicit->window) * of->span,
      .length = clb_round_up(gemm->a.cols, clb_is_split(gemm) ? step : 2 * CLB_CHANNEL_RUN)};
  packing images = {
      implicit->images, &of->image_grid, of->packs_images * implicit->images.batch,
      clb_packed_pixels(implicit) * of->span,
      .length = clb_round_up(clb_packed_pixels(implicit) * implicit->channels, CLB_CHANNEL_RUN)};
  CLB_TRY(take_room(call, gemm, &filters));
  CLB_TRY(take_room(call, gemm, &images));
  clb_view *operands[] = {&job->packed.a, &job->packed.b_turned};
  *operands[!implicit->images_are_b] =
      of->packs_filters ? as_lines(filters.packed, filters.count, filters.length * clb_planes(gemm))
                        : clb_flattened_filters(filters.given);
  *operands[implicit->images_are_b] =
      of->packs_images ? packed_images(gemm, &images) : images.given;
  return launch_packing(call, job, step, of->span, &filters, &images);
}

// Slices hold each filter's results together, and so lie as a batch with a row for each image.
static clb_view by_filters(clb_view view) {
  clb_view swapped = view;
  swapped.batch = view.rows, swapped.batch_stride = view.row_stride;
  swapped.rows = view.batch, swapped.row_stride = view.batch_stride;
  return swapped;
}

static clb_status add_slices(clb_call *call, const clb_gemm_problem *product,
                             const clb_matrix_job *job) {
  if (!job->whole->implicit->image_jump) return clb_slices_end(call, job->whole, &job->sliced);
  if (job->sliced.c.batch == 1) return CLB_OK;
  clb_gemm_problem whole = *product;
  whole.c = by_filters(whole.c);
  clb_arrange_epilogue(&whole.epilogue, by_filters);
  return clb_sum_slices(call, &whole, job->sliced.c.buffer, job->sliced.c.batch);
}

clb_status clb_implicit_run(const clb_mainloop *loop, clb_call *call, const clb_problem *problem,
                            const int *v) {
  clb_implicit_plan work;
  clb_plan_implicit(&work, clb_as_convolution(problem));
  clb_matrix_job job = {.whole = &work.gemm};
  if (clb_is_split(&work.gemm)) CLB_TRY(clb_guard_whole(call, &job.guard));
  CLB_TRY(clb_matrix_prepare(call, loop, &job, v));
  CLB_TRY(pack(call, &work, loop->schedule(call->queue->device, &work.gemm, v).tile_k, &job));
  CLB_TRY(clb_matrix_launch(call, loop, &job, v));
  return add_slices(call, clb_as_gemm(problem), &job);
}

// A few rows of b are a channel of one image, which a window of that height slides across.
static void as_convolution(clb_any_problem *room) {
  enum { TAPS = 5 };
  const clb_gemm_problem product = *clb_as_gemm(&room->base);
  const int width = (int)product.c.cols;
  const clb_window window = {.down = {TAPS, TAPS, 1, 1, 0, 1},
                             .across = {width, 1, width, 1, 0, 1}};
  clb_view images =
      clb_view_dense(product.b.dtype, 1, product.b.rows / TAPS, (int64_t)TAPS * width);
  images.buffer = product.b.buffer;
  const clb_convolution conv =
      clb_convolution_of(&window, images, product.a, product.c, product.base.math);
  clb_problem_copy(&conv.product.base, room);
}

clb_status clb_implicit_self_test(const clb_call *call, const clb_problem *problem,
                                  const clb_choice *choice) {
  return clb_self_test(call, problem, choice, as_convolution);
}
