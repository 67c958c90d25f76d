#include "ops/gemv/gemv.h"

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "problem/checks.h"

// Many routines have a structured matrix, so their errors name none.
static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const char *routine = clb_gemv_is_structured(problem) ? NULL : "gemv";
  const clb_view *a = &product->a;
  CLB_TRY(clb_check_arithmetic(device, routine, a->dtype));
  CLB_TRY(clb_check_scalars(routine, a->dtype, product->alpha, product->beta));
  CLB_TRY(clb_check_vector(routine, "x", &product->b, a->cols, a->dtype));
  CLB_TRY(clb_check_vector(routine, "y", &product->c, a->rows, a->dtype));
  return clb_check_writable(routine, "y", &product->c);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_gemm_problem *product = (clb_gemm_problem *)problem;
  if (clb_gemv_is_structured(problem) && !clb_product_is_trivial(product)) {
    clb_unconjugate_product(product);
    CLB_TRY(clb_protect(call, &product->b, &product->c));
    return clb_dispatch(call, problem);
  }
  CLB_TRY(clb_prepare_product(call, product));
  return clb_product_is_trivial(product) ? CLB_OK : clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  clb_structure_key(&clb_as_gemv(problem)->structure, words);
  words[3] = clb_as_gemv(problem)->is_in_place;
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_view *a = &clb_as_gemm(problem)->a;
  return (clb_shape){a->rows,
                     a->cols,
                     1,
                     1,
                     .trans_a = clb_view_is_column_major(a),
                     .is_structured = clb_gemv_is_structured(problem)};
}

static double bytes_of(const clb_problem *problem) {
  const clb_gemv_problem *gemv = clb_as_gemv(problem);
  const clb_gemm_problem *product = &gemv->product;
  return clb_stored_bytes(&product->a, &gemv->structure) + clb_view_bytes(&product->b) +
         clb_view_bytes(&product->c);
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_gemm_make(problem, dtype, (clb_shape){shape.m, 1, shape.n, 1, .trans_a = shape.trans_a});
  if (shape.is_structured) ((clb_gemv_problem *)problem)->structure.form = CLB_SYMMETRIC;
}

// For a triangle, the pattern itself is symmetric, so the product is that of the whole matrix.
static void make_example(const clb_problem *problem, clb_example *example) {
  if (!clb_gemv_is_structured(problem)) {
    clb_gemm_example(problem, example);
    return;
  }
  enum { PERIOD = CLB_K_PERIOD };
  const clb_gemm_problem *product = clb_as_gemm(problem);
  clb_generator from = clb_generator_for_sum(product->a.dtype, product->a.rows);
  clb_randomise(&from, (clb_periods){.rows = PERIOD, .cols = PERIOD}, &example->a);
  clb_randomise(&from, (clb_periods){.rows = PERIOD, .cols = 1}, &example->b);
  for (int i = 0; i < PERIOD; i++) {
    for (int j = 0; j < i; j++) example->a.values[i][j] = example->a.values[j][i];
  }
  clb_example_multiply(product, (clb_periods){.rows = PERIOD, .cols = 1}, example);
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  (void)call, (void)room;
  if (!clb_gemv_is_structured(whole)) {
    clb_cut_product(whole, clb_axis_to_cut(clb_output_of(whole)), halves);
  }
  return CLB_OK;
}

const clb_operation clb_gemv_operation = {
    .name = "gemv",
    .size = sizeof(clb_gemv_problem),
    .inputs = {offsetof(clb_gemm_problem, a), offsetof(clb_gemm_problem, b)},
    .output = offsetof(clb_gemm_problem, c),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "mn",
    .layout_count = 1,
    .class_edges = {384, 3072},
    .bytes = bytes_of,
    .make = make,
    .example = make_example,
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1},
    .cut = cut,
    .has_large_workspace = true,
};

clb_gemv_problem clb_gemv_problem_of(clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                                     clb_view y) {
  clb_gemv_problem gemv = {.product = clb_gemm_problem_of(alpha, a, x, beta, y, CLB_MATH_IEEE)};
  gemv.product.base.operation = &clb_gemv_operation;
  return gemv;
}

clb_status clb_gemv(clb_call *call, clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                    clb_view y) {
  clb_gemv_problem gemv = clb_gemv_problem_of(alpha, a, x, beta, y);
  return clb_solve(call, &gemv.product.base);
}

clb_status clb_try_gemv_in_place(clb_call *call, clb_gemv_problem gemv, bool *is_done) {
  CLB_TRY(check(call->queue->device, &gemv.product.base));
  clb_unconjugate_product(&gemv.product);
  gemv.is_in_place = true;
  return clb_try_dispatch(call, &gemv.product.base, is_done);
}

void clb_pass_gemv(clb_kernel *kernel, const clb_gemm_problem *product) {
  clb_pass_int(kernel, product->c.rows);
  clb_pass_long(kernel, product->a.cols);
  clb_pass_product(kernel, product);
  clb_pass_int(kernel, product->a.conjugate);
  clb_pass_int(kernel, product->b.conjugate);
}

void clb_pass_structured_gemv(clb_kernel *kernel, const clb_gemm_problem *product,
                              const clb_lines *lines) {
  clb_pass_lines(kernel, lines);
  clb_pass_column(kernel, &product->b);
  clb_pass_view(kernel, &product->c);
  clb_pass_epilogue(kernel, product);
}
