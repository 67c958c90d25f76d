// CLB_REDUCE: one element c from a single column a, which may be empty, and in a dot also b.
// c is not conjugated. It may lie among the inputs, as it is written last.
#pragma once

#include "families/family.h"

// The variants. The absolute value of a complex number is |re| + |im|, and its value is its real
// part. Of equals the first wins, a NaN beats all, and an empty search gives 0.
typedef enum {
  CLB_DOT,
  CLB_SUM,
  CLB_ASUM,  // these two give a real number
  CLB_NRM2,
  CLB_IMAX,  // and these an int64
  CLB_IMIN,
  CLB_IAMAX,
  CLB_IAMIN,
} clb_reduction;

// If this fact is set, a search's result is a uint32 after all, and c's offset counts those.
enum { CLB_FACT_NARROW_INDEX };

// The most that a partial result takes.
int64_t clb_partial_bytes(const clb_problem *problem);
// Starts a launch of the file's `reduce`, which is to combine `count` partial results. A pass
// that only makes them has a count of zero.
void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_problem *problem,
                            clb_buffer partials, int64_t count);
// Room for the results of the first pass, of which a lone work-group needs none.
clb_status clb_take_partials(clb_call *call, const clb_problem *problem, int64_t groups,
                             clb_buffer *partials);
