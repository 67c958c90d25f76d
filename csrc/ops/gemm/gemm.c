#include "ops/gemm/gemm.h"

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "ops/gemm/split_k.h"
#include "problem/checks.h"
#include "problem/halves.h"

static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_view *a = &gemm->a;
  const int64_t n = gemm->b.cols;
  const clb_dtype output = gemm->c.dtype == gemm->accumulator ? gemm->accumulator : a->dtype;
  CLB_TRY(clb_check_arithmetic(device, "gemm", a->dtype));
  CLB_TRY(clb_check_scalars("gemm", a->dtype, gemm->alpha, gemm->beta));
  CLB_TRY(clb_check_like("gemm", "b", &gemm->b, clb_view_dense(a->dtype, a->batch, a->cols, n)));
  CLB_TRY(clb_check_like("gemm", "c", &gemm->c, clb_view_dense(output, a->batch, a->rows, n)));
  return clb_check_writable("gemm", "c", &gemm->c);
}

void clb_unconjugate_product(clb_gemm_problem *gemm) {
  if (!clb_unconjugate_output(&gemm->base)) return;
  gemm->alpha.im = -gemm->alpha.im;
  gemm->beta.im = -gemm->beta.im;
}

clb_gemm_problem clb_gemm_transpose(const clb_gemm_problem *gemm) {
  clb_gemm_problem turned = *gemm;
  turned.a = clb_view_transpose(gemm->b);
  turned.b = clb_view_transpose(gemm->a);
  turned.c = clb_view_transpose(gemm->c);
  return turned;
}

// Matrices that lie one under another, times one b, are a single tall product.
static void stack_batch(clb_gemm_problem *gemm) {
  clb_view *a = &gemm->a;
  clb_view *c = &gemm->c;
  if (c->batch == 1 || gemm->b.batch_stride != 0 || !clb_view_stacks(a) || !clb_view_stacks(c)) {
    return;
  }
  *a = clb_view_stack(*a);
  *c = clb_view_stack(*c);
  gemm->b.batch = 1;
}

// c^T = b^T a^T, so a column-major c needs no kernel of its own.
static void orient(clb_gemm_problem *gemm) {
  if (clb_view_is_column_major(&gemm->c)) *gemm = clb_gemm_transpose(gemm);
}

bool clb_product_is_trivial(const clb_gemm_problem *gemm) {
  return gemm->a.cols == 0 || clb_scalar_is(gemm->alpha, 0);
}

clb_status clb_prepare_product(clb_call *call, clb_gemm_problem *gemm) {
  clb_unconjugate_product(gemm);
  if (clb_product_is_trivial(gemm)) {
    if (clb_scalar_is(gemm->beta, 1)) return CLB_OK;
    return clb_scaled_copy(call, gemm->beta, gemm->c, gemm->c);
  }
  CLB_TRY(clb_protect(call, &gemm->a, &gemm->c));
  return clb_protect(call, &gemm->b, &gemm->c);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_gemm_problem *gemm = (clb_gemm_problem *)problem;
  CLB_TRY(clb_prepare_product(call, gemm));
  if (clb_product_is_trivial(gemm)) return CLB_OK;
  stack_batch(gemm);
  orient(gemm);
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  words[0] = gemm->triangle;
  words[1] = clb_has_input_triangle(gemm);
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return (clb_shape){
      .m = gemm->c.rows,
      .n = gemm->c.cols,
      .k = gemm->a.cols,
      .batch = gemm->c.batch,
      .trans_a = clb_view_is_column_major(&gemm->a),
      .trans_b = clb_view_is_column_major(&gemm->b),
  };
}

double clb_product_flops(clb_dtype dtype, const clb_view *c, int64_t k) {
  return (clb_dtype_is_complex(dtype) ? 8 : 2) * (double)clb_view_size(c) * (double)k;
}

double clb_gemm_flops(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return clb_product_flops(gemm->a.dtype, &gemm->c, gemm->a.cols);
}

void clb_gemm_make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_gemm_problem *gemm = (clb_gemm_problem *)problem;
  gemm->a = clb_view_matrix(dtype, shape.batch, shape.m, shape.k, shape.trans_a);
  gemm->b = clb_view_matrix(dtype, shape.batch, shape.k, shape.n, shape.trans_b);
  gemm->c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
  gemm->alpha.re = 1;
  gemm->accumulator = clb_dtype_widened(dtype);
}

