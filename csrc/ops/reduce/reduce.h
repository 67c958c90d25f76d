// The operation reduce: one number from a vector or two.
#pragma once

#include "problem/example.h"
#include "problem/family.h"

// The absolute value of a complex number is |re| + |im|, and its value is its real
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

// x is a single column of n, which may be empty, and so is y, which only a dot has. The result may
// lie among them, as it is written last. A family may assume that it is not conjugated.
typedef struct {
  clb_problem base;
  clb_view x, y, result;
  clb_reduction reduction;
  bool has_narrow_index;  // a search's result is a uint32 after all, and its offset counts those
} clb_reduce_problem;

extern const clb_operation clb_reduce_operation;

static inline const clb_reduce_problem *clb_as_reduce(const clb_problem *problem) {
  return (const clb_reduce_problem *)problem;
}

// The result is one element, of the dtype that clb_reduction states.
clb_reduce_problem clb_reduce_problem_of(clb_reduction reduction, clb_view x, clb_view y,
                                         clb_view result);
clb_status clb_reduce(clb_call *call, clb_reduction reduction, clb_view x, clb_view y,
                      clb_view result);

void clb_reduce_example(const clb_problem *problem, clb_example *example);

// The rest is for families.

// The most that a partial result takes.
int64_t clb_partial_bytes(const clb_reduce_problem *reduce);
// Starts a launch of the file's `reduce`, which is to combine `count` partial results. A pass
// that only makes them has a count of zero.
void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_reduce_problem *reduce,
                            clb_buffer partials, int64_t count);
// Room for the results of the first pass, of which a lone work-group needs none.
clb_status clb_take_partials(clb_call *call, const clb_reduce_problem *reduce, int64_t groups,
                             clb_buffer *partials);
