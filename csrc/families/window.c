#include "families/window.h"

#include "families/cpu/cores.h"

enum {
  GROUP_SIZE = 256,
  CPU_VECTOR_BYTES = 32,       // rows are often too short for wider ones
  LEAST_CPU_SHARE = 32 << 10,  // elements of the columns, for one work-item
};

// Flipping starts at the last tap and steps backwards.
static int origin_of(const clb_window_axis *axis, bool flip) {
  return (flip ? (axis->taps - 1) * axis->dilation : 0) - axis->padding;
}

void clb_pass_window(clb_kernel *kernel, const clb_window *window) {
  const clb_window_axis *x = &window->across;
  const clb_window_axis *y = &window->down;
  const int direction = window->flip ? -1 : 1;
  clb_pass_int_pair(kernel, x->pixels, y->pixels);
  clb_pass_int_pair(kernel, x->taps, y->taps);
  clb_pass_int_pair(kernel, x->places, y->places);
  clb_pass_int_pair(kernel, origin_of(x, window->flip), origin_of(y, window->flip));
  clb_pass_int_pair(kernel, x->stride, y->stride);
  clb_pass_int_pair(kernel, direction * x->dilation, direction * y->dilation);
}

static void start(clb_kernel *kernel, const clb_device *device, const char *entry,
                  const clb_window *window, const clb_view *images, const clb_view *columns) {
  const clb_dtype dtype = images->dtype;
  if (device->type == CLB_CPU) {
    const int width = clb_cpu_vector_width(device, dtype);
    clb_kernel_init(kernel, "cpu/unfold.cl", entry, dtype, dtype);
    clb_define(kernel, "VECTOR_WIDTH", device->vector_bytes > CPU_VECTOR_BYTES ? width / 2 : width);
  } else {
    clb_kernel_init(kernel, "unfold.cl", entry, dtype, dtype);
  }
  clb_pass_long(kernel, images->batch);
  clb_pass_int(kernel, images->rows);
  clb_pass_view(kernel, images);
  clb_pass_view(kernel, columns);
  clb_pass_int(kernel, clb_dtype_is_complex(dtype) && images->conjugate != columns->conjugate);
  clb_pass_window(kernel, window);
}

// `items` is how many work-items a GPU needs.
static clb_status launch(clb_stream *stream, clb_kernel *kernel, const clb_view *columns,
                         int64_t items) {
  const clb_device *device = stream->queue->device;
  if (device->type == CLB_CPU) {
    const double shares = (double)clb_view_size(columns) / LEAST_CPU_SHARE;
    return clb_launch(stream, kernel, clb_cpu_workers(device, 1, shares), 1);
  }
  const int group_size = clb_stream_group_size(stream, GROUP_SIZE);
  clb_kernel sized = *kernel;
  clb_define(&sized, "GROUP_SIZE", group_size);
  const clb_status status = clb_launch(stream, &sized, clb_ceil_div(items, group_size), group_size);
  return status == CLB_GROUP_TOO_LARGE ? launch(stream, kernel, columns, items) : status;
}

clb_status clb_unfold(clb_stream *stream, const clb_window *window, const clb_view *images,
                      const clb_view *columns, int64_t first) {
  clb_kernel kernel;
  start(&kernel, stream->queue->device, "im2col", window, images, columns);
  clb_pass_int(&kernel, first);
  clb_pass_int(&kernel, columns->cols);
  return launch(stream, &kernel, columns, images->batch * images->rows * columns->cols);
}

clb_status clb_fold(clb_stream *stream, const clb_window *window, const clb_view *columns,
                    const clb_view *images) {
  clb_kernel kernel;
  start(&kernel, stream->queue->device, "col2im", window, images, columns);
  return launch(stream, &kernel, columns, clb_view_size(images));
}
