// Making rotations, as in BLAS, on single elements of one dtype that are not conjugated. One
// work-item does it, so there is no family to choose and nothing to tune.
#pragma once

#include "runtime/call/call.h"

// a becomes r, and a real b becomes z. c is real.
clb_status clb_rotg(clb_call *call, clb_view a, clb_view b, clb_view c, clb_view s);
// Real only. Writes those of param's five elements that its flag does not imply.
clb_status clb_rotmg(clb_call *call, clb_view d1, clb_view d2, clb_view x1, clb_view y1,
                     clb_view param);
