// A lower triangle, cut into a few batches of equal blocks.
#pragma once

#include "routines/blas/blocked.h"

enum { CLB_SIDE_STEP = 32 };  // the sides of blocks are multiples of this

// `count` blocks, each `period` further along the diagonal than the last.
typedef struct {
  int64_t row, col, rows, cols;
  int64_t count, period;
} clb_squares;

// Whether the job has room for a copy of the smallest diagonal blocks.
bool clb_squares_fit(const clb_level3 *job);
// The diagonal blocks come first, as one batch. Their side is about `side`, or less if a copy of
// them would not fit the job's room. The rest of the triangle is squares of their side, of twice
// that, and so on, with a batch for each size. The last block of a size may be cut short, and comes
// alone. What a visit takes of temporaries is released after it.
clb_status clb_visit_squares(clb_level3 *job, int64_t side,
                             clb_status (*visit)(clb_level3 *job, clb_squares at));

// The blocks themselves, and the rows of another matrix that go with their rows or their columns.
clb_view clb_squares_in(clb_view triangle, clb_squares at);
clb_view clb_rows_at_rows(clb_view view, clb_squares at);
clb_view clb_rows_at_cols(clb_view view, clb_squares at);
