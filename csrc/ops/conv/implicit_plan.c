#include "ops/conv/implicit_plan.h"

#include <math.h>

// Whether a main loop can copy chunks of a view's channels.
static bool is_readable(const clb_view *view, int64_t channels) {
  return clb_dtype_is_16_bit(view->dtype) && view->cols == channels && view->col_stride == 1 &&
         clb_view_rows_are_aligned(view, clb_min(channels, CLB_CHANNEL_RUN));
}

clb_view clb_flattened_filters(clb_view filters) {
  filters.cols *= filters.rows;
  filters.rows = filters.batch;
  filters.row_stride = filters.batch_stride;
  filters.batch = 1;
  return filters;
}

static void choose_packing(clb_implicit_plan *to, bool is_split) {
  clb_implicit *implicit = &to->implicit;
  const clb_view *filters = &implicit->filters;
  const int64_t given = filters->cols;
  implicit->channels = given <= 2 ? 2 : given <= 4 ? 4 : clb_round_up(given, CLB_CHANNEL_RUN);
  to->packs_images = !is_readable(&implicit->images, implicit->channels);
  implicit->gathers = filters->rows > 1 || !to->packs_images;
  if (!implicit->gathers)
    implicit->channels =
        clb_round_up(given, is_split ? CLB_LONGEST_IMPLICIT_STEP : CLB_CHANNEL_RUN);
  const clb_view flat = clb_flattened_filters(*filters);
  to->packs_filters = !is_readable(filters, implicit->channels) ||
                      (filters->rows > 1 && filters->row_stride != given) ||
                      !clb_suits_bulk_copies(&flat);
}

// A window of one tap is sampled at its places.
static void sample_places(clb_implicit_plan *to) {
  const clb_window_axis *across = &to->implicit.window.across;
  const clb_window_axis *down = &to->implicit.window.down;
  to->filter_grid = (clb_grid){.size = {1, 1}, .places = {1, 1}};
  to->image_grid = (clb_grid){{across->pixels, down->pixels},
                              {across->places, down->places},
                              {-across->padding, -down->padding},
                              {across->stride, down->stride}};
}

// The neighbours that one chunk can hold, if a pixel is to take no more room for it. A lone
// channel would be padded to two, so its pixels may be packed twice.
static int span_of(const clb_implicit_plan *of) {
  const clb_implicit *implicit = &of->implicit;
  const clb_window_axis *across = &implicit->window.across;
  if (!of->packs_images || !clb_dtype_is_16_bit(implicit->images.dtype) || implicit->window.flip ||
      across->dilation > 1 || across->padding > across->pixels) {
    return 1;
  }
  const int64_t channels = clb_ceil_power_of_two(implicit->filters.cols);
  const int64_t span = clb_min(CLB_CHANNEL_RUN / channels,
                               (channels == 1 ? 2L : 1) * clb_lowest_bit(across->stride));
  return (int)clb_clamp(span, 1, clb_ceil_power_of_two(across->taps));
}

// Gathering costs as much for a small chunk as for a large one. So packing joins neighbouring
// pixels of few channels, and taps likewise. A joined pixel starts wherever a joined tap may.
static void join_pixels(clb_implicit_plan *to) {
  clb_implicit *implicit = &to->implicit;
  const clb_window_axis given = implicit->window.across;
  const clb_window_axis *down = &implicit->window.down;
  const int span = to->span;
  const int pitch = (int)clb_min(span, clb_lowest_bit(given.stride));
  const int pixels = (int)clb_ceil_div((int64_t)given.padding + given.pixels, pitch);
  const int taps = (int)clb_ceil_div(given.taps, span);
  implicit->window.across =
      (clb_window_axis){pixels, taps, given.places, given.stride / pitch, 0, span / pitch};
  to->filter_grid = (clb_grid){{given.taps, down->taps}, {taps, down->taps}, {0, 0}, {span, 1}};
  to->image_grid = (clb_grid){
      {given.pixels, down->pixels}, {pixels, down->pixels}, {-given.padding, 0}, {pitch, 1}};
  const int64_t channels = clb_ceil_power_of_two(implicit->filters.cols);
  implicit->channels = span * channels;
  implicit->last_channels = (given.taps - (taps - 1) * span) * channels;
  to->packs_filters = true;
}

// shifted_tiles.cl counts a side in 16 bits.
static bool keeps_size(const clb_window_axis *axis) {
  return axis->stride == 1 && axis->places == axis->pixels && axis->pixels <= UINT16_MAX;
}

// One pixel's stride says nothing of where the next image starts.
static bool has_even_pixels(const clb_view *images) {
  return images->rows > 1 && clb_view_stacks(images) && clb_suits_bulk_copies(images);
}

static bool can_shift(const clb_implicit_plan *of, bool is_split) {
  const clb_implicit *implicit = &of->implicit;
  const clb_view *images = &implicit->images;
  return implicit->gathers && !is_split && clb_dtype_is_16_bit(images->dtype) &&
         implicit->channels % CLB_LONGEST_IMPLICIT_STEP == 0 &&
         keeps_size(&implicit->window.down) && keeps_size(&implicit->window.across) &&
         (of->packs_images || has_even_pixels(images));
}

int64_t clb_packed_pixels(const clb_implicit *implicit) {
  return (implicit->gathers ? clb_window_pixels : clb_window_places)(&implicit->window);
}

static void count_bytes(clb_implicit_plan *to) {
  clb_implicit *implicit = &to->implicit;
  const clb_view *images = &implicit->images;
  const double size =
      clb_packed_size(&to->gemm, images) * clb_planes(&to->gemm) * (double)implicit->channels;
  const double image_bytes = (double)(images->batch * clb_packed_pixels(implicit)) * size;
  const double filter_bytes =
      (double)(implicit->filters.batch * clb_window_taps(&implicit->window)) * size;
  implicit->stored_bytes = image_bytes + filter_bytes;
  implicit->packing_bytes =
      (to->packs_images ? image_bytes + fmin(clb_view_bytes(images), 2 * image_bytes) : 0) +
      (to->packs_filters ? filter_bytes + clb_view_bytes(&implicit->filters) : 0);
}

// c's rows are its contiguous axis: places, or with the channels last, filters.
void clb_plan_implicit(clb_implicit_plan *to, const clb_convolution *conv) {
  const clb_gemm_problem *product = &conv->product;
  const clb_view *c = &product->c;
  const bool is_split = c->dtype == CLB_FLOAT32 && product->base.math != CLB_MATH_FAST;
  clb_implicit *implicit = &to->implicit;
  *implicit =
      (clb_implicit){conv->window, clb_filters_by_taps(conv), clb_view_transpose(product->b),
                     .image_jump = c->batch > 1 ? c->batch_stride - c->cols * c->col_stride : 0};
  implicit->images_are_b = implicit->image_jump || !clb_view_is_column_major(c);
  choose_packing(to, is_split);
  to->span = span_of(to);
  to->filter_grid = to->image_grid = (clb_grid){0};
  if (to->span > 1) join_pixels(to);
  if (!implicit->gathers) sample_places(to);
  implicit->can_shift = can_shift(to, is_split);

  to->gemm = clb_side_by_side(product);
  to->gemm.a.cols = to->gemm.b.rows = clb_window_taps(&implicit->window) * implicit->channels;
  if (!implicit->images_are_b) to->gemm = clb_gemm_transpose(&to->gemm);
  to->gemm.method = is_split ? CLB_BFLOAT16_SPLIT : CLB_DIRECT;
  to->gemm.implicit = implicit;
  count_bytes(to);
}
