// The operation gemm.
#pragma once

#include "ops/gemm/epilogue.h"
#include "problem/example.h"
#include "problem/family.h"
#include "problem/halves.h"

// Where a product has a triangle. That view's `triangle` says which one it is.
typedef enum {
  CLB_NO_TRIANGLE,
  CLB_INPUT_TRIANGLE,      // a or b counts as zero beyond it, whatever is stored there
  CLB_OUTPUT_TRIANGLE,     // c is not written beyond it
  CLB_SYMMETRISED_OUTPUT,  // the same, and the product is a b + (a b)^T
  CLB_SYMMETRIC_INPUT,     // a or b mirrors it
  CLB_HERMITIAN_INPUT,
} clb_gemm_triangle;

// How matrix units come by a product: see docs/emulation.md. A guard prefers later methods, and
// falls back on earlier ones.
typedef enum {
  CLB_DIRECT,
  CLB_BFLOAT16_SPLIT,
  CLB_FLOAT16_SPLIT,
  CLB_MAGNITUDES,  // tests whether residues will do
  CLB_RESIDUES,
} clb_gemm_method;

// c = alpha a b + beta c, with an epilogue, where a is m x k and b is k x n. All three have one
// batch size, and an input may repeat with a stride of zero.
//
// A family may assume that nothing is empty, that alpha is not zero, and that no size exceeds
// CLB_MAX_SIDE. c is neither conjugated nor column-major, and overlaps no input. When beta is zero,
// a family must not read c. No sum of integers for a float c can overflow.
typedef struct {
  clb_problem base;
  clb_view a, b, c;  // see clb_multiplies
  clb_scalar alpha, beta;
  clb_epilogue epilogue;
  clb_dtype accumulator;
  clb_gemm_triangle triangle;  // only a family that `accepts` one meets it
  bool has_unit_diagonal;      // of an input's triangle, which is not read
  // Only a family sets these, for its own steps.
  clb_gemm_method method;
  bool must_pack;  // even where a main loop could split the operands itself
  const struct clb_implicit *implicit;
} clb_gemm_problem;

extern const clb_operation clb_gemm_operation;

// Also for the descriptors that start with a product: a gemv's and a convolution's.
static inline const clb_gemm_problem *clb_as_gemm(const clb_problem *problem) {
  return (const clb_gemm_problem *)problem;
}

// Whether gemm takes these dtypes as they are:
// - One of BLAS's throughout, or 16 bits for a float32 c.
// - Two int8, for a real float or int32.
// - Two float8, for 16 bits or float32.
// - 16 bits with int8 or float8, for the same 16 bits or float32.
bool clb_multiplies(clb_dtype a, clb_dtype b, clb_dtype c);

static inline clb_dtype clb_accumulator_of(clb_dtype a, clb_dtype b) {
  return clb_dtype_widened(a == CLB_INT8 ? b : a);
}

static inline clb_gemm_problem clb_gemm_problem_of(clb_scalar alpha, clb_view a, clb_view b,
                                                   clb_scalar beta, clb_view c, clb_math math) {
  return (clb_gemm_problem){{&clb_gemm_operation, math},
                            a,
                            b,
                            c,
                            alpha,
                            beta,
                            .accumulator = clb_accumulator_of(a.dtype, b.dtype)};
}

// Whether c can hold the sums from one part of k to the next.
static inline bool clb_can_sum_in_output(const clb_gemm_problem *gemm) {
  return gemm->c.dtype == gemm->accumulator && !clb_is_fused(&gemm->epilogue);
}

// Whether half of a or b may be skipped, be it only by a view's hint.
static inline bool clb_has_input_triangle(const clb_gemm_problem *gemm) {
  return gemm->a.triangle || gemm->b.triangle;
}

static inline bool clb_has_output_triangle(const clb_gemm_problem *gemm) {
  return gemm->triangle == CLB_OUTPUT_TRIANGLE || gemm->triangle == CLB_SYMMETRISED_OUTPUT;
}

static inline bool clb_has_mirrored_input(const clb_gemm_problem *gemm) {
  return gemm->triangle == CLB_SYMMETRIC_INPUT || gemm->triangle == CLB_HERMITIAN_INPUT;
}

static inline int64_t clb_accumulator_size(const clb_gemm_problem *gemm) {
  return (int64_t)clb_dtype_size(gemm->accumulator);
}

clb_status clb_gemm(clb_call *call, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                    clb_view c, clb_math math);
// A product with a triangle, whose views are checked, apart and not empty. See clb_try_dispatch.
clb_status clb_try_gemm(clb_call *call, clb_gemm_problem gemm, bool *is_done);

// Narrows a product to some of c's batch, rows or columns.
void clb_slice_product(clb_gemm_problem *gemm, clb_axis axis, int64_t first, int64_t count);
// The same product, as c^T = b^T a^T.
clb_gemm_problem clb_gemm_transpose(const clb_gemm_problem *gemm);
// The floating-point operations that fill c with sums of k products.
double clb_product_flops(clb_dtype dtype, const clb_view *c, int64_t k);

// As clb_kernel_init, with the product's dtypes.
void clb_product_kernel_init(clb_kernel *kernel, const char *file, const char *entry,
                             const clb_gemm_problem *gemm);
void clb_pass_epilogue(clb_kernel *kernel, const clb_gemm_problem *gemm);  // EPILOGUE_ARGUMENTS
void clb_pass_sizes(clb_kernel *kernel, const clb_gemm_problem *gemm);     // int m, n, k and batch
// Passes the sizes, then the epilogue and the three views.
void clb_pass_gemm(clb_kernel *kernel, const clb_gemm_problem *gemm);

// The rest are also steps of the operations that start with a product.

// Completes a product of dense views, for an operation's `make`.
void clb_gemm_make(clb_problem *problem, clb_dtype dtype, clb_shape shape);
double clb_gemm_flops(const clb_problem *problem);
// Leaves c unconjugated.
void clb_unconjugate_product(clb_gemm_problem *gemm);
// Whether a and b play no part.
bool clb_product_is_trivial(const clb_gemm_problem *gemm);
// Does all of a trivial product. Else it leaves c unconjugated, and apart from a and b.
clb_status clb_prepare_product(clb_call *call, clb_gemm_problem *gemm);
// Along an axis of c.
void clb_cut_product(const clb_problem *whole, clb_axis axis, clb_any_problem halves[2]);
// Passes the epilogue and the views.
void clb_pass_product(clb_kernel *kernel, const clb_gemm_problem *gemm);

// example.c

void clb_gemm_example(const clb_problem *problem, clb_example *example);
// Sets c_after, over these periods, to the product of a and b, which repeat by CLB_K_PERIOD.
void clb_example_multiply(const clb_gemm_problem *gemm, clb_periods periods, clb_example *example);
// How far a result may lie from the exact sum of terms with these total magnitudes.
double clb_product_bound(const clb_gemm_problem *gemm, double complex sum, double magnitudes);
