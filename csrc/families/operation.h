// What the database and the tuner know about each operation.
#pragma once

#include "families/problem.h"

enum { CLB_MAX_EDGES = 3 };

typedef struct {
  const char *name;
  const char *sizes;  // which of a shape's it has: "n", "mn" or "mnk"
  bool has_batch;
  int layout_count;  // 1 if trans_a matters, and 2 if trans_b does too
  // The largest side of each class of shapes but the last. Favoured sizes lie well inside a class.
  int64_t class_edges[CLB_MAX_EDGES];
  clb_shape tuning_shape;  // if set, tuning by the operation's name races all of its families
  bool counts_flops;       // rather than bytes

  clb_shape (*shape)(const clb_problem *problem);
  // The inverse: sets dense views that have no buffers, and any facts of a typical call.
  void (*make)(clb_problem *problem, clb_dtype dtype, clb_shape shape);
  // A call's floating-point operations, or the bytes that it moves.
  double (*work)(const clb_problem *problem);
} clb_operation_traits;

extern const clb_operation_traits *const clb_operations[CLB_OPERATION_COUNT];

extern const clb_operation_traits clb_axpy_traits, clb_copy_traits;
extern const clb_operation_traits clb_gemv_traits, clb_gemm_traits;
extern const clb_operation_traits clb_rank_update_traits, clb_trsv_traits;
extern const clb_operation_traits clb_reduce_traits, clb_invert_traits, clb_convolution_traits;

// An m x n matrix, column-major if `trans`.
clb_view clb_dense_matrix(clb_dtype dtype, int64_t batch, int64_t m, int64_t n, bool trans);
// The bytes of a view's elements, and of all three of a problem's views.
double clb_bytes_of(const clb_view *view);
double clb_operand_bytes(const clb_problem *problem);
// The floating-point operations that fill c with sums of k products.
double clb_product_flops(clb_dtype dtype, const clb_view *c, int64_t k);
