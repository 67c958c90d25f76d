// The operation CLB_INVERT, on one diagonal block of a triangular solve: c = alpha a^-1 b.
//
// `structure` describes a. b and c have a's widened dtype, are not conjugated, and are either one
// view or apart. c has at most CLB_INVERT_BLOCK rows and CLB_MAX_SIDE columns.
#pragma once

#include "families/family.h"

enum { CLB_INVERT_BLOCK = 128 };

clb_view clb_reverse_rows(clb_view view);
// Passes the sizes and operands. An upper triangle goes as a lower one, with both axes reversed.
void clb_begin_block_kernel(clb_kernel *kernel, const char *file, const char *entry,
                            const clb_problem *problem);