// Cutting k packs nothing twice, so it goes first among equals. But a narrow c must not be rounded
// between the halves, and its sums get a temporary only once they are few.
static bool suits_cutting_k(const clb_gemm_problem *gemm, int64_t room) {
  const clb_view *c = &gemm->c;
  const int64_t side = clb_max(c->rows, c->cols);
  const bool are_few =
      side <= CLB_PANEL_STEP && 2 * clb_view_size(c) * clb_accumulator_size(gemm) < room / 2;
  return c->batch == 1 && (c->dtype == gemm->accumulator || are_few) &&
         gemm->a.cols > CLB_LEAST_PANEL && gemm->a.cols >= side;
}

static clb_status cut_k(clb_call *call, const clb_gemm_problem *whole, clb_any_problem halves[2]) {
  const bool has_slices = whole->c.dtype != whole->accumulator;
  clb_gemm_problem sliced;
  CLB_TRY(clb_slices_begin(call, whole, has_slices ? 2 : 1, &sliced));
  for (int i = 0; i < 2; i++) {
    clb_gemm_problem *half = clb_problem_copy(&sliced.base, &halves[i]);
    half->a = clb_half(half->a, CLB_COLS_AXIS, i);
    half->b = clb_half(half->b, CLB_ROWS_AXIS, i);
    if (has_slices) half->c = clb_view_batches(sliced.c, i, 1);
    if (!has_slices && i == 1) half->beta = (clb_scalar){1, 0};
  }
  return CLB_OK;
}

void clb_cut_product(const clb_problem *whole, clb_axis axis, clb_any_problem halves[2]) {
  for (int i = 0; i < 2 && axis != CLB_NO_AXIS; i++) {
    clb_gemm_problem *half = clb_problem_copy(whole, &halves[i]);
    if (axis != CLB_COLS_AXIS) half->a = clb_half(half->a, axis, i);
    if (axis != CLB_ROWS_AXIS) half->b = clb_half(half->b, axis, i);
    half->c = clb_half(half->c, axis, i);
  }
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  const clb_gemm_problem *gemm = clb_as_gemm(whole);
  if (suits_cutting_k(gemm, room)) return cut_k(call, gemm, halves);
  clb_cut_product(whole, clb_axis_to_cut(&gemm->c), halves);
  return CLB_OK;
}

static clb_status join(clb_call *call, const clb_problem *whole, const clb_any_problem halves[2]) {
  clb_gemm_problem sliced = *clb_as_gemm(&halves[0].base);
  sliced.c.batch = 2;
  return clb_slices_end(call, clb_as_gemm(whole), &sliced);
}

const clb_operation clb_gemm_operation = {
    .name = "gemm",
    .size = sizeof(clb_gemm_problem),
    .inputs = {offsetof(clb_gemm_problem, a), offsetof(clb_gemm_problem, b)},
    .output = offsetof(clb_gemm_problem, c),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "mnk",
    .has_batch = true,
    .layout_count = 2,
    .class_edges = {48, 384, 1536},
    .bytes = clb_operand_bytes,
    .flops = clb_gemm_flops,
    .make = clb_gemm_make,
    .example = clb_gemm_example,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1024, .batch = 1},
    .cut = cut,
    .join = join,
    .has_large_workspace = true,
};

clb_status clb_gemm(clb_call *call, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                    clb_view c, clb_math math) {
  clb_gemm_problem gemm = clb_gemm_problem_of(alpha, a, b, beta, c, math);
  return clb_solve(call, &gemm.base);
}

clb_status clb_try_gemm(clb_call *call, clb_gemm_problem gemm, bool *is_done) {
  clb_unconjugate_product(&gemm);
  orient(&gemm);
  return clb_try_dispatch(call, &gemm.base, is_done);
}

void clb_pass_sizes(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  clb_pass_int(kernel, gemm->c.rows);
  clb_pass_int(kernel, gemm->c.cols);
  clb_pass_int(kernel, gemm->a.cols);
  clb_pass_int(kernel, gemm->a.batch);
}

void clb_pass_gemm(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  clb_pass_sizes(kernel, gemm);
  clb_pass_product(kernel, gemm);
}

void clb_pass_product(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  clb_pass_epilogue(kernel, gemm);
  clb_pass_view(kernel, &gemm->a);
  clb_pass_view(kernel, &gemm->b);
  clb_pass_view(kernel, &gemm->c);
}

void clb_product_kernel_init(clb_kernel *kernel, const char *file, const char *entry,
                             const clb_gemm_problem *gemm) {
  clb_kernel_init(kernel, file, entry, gemm->a.dtype, gemm->c.dtype);
  clb_define(kernel, "ACCUMULATOR", (int)gemm->accumulator);
}

void clb_pass_epilogue(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  clb_pass_scalar(kernel, gemm->accumulator, gemm->alpha);
  clb_pass_scalar(kernel, gemm->accumulator, gemm->beta);
}
