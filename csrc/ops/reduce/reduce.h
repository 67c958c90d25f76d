// The operation reduce: a reduction from the table, over some axes of a tensor or two.
#pragma once

#include "ops/map/loops.h"
#include "ops/reduce/reductions.h"
#include "problem/example.h"

static inline clb_dtype clb_reduced_dtype(const clb_reduction_row *row, clb_dtype input) {
  return row->method == CLB_SEARCH ? CLB_INT64 : row->is_real ? clb_dtype_real(input) : input;
}

// x and y have one shape and dtype, and y is NULL unless the reduction takes two inputs. z has
// their axes, with a size of 1 along those that are reduced, and may overlap them. It has the
// reduced dtype, or for a fold of integers one of 64 bits. A search counts in C order.
clb_status clb_reduce_axes(clb_call *call, clb_reduction reduction, const clb_tensor *x,
                           const clb_tensor *y, const clb_tensor *z);
// The same for single columns and one result. Only a reduction of two inputs looks at y.
clb_status clb_reduce(clb_call *call, clb_reduction reduction, clb_view x, clb_view y, clb_view z);

// Each result comes from the lines that `reduced` leads to, and `kept` leads to the results. Any
// operand may be conjugated, and lines may be empty. A search has one line for each result. Only a
// lone result may lie among the inputs.
typedef struct {
  clb_problem base;
  const clb_reduction_row *row;
  bool is_flat;           // it is of single columns, and its program goes without loops
  bool has_narrow_index;  // a search's result is a uint32 after all, and its offset counts those
  clb_view lines[CLB_PLACES];  // the first of x and y, and the first result
  clb_loops reduced, kept;
} clb_reduce_problem;

extern const clb_operation clb_reduce_operation;

static inline const clb_reduce_problem *clb_as_reduce(const clb_problem *problem) {
  return (const clb_reduce_problem *)problem;
}

// Makes a zeroed descriptor that of clb_reduce.
void clb_reduce_problem_init(clb_reduce_problem *reduce, clb_reduction reduction, const clb_view *x,
                             const clb_view *y, const clb_view *z);
void clb_reduce_example(const clb_problem *problem, clb_example *example);

// The rest is for families, and for scans.

// Whether the terms of neighbouring results lie closer in memory than those of one result.
static inline bool clb_reads_across(const clb_reduce_problem *reduce) {
  return reduce->kept.count > 0 &&
         clb_abs(reduce->kept.at->strides[CLB_X]) < clb_abs(reduce->lines[CLB_X].row_stride);
}
// The most that a partial result takes.
int64_t clb_total_bytes(const clb_reduction_row *row, clb_dtype dtype);
static inline int64_t clb_partial_bytes(const clb_reduce_problem *reduce) {
  return clb_total_bytes(reduce->row, clb_dtype_of(&reduce->base));
}
// What kernels/reduce/fold.cl needs.
void clb_define_fold(clb_kernel *kernel, const clb_reduction_row *row, clb_dtype dtype);
// Room for `parts` partial results of each result. A single part needs none.
clb_status clb_take_partials(clb_call *call, const clb_reduce_problem *reduce, int64_t parts,
                             clb_buffer *partials);
// Starts a launch of the file's `reduce`, with the arguments that kernels/reduce/reduce.cl lists.
void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_reduce_problem *reduce,
                            clb_buffer partials, int64_t parts);
