// A window that slides over images, and the launches that unfold and fold what it sees.
//
// Images are a batch of matrices with a row for each channel, which holds its pixels row by row.
// Their columns have a row for each channel and tap, and a column for each place of the window.
#pragma once

#include "runtime/launch.h"

typedef struct {
  int pixels, taps;  // of the image and of the window
  int places;        // that the window takes
  int stride, padding, dilation;
} clb_window_axis;

// Tap t at place p reads pixel p stride + t dilation - padding, or zero where there is none.
typedef struct {
  clb_window_axis down, across;
  int flip;  // if set, the taps are numbered from the last
} clb_window;

static inline int64_t clb_window_pixels(const clb_window *window) {
  return (int64_t)window->down.pixels * window->across.pixels;
}

static inline int64_t clb_window_taps(const clb_window *window) {
  return (int64_t)window->down.taps * window->across.taps;
}

static inline int64_t clb_window_places(const clb_window *window) {
  return (int64_t)window->down.places * window->across.places;
}

void clb_pass_window(clb_kernel *kernel, const clb_window *window);  // WINDOW_ARGUMENTS

// The views are checked, apart and not empty. `columns` may hold only some places, from `first` on.
clb_status clb_unfold(clb_stream *stream, const clb_window *window, const clb_view *images,
                      const clb_view *columns, int64_t first);
// Adds each element of the columns to its pixel.
clb_status clb_fold(clb_stream *stream, const clb_window *window, const clb_view *columns,
                    const clb_view *images);
