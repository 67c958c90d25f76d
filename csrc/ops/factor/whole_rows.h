// The steps of a factorisation or a solve that work on whole rows. Their kernels need no choice.
#pragma once

#include "runtime/call/call.h"

// Row i changes places with row pivots[i], for `count` rows from `first` on. A pivot that is out of
// range moves nothing.
typedef struct {
  clb_view pivots;  // columns of int32
  int64_t first, count;
  bool is_backward;  // from the last swap to the first, which undoes them
  bool skips_panel;  // the columns of those same numbers, in which the swaps are done
} clb_swaps;

clb_status clb_swap_rows(clb_call *call, const clb_swaps *swaps, clb_view x);

// x = a^-1 x, for a batch of lower triangles of a few rows. x is not conjugated.
clb_status clb_substitute(clb_call *call, clb_view a, bool has_unit_diagonal, clb_view x);
// The most rows for which that beats halving the triangle.
int64_t clb_substitution_side(const clb_call *call, const clb_view *x);
