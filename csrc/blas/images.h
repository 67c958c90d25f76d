// Routines on images, which lie as families/window.h says. All operands have one dtype.
#pragma once

#include "blas/blas.h"
#include "families/window.h"

// Checks an axis, and sets its places to as many as lie within the padded image. `name` is "height"
// or "width".
clb_status clb_window_axis_fit(clb_window_axis *axis, const char *name);
// Whether the routines take such a window. Its places may also reach beyond the padding.
clb_status clb_window_check(const clb_window *window, int64_t channels);

// columns = what the window sees of the images, at each of its places.
clb_status clb_im2col(clb_request *request, const clb_window *window, clb_view images,
                      clb_view columns);
// Adds each element of the columns to the pixel that clb_im2col would take it from.
clb_status clb_col2im(clb_request *request, const clb_window *window, clb_view columns,
                      clb_view images);
// out = filters times each image's columns. `filters` is one matrix, with a row for each filter.
clb_status clb_convgemm(clb_request *request, const clb_window *window, clb_view images,
                        clb_view filters, clb_view out, clb_math math);
