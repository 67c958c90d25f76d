#include "ops/conv/unfold.h"

#include "ops/copy/copy.h"
#include "problem/checks.h"
#include "problem/cpu.h"

enum {
  GROUP_SIZE = 256,
  CPU_VECTOR_BYTES = 32,       // rows are often too short for wider ones
  LEAST_CPU_SHARE = 32 << 10,  // elements of the columns, for one work-item
};

static void start(clb_kernel *kernel, const clb_device *device, const char *entry,
                  const clb_window *window, const clb_view *images, const clb_view *columns) {
  const clb_dtype dtype = images->dtype;
  if (device->type == CLB_CPU) {
    const int width = clb_cpu_vector_width(device, dtype);
    clb_kernel_init(kernel, "conv/unfold_cpu.cl", entry, dtype, dtype);
    clb_define(kernel, "VECTOR_WIDTH", device->vector_bytes > CPU_VECTOR_BYTES ? width / 2 : width);
  } else {
    clb_kernel_init(kernel, "conv/unfold.cl", entry, dtype, dtype);
  }
  clb_pass_long(kernel, images->batch);
  clb_pass_int(kernel, images->rows);
  clb_pass_view(kernel, images);
  clb_pass_view(kernel, columns);
  clb_pass_int(kernel, clb_dtype_is_complex(dtype) && images->conjugate != columns->conjugate);
  clb_pass_window(kernel, window);
}

// `items` is how many work-items a GPU needs.
static clb_status launch(clb_call *call, clb_kernel *kernel, const clb_view *columns,
                         int64_t items) {
  const clb_device *device = call->queue->device;
  if (device->type == CLB_CPU) {
    const double shares = (double)clb_view_size(columns) / LEAST_CPU_SHARE;
    return clb_launch(call, kernel, clb_cpu_workers(device, 1, shares), 1);
  }
  const int group_size = clb_call_group_size(call, GROUP_SIZE);
  clb_kernel sized = *kernel;
  clb_define(&sized, "GROUP_SIZE", group_size);
  const clb_status status = clb_launch(call, &sized, clb_ceil_div(items, group_size), group_size);
  return status == CLB_GROUP_TOO_LARGE ? launch(call, kernel, columns, items) : status;
}

clb_status clb_unfold(clb_call *call, const clb_window *window, const clb_view *images,
                      const clb_view *columns, int64_t first) {
  clb_kernel kernel;
  start(&kernel, call->queue->device, "im2col", window, images, columns);
  clb_pass_int(&kernel, first);
  clb_pass_int(&kernel, columns->cols);
  return launch(call, &kernel, columns, images->batch * images->rows * columns->cols);
}

static clb_status fold(clb_call *call, const clb_window *window, const clb_view *columns,
                       const clb_view *images) {
  clb_kernel kernel;
  start(&kernel, call->queue->device, "col2im", window, images, columns);
  return launch(call, &kernel, columns, clb_view_size(images));
}

static clb_status move(clb_call *call, const clb_window *window, bool folds, clb_view from,
                       clb_view to) {
  const char *routine = folds ? "col2im" : "im2col";
  const clb_view *images = folds ? &to : &from;
  call->served = (clb_choice){0};
  CLB_TRY(clb_check_images(call->queue->device, routine, window, images));
  CLB_TRY(
      clb_check_like(routine, "columns", folds ? &from : &to, clb_columns_like(window, images)));
  CLB_TRY(clb_check_writable(routine, folds ? "images" : "columns", &to));
  if (clb_view_is_empty(&to)) return CLB_OK;

  const int kept = call->temporary_count;
  clb_status status = clb_protect(call, &from, &to);
  call->served = (clb_choice){0};
  if (status == CLB_OK) {
    status = folds ? fold(call, window, &from, &to) : clb_unfold(call, window, &from, &to, 0);
  }
  clb_release_temporaries(call, kept);
  return status == CLB_OK ? clb_flush(call) : status;
}

clb_status clb_im2col(clb_call *call, const clb_window *window, clb_view images, clb_view columns) {
  return move(call, window, false, images, columns);
}

clb_status clb_col2im(clb_call *call, const clb_window *window, clb_view columns, clb_view images) {
  return move(call, window, true, columns, images);
}
