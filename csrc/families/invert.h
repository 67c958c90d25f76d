// The operation CLB_INVERT, on one diagonal block of a triangular solve: c = alpha a^-1 b.
//
// `structure` describes a. b and c have a's widened dtype, are not conjugated, and are either one
// view or apart. c has at most CLB_INVERT_BLOCK rows and CLB_MAX_SIDE columns.
#pragma once

#include "families/family.h"

enum { CLB_INVERT_BLOCK = 128 };

// c = alpha a b, on such a problem. A CPU's kernel for Invert can do this too.
clb_status clb_multiply_block_on_cpu(clb_stream *stream, const clb_problem *problem);
