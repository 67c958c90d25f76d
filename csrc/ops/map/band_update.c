#include "ops/map/band_update.h"

typedef struct {
  int side, width, items_x, items_y;
} tiling;

static tiling choose_tiling(const clb_call *call, clb_dtype dtype) {
  const clb_device *device = call->queue->device;
  const int group_size = clb_call_group_size(call, 256);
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

clb_status clb_update_band(clb_call *call, clb_band_update update) {
  const clb_view *c = &update.c.view;
  const clb_term absent = {.view = *c, .band = {CLB_MAX_SIDE, -CLB_MAX_SIDE}};
  if (clb_scalar_is(update.x.factor, 0)) update.x = absent;
  if (clb_scalar_is(update.y.factor, 0)) update.y = absent;
  if (clb_view_is_column_major(c)) {
    transpose(&update.x);
    transpose(&update.y);
    transpose(&update.c);
    update.diagonal_at = -update.diagonal_at;
  }
  const clb_dtype dtype = update.x.view.dtype;
  const tiling tiling = choose_tiling(call, dtype);

  clb_kernel kernel;
  clb_kernel_init(&kernel, "map/band_update.cl", "update_band", dtype, c->dtype);
  clb_define(&kernel, "SIDE", tiling.side);
  clb_define(&kernel, "WIDTH", tiling.width);
  clb_define(&kernel, "ITEMS_X", tiling.items_x);
  clb_define(&kernel, "ITEMS_Y", tiling.items_y);
  clb_pass_int(&kernel, c->rows);
  clb_pass_int(&kernel, c->cols);
  pass_term(&kernel, dtype, &update.x);
  pass_term(&kernel, dtype, &update.y);
  pass_term(&kernel, dtype, &update.c);
  clb_pass_int(&kernel, update.x.view.conjugate + 2 * update.y.view.conjugate);
  clb_pass_int(&kernel, is_aligned(&update.x.view, tiling.width) +
                            2 * is_aligned(&update.y.view, tiling.width) +
                            4 * clb_view_rows_are_aligned(c, tiling.width));
  clb_pass_int(&kernel, update.diagonal);
  clb_pass_int(&kernel, update.diagonal_at);
  const int64_t tiles = clb_ceil_div(c->rows, tiling.side) * clb_ceil_div(c->cols, tiling.side);
  const clb_status status =
      clb_launch(call, &kernel, tiles * c->batch, tiling.items_x * tiling.items_y);
  return status == CLB_GROUP_TOO_LARGE ? clb_update_band(call, update) : status;
}
