// What the copying and the transposing families share.
#pragma once

#include "families/problem.h"

// Whether a copy only moves contiguous lines: no padding, scaling, conjugation or conversion.
bool clb_copy_is_plain(const clb_problem *problem);
