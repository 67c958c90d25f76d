// Copies of any shape, reshaped to suit kernels that work on tiles.
#pragma once

#include "blas/blas.h"

// to = alpha from, where a zero alpha reads nothing. The views are checked, not empty, and either
// apart or the same.
clb_status clb_scaled_copy(clb_request *request, clb_scalar alpha, clb_view from, clb_view to);
// Moves an input that the output would overwrite to a temporary, which the caller releases.
clb_status clb_protect(clb_request *request, clb_view *input, const clb_view *output);
// Whether two views of one shape are the same elements in the same order.
bool clb_is_same_view(const clb_view *x, const clb_view *y);
// As clb_protect, for work that is safe in place as it reads each element before it writes it.
clb_status clb_protect_unless_same(clb_request *request, clb_view *input, const clb_view *output);
