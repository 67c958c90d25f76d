#include "families/blend.h"

typedef struct {
  int side, width, items_x, items_y;
} tiling;

static tiling choose_tiling(const clb_stream *stream, clb_dtype dtype) {
  const clb_device *device = stream->queue->device;
  const int group_size = clb_stream_group_size(stream, 256);
  const int64_t size = (int64_t)clb_dtype_size(dtype);
  const int64_t room = clb_min(device->local_bytes, 36 << 10);
  int side = 64;
  while (side > 1 && 2 * size * side * (side + 1) > room) side /= 2;
  const int width = (int)clb_min(side, clb_vector_width(dtype));
  const int items_x = side / width;
  // A lone work-item's loops are left to the compiler's vectoriser.
  if (device->type == CLB_CPU || group_size < items_x) return (tiling){side, 1, 1, 1};
  return (tiling){side, width, items_x, (int)clb_min(side, group_size / items_x)};
}

static void transpose(clb_term *term) {
  term->view = clb_view_transpose(term->view);
  term->band = (clb_band){-term->band.most, -term->band.least};
}

static void pass_term(clb_kernel *kernel, clb_dtype dtype, const clb_term *term) {
  clb_pass_scalar(kernel, dtype, term->factor);
  clb_pass_view(kernel, &term->view);
  clb_pass_int_pair(kernel, (int)clb_clamp(term->band.least, -CLB_MAX_SIDE, CLB_MAX_SIDE),
                    (int)clb_clamp(term->band.most, -CLB_MAX_SIDE, CLB_MAX_SIDE));
}

// Along the axis that the kernel reads.
static bool is_aligned(const clb_view *view, int width) {
  const bool by_rows = clb_abs(view->col_stride) <= clb_abs(view->row_stride);
  return by_rows ? clb_view_rows_are_aligned(view, width) : clb_view_cols_are_aligned(view, width);
}

clb_status clb_launch_blend(clb_stream *stream, clb_blend blend) {
  const clb_view *c = &blend.c.view;
  const clb_term absent = {.view = *c, .band = {CLB_MAX_SIDE, -CLB_MAX_SIDE}};
  if (clb_scalar_is(blend.x.factor, 0)) blend.x = absent;
  if (clb_scalar_is(blend.y.factor, 0)) blend.y = absent;
  if (clb_view_is_column_major(c)) {
    transpose(&blend.x);
    transpose(&blend.y);
    transpose(&blend.c);
    blend.diagonal_at = -blend.diagonal_at;
  }
  const clb_dtype dtype = blend.x.view.dtype;
  const tiling tiling = choose_tiling(stream, dtype);

  clb_kernel kernel;
  clb_kernel_init(&kernel, "blend.cl", "blend", dtype, c->dtype);
  clb_define(&kernel, "SIDE", tiling.side);
  clb_define(&kernel, "WIDTH", tiling.width);
  clb_define(&kernel, "ITEMS_X", tiling.items_x);
  clb_define(&kernel, "ITEMS_Y", tiling.items_y);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  pass_term(&kernel, dtype, &blend.x);
  pass_term(&kernel, dtype, &blend.y);
  pass_term(&kernel, dtype, &blend.c);
  clb_pass_int(&kernel, blend.x.view.conjugate + 2 * blend.y.view.conjugate);
  clb_pass_int(&kernel, is_aligned(&blend.x.view, tiling.width) +
                            2 * is_aligned(&blend.y.view, tiling.width) +
                            4 * clb_view_rows_are_aligned(c, tiling.width));
  clb_pass_int(&kernel, blend.diagonal);
  clb_pass_int(&kernel, blend.diagonal_at);
  const int64_t tiles = clb_ceil_div(c->rows, tiling.side) * clb_ceil_div(c->cols, tiling.side);
  const clb_status status =
      clb_launch(stream, &kernel, tiles * c->batch, tiling.items_x * tiling.items_y);
  return status == CLB_GROUP_TOO_LARGE ? clb_launch_blend(stream, blend) : status;
}

clb_status clb_launch_mend(clb_stream *stream, const clb_problem *product) {
  enum { CHUNK = 64 };
  const clb_view *c = &product->c;
  const int group_size = clb_stream_group_size(stream, 256);
  clb_kernel kernel;
  clb_kernel_init(&kernel, "mend.cl", "mend", c->dtype, c->dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "CHUNK", CHUNK);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  clb_pass_scalar(&kernel, c->dtype, product->alpha);
  clb_pass_view(&kernel, &product->a);
  clb_pass_int(&kernel, product->a.conjugate);
  clb_pass_int(&kernel, product->structure.lower);
  clb_pass_int(&kernel, product->structure.unit_diagonal);
  clb_pass_view(&kernel, &product->b);
  clb_pass_int(&kernel, product->b.conjugate);
  clb_pass_view(&kernel, c);
  const int64_t groups = clb_ceil_div(c->rows, CHUNK) * clb_ceil_div(c->cols, group_size);
  const clb_status status = clb_launch(stream, &kernel, groups, group_size);
  return status == CLB_GROUP_TOO_LARGE ? clb_launch_mend(stream, product) : status;
}
