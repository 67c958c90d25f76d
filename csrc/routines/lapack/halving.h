// What the recursions of lapack.h share.
#pragma once

#include "dispatch/dispatch.h"
#include "ops/factor/factor.h"
#include "routines/blas/blocked.h"
#include "routines/lapack/lapack.h"

// The size of the first half: a multiple of the width at which halving ends, and of 128 where that
// is near, to keep tiles whole.
static inline int64_t clb_cut_at(int64_t size, int64_t width) {
  return clb_round_up(size / 2, size > 512 ? 128 : width);
}

// All from an element on.
static inline clb_view clb_corner(clb_view view, int64_t row, int64_t col) {
  return clb_block(view, row, col, view.rows - row, view.cols - col);
}
