#include "blas/images.h"

#include <inttypes.h>

#include "blas/checks.h"
#include "blas/copying.h"
#include "blas/dispatch.h"
#include "families/convolution.h"

static int64_t padded_size(const clb_window_axis *axis) {
  return axis->pixels + 2 * (int64_t)axis->padding;
}

// Of the window, from its first tap to its last.
static int64_t extent_of(const clb_window_axis *axis) {
  return (int64_t)(axis->taps - 1) * axis->dilation + 1;
}

// Kernels count pixels in 32 bits.
static clb_status check_axis(const clb_window_axis *axis, const char *name) {
  if (axis->pixels < 0 || axis->padding < 0 || axis->places < 0 || axis->taps < 1 ||
      axis->stride < 1 || axis->dilation < 1) {
    return clb_fail(CLB_BAD_VALUE,
                    "along the %s, the kernel's size, the stride and the dilation must be at "
                    "least 1, and no size negative",
                    name);
  }
  const int64_t reach = (int64_t)(axis->places - 1) * axis->stride + extent_of(axis);
  if (clb_max(reach, padded_size(axis)) <= CLB_MAX_SIDE) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "the padded %s is %" PRId64 ", but must be at most %d", name,
                  clb_max(reach, padded_size(axis)), CLB_MAX_SIDE);
}

clb_status clb_window_axis_fit(clb_window_axis *axis, const char *name) {
  axis->places = 1;
  if (extent_of(axis) > padded_size(axis)) {
    return clb_fail(CLB_BAD_VALUE,
                    "the kernel's %s is %" PRId64
                    " with its dilation, but must be at most the images' with their padding, "
                    "%" PRId64,
                    name, extent_of(axis), padded_size(axis));
  }
  CLB_TRY(check_axis(axis, name));
  axis->places += (int)((padded_size(axis) - extent_of(axis)) / axis->stride);
  return CLB_OK;
}

clb_status clb_window_check(const clb_window *window, int64_t channels) {
  CLB_TRY(check_axis(&window->down, "height"));
  CLB_TRY(check_axis(&window->across, "width"));
  const int64_t area = clb_max(clb_window_pixels(window), clb_window_places(window));
  if (area > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE,
                    "a channel has %" PRId64 " pixels or patches, but must have at most %d", area,
                    CLB_MAX_SIDE);
  }
  if (clb_max(channels, 1) <= CLB_MAX_SIDE / clb_window_taps(window)) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE,
                  "a patch is %" PRId64 " channels of %d x %d, but must have at most %d elements",
                  channels, window->down.taps, window->across.taps, CLB_MAX_SIDE);
}

static clb_status check_images(const clb_device *device, const char *routine,
                               const clb_window *window, const clb_view *images) {
  CLB_TRY(clb_check_arithmetic(device, routine, images->dtype));
  CLB_TRY(clb_window_check(window, images->rows));
  if (images->cols == clb_window_pixels(window)) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "%s: a channel has %" PRId64 " pixels, but must have %" PRId64,
                  routine, images->cols, clb_window_pixels(window));
}

static clb_view columns_like(const clb_window *window, const clb_view *images) {
  return clb_view_dense(images->dtype, images->batch, images->rows * clb_window_taps(window),
                        clb_window_places(window));
}

static clb_status move(clb_request *request, const clb_window *window, bool folds, clb_view from,
                       clb_view to) {
  clb_stream *stream = &request->call.stream;
  const char *routine = folds ? "col2im" : "im2col";
  const clb_view *images = folds ? &to : &from;
  request->served = (clb_choice){0};
  CLB_TRY(check_images(stream->queue->device, routine, window, images));
  CLB_TRY(clb_check_like(routine, "columns", folds ? &from : &to, columns_like(window, images)));
  CLB_TRY(clb_check_writable(routine, folds ? "images" : "columns", &to));
  if (clb_view_is_empty(&to)) return CLB_OK;

  const int kept = stream->temporary_count;
  clb_status status = clb_protect(request, &from, &to);
  request->served = (clb_choice){0};
  if (status == CLB_OK) {
    status =
        folds ? clb_fold(stream, window, &from, &to) : clb_unfold(stream, window, &from, &to, 0);
  }
  clb_release_temporaries(stream, kept);
  return status == CLB_OK ? clb_flush(stream) : status;
}

clb_status clb_im2col(clb_request *request, const clb_window *window, clb_view images,
                      clb_view columns) {
  return move(request, window, false, images, columns);
}

clb_status clb_col2im(clb_request *request, const clb_window *window, clb_view columns,
                      clb_view images) {
  return move(request, window, true, columns, images);
}

static clb_status check_convolution(const clb_device *device, const clb_window *window,
                                    const clb_view *images, const clb_view *filters,
                                    const clb_view *out) {
  const char *routine = "convgemm";
  CLB_TRY(check_images(device, routine, window, images));
  const clb_view columns = columns_like(window, images);
  const clb_dtype dtype = images->dtype;
  CLB_TRY(clb_check_like(routine, "filters", filters,
                         clb_view_dense(dtype, 1, filters->rows, columns.rows)));
  CLB_TRY(clb_check_like(routine, "out", out,
                         clb_view_dense(dtype, images->batch, filters->rows, columns.cols)));
  return clb_check_writable(routine, "out", out);
}

static bool sees_all_once(const clb_window_axis *axis) {
  return axis->taps == 1 && axis->stride == 1 && axis->padding == 0 && axis->places == axis->pixels;
}

static clb_status convolve(clb_request *request, clb_problem *problem) {
  CLB_TRY(clb_protect(request, &problem->a, &problem->c));
  CLB_TRY(clb_protect(request, &problem->b, &problem->c));
  // conj(c) = a b is c = conj(a) conj(b).
  const bool is_complex = clb_dtype_is_complex(problem->c.dtype);
  problem->a.conjugate = is_complex && problem->a.conjugate != problem->c.conjugate;
  problem->b.conjugate = is_complex && problem->b.conjugate != problem->c.conjugate;
  problem->c.conjugate = false;
  return clb_dispatch(request, problem);
}

clb_status clb_convgemm(clb_request *request, const clb_window *window, clb_view images,
                        clb_view filters, clb_view out, clb_math math) {
  clb_stream *stream = &request->call.stream;
  request->served = (clb_choice){0};
  CLB_TRY(check_convolution(stream->queue->device, window, &images, &filters, &out));
  if (clb_view_is_empty(&out)) return CLB_OK;

  clb_problem problem = {CLB_CONVOLUTION, clb_view_repeat(filters, out.batch),
                         images,          out,
                         .alpha = {1, 0}, .math = math};
  // With no channels or a 1 x 1 kernel, the images are their own columns.
  if (images.rows == 0 || (sees_all_once(&window->down) && sees_all_once(&window->across))) {
    images.cols = out.cols;
    return clb_gemm(request, problem.alpha, problem.a, images, problem.beta, out, math);
  }
  clb_convolution_set_window(&problem, window);
  const int kept = stream->temporary_count;
  const clb_status status = convolve(request, &problem);
  clb_release_temporaries(stream, kept);
  return status;
}
