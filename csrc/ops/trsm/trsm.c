#include "ops/trsm/trsm.h"

#include "dispatch/dispatch.h"
#include "problem/checks.h"
#include "problem/halves.h"

static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_trsm_problem *trsm = clb_as_trsm(problem);
  const clb_view *a = &trsm->a;
  const clb_view like = clb_view_dense(clb_dtype_widened(a->dtype), 1, a->rows, trsm->b.cols);
  CLB_TRY(clb_check_arithmetic(device, "trsm", a->dtype));
  CLB_TRY(clb_check_like("trsm", "b", &trsm->b, like));
  return clb_check_like("trsm", "the output", &trsm->x, like);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  return clb_dispatch(call, problem);
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_view *x = &clb_as_trsm(problem)->x;
  return (clb_shape){.m = x->rows, .n = x->cols, .k = 1, .batch = 1};
}

static double flops_of(const clb_problem *problem) {
  const clb_view *x = &clb_as_trsm(problem)->x;
  return (clb_dtype_is_complex(x->dtype) ? 4 : 1) * (double)clb_view_size(x) * (double)x->rows;
}

// A larger triangle is tuned by one of its blocks.
static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_trsm_problem *trsm = (clb_trsm_problem *)problem;
  const int64_t m = clb_min(shape.m, CLB_TRSM_BLOCK);
  trsm->a = clb_view_dense(dtype, 1, m, m);
  trsm->b = trsm->x = clb_view_dense(clb_dtype_widened(dtype), 1, m, shape.n);
  trsm->alpha.re = 1;
  trsm->is_lower = true;
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  (void)call, (void)room;
  for (int i = 0; i < 2 && clb_as_trsm(whole)->x.cols > CLB_LEAST_PANEL; i++) {
    clb_trsm_problem *half = clb_problem_copy(whole, &halves[i]);
    half->b = clb_half(half->b, CLB_COLS_AXIS, i);
    half->x = clb_half(half->x, CLB_COLS_AXIS, i);
  }
  return CLB_OK;
}

const clb_operation clb_trsm_operation = {
    .name = "trsm",
    .size = sizeof(clb_trsm_problem),
    .inputs = {offsetof(clb_trsm_problem, a), offsetof(clb_trsm_problem, b)},
    .output = offsetof(clb_trsm_problem, x),
    .check = check,
    .lower = lower,
    .shape = shape_of,
    .sizes = "mn",
    .class_edges = {384, 3072},
    .bytes = clb_operand_bytes,
    .flops = flops_of,
    .make = make,
    .example = clb_trsm_example,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .cut = cut,
};

clb_view clb_reverse_rows(clb_view view) {
  view.offset += (view.rows - 1) * view.row_stride;
  view.row_stride = -view.row_stride;
  return view;
}

// With both of its axes reversed, an upper triangle is a lower one.
static clb_view lower_triangle(const clb_trsm_problem *trsm) {
  if (trsm->is_lower) return trsm->a;
  return clb_view_transpose(clb_reverse_rows(clb_view_transpose(clb_reverse_rows(trsm->a))));
}

void clb_begin_block_kernel(clb_kernel *kernel, const char *file, const char *entry,
                            const clb_trsm_problem *trsm) {
  const clb_view a = lower_triangle(trsm);
  const clb_view *x = &trsm->x;
  clb_kernel_init(kernel, file, entry, x->dtype, x->dtype);
  clb_define(kernel, "STORED", a.dtype);
  clb_pass_int(kernel, x->rows);
  clb_pass_int(kernel, x->cols);
  clb_pass_scalar(kernel, x->dtype, trsm->alpha);
  clb_pass_view(kernel, &a);
  clb_pass_int(kernel, a.conjugate);
  clb_pass_int(kernel, trsm->has_unit_diagonal);
  clb_pass_view(kernel, &trsm->b);
  clb_pass_view(kernel, x);
}
