// The few operations that every routine is lowered to.
#pragma once

#include "families/structure.h"

// The first four are the basic ones. Each has its traits in operation.h, and its example in
// tuner/example.c.
typedef enum {
  CLB_AXPY,         // c += alpha a, on single columns
  CLB_COPY,         // c = alpha a, in c's dtype; where c is larger than a, the rest becomes zero
  CLB_GEMV,         // c = alpha a b + beta c, with b and c single columns and no batch
  CLB_GEMM,         // c = alpha a b + beta c; with 16-bit a and b, c may be float32
  CLB_REDUCE,       // one number from a vector or two
  CLB_INVERT,       // the diagonal blocks of a triangular solve
  CLB_CONVOLUTION,  // of images with filters
  CLB_RANK_UPDATE,  // c += alpha a b^T on single columns, and if the variant is 2 its mirror image
  CLB_TRSV,         // solves a c = b, on single columns that are apart or the same
  CLB_OPERATION_COUNT
} clb_operation;

// What a float32 or complex64 product may use, from the strictest to the loosest.
typedef enum { CLB_MATH_IEEE, CLB_MATH_ACCURATE, CLB_MATH_FAST, CLB_MATH_COUNT } clb_math;

enum { CLB_MAX_FACTS = 16 };

// A family of a basic operation may assume all of this:
// - The shapes agree, and c is not empty. But for a copy, a is not empty and alpha is not zero.
// - c is not conjugated, and overlaps no input unless it is that very view (axpy and copy).
// - In a gemm or a copy, c is not column-major. A gemm's k and c's sizes are at most CLB_MAX_SIDE.
// When beta is zero, a family must not read c.
//
// The structure is that of a in a gemv or a trsv, and of c in a rank update. The view then has the
// whole matrix's shape, and sides of at most CLB_MAX_SIDE. A band's strides lead to the elements
// that it stores. A packed matrix has a stride of zero from one packed row or column to the next.
typedef struct {
  clb_operation operation;
  clb_view a, b, c;
  clb_scalar alpha, beta;
  clb_math math;
  // What these mean is up to the operation. They are zero where it has no use for them.
  clb_structure structure;
  int variant;               // which of its kinds, from 0 to 65535
  int facts[CLB_MAX_FACTS];  // what no choice depends on
} clb_problem;

enum { CLB_MAX_SIDE = 1 << 30 };

// What speed depends on. An axpy has n elements, a copy writes m x n, a gemv multiplies an m x n
// matrix and a gemm an m x k by a k x n one. Unused sizes are 1. An input is "trans" if it is
// column-major.
typedef struct {
  int64_t m, n, k, batch;
  bool trans_a, trans_b;
} clb_shape;

// clb_solve checks and simplifies these, and clb_dispatch cuts them into panels.
static inline bool clb_operation_is_basic(clb_operation operation) {
  return operation <= CLB_GEMM;
}

static inline bool clb_is_structured_gemv(const clb_problem *problem) {
  return problem->operation == CLB_GEMV && !clb_structure_is_plain(&problem->structure);
}

// The variant of a structured gemv whose b is the very view c.
enum { CLB_IN_PLACE = 1 };

// A gemm with a structure is an offer, which is left undone unless the chosen family accepts it.
// One view has a `triangle`, and nothing counts beyond it: a triangular a or b is zero there,
// whatever is stored, and a symmetric c is not written there. So is a gemv in place.
static inline bool clb_is_offer(const clb_problem *problem) {
  if (problem->operation == CLB_GEMV) return problem->variant == CLB_IN_PLACE;
  return problem->operation == CLB_GEMM && problem->structure.form != CLB_GENERAL;
}

// The same product, as c^T = b^T a^T.
static inline clb_problem clb_product_transpose(const clb_problem *product) {
  clb_problem turned = *product;
  turned.a = clb_view_transpose(product->b);
  turned.b = clb_view_transpose(product->a);
  turned.c = clb_view_transpose(product->c);
  return turned;
}

const char *clb_operation_name(clb_operation operation);
const char *clb_math_name(clb_math math);

clb_shape clb_problem_shape(const clb_problem *problem);
// A problem on dense views that have no buffers yet, with alpha = 1 and beta = 0.
clb_problem clb_problem_make(clb_operation operation, clb_dtype dtype, clb_math math,
                             clb_shape shape);
