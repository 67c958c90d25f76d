// Operands that repeat a small table, so that the host neither moves nor checks large matrices.
#pragma once

#include <complex.h>

#include "runtime/launch.h"

enum { CLB_MAX_PERIOD = 37 };

// Element (b, i, j) is values[(i + b row_shift) % rows][(j + b col_shift) % cols].
typedef struct {
  int rows, cols;
  int row_shift, col_shift;
} clb_periods;

typedef struct {
  clb_periods periods;
  double complex values[CLB_MAX_PERIOD][CLB_MAX_PERIOD];
  double bounds[CLB_MAX_PERIOD][CLB_MAX_PERIOD];  // on the error of each part, in a comparison
} clb_host_pattern;

typedef struct {
  clb_periods periods;
  clb_buffer table;
} clb_pattern;

static inline double complex clb_pattern_at(const clb_host_pattern *pattern, int64_t batch,
                                            int64_t row, int64_t col) {
  const clb_periods *is = &pattern->periods;
  return pattern
      ->values[(row + batch * is->row_shift) % is->rows][(col + batch * is->col_shift) % is->cols];
}

// The caller gives the table back to the pool, even after a failure.
clb_status clb_pattern_upload(clb_queue *queue, clb_dtype dtype, const clb_host_pattern *host,
                              clb_pattern *pattern);
clb_status clb_pattern_write(clb_queue *queue, const clb_pattern *pattern, const clb_view *view);
// Waits, and fails with CLB_WRONG_RESULT if any element is out of its bound.
clb_status clb_pattern_compare(clb_queue *queue, const clb_pattern *pattern, const clb_view *view);
