#include "ops/trsv/trsv.h"

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "problem/checks.h"

// Many routines come here, so the errors name none.
static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  const clb_view *a = &trsv->a;
  CLB_TRY(clb_check_arithmetic(device, NULL, a->dtype));
  CLB_TRY(clb_check_vector(NULL, "b", &trsv->b, a->rows, a->dtype));
  CLB_TRY(clb_check_vector(NULL, "x", &trsv->x, a->rows, a->dtype));
  return clb_check_writable(NULL, "x", &trsv->x);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_trsv_problem *trsv = (clb_trsv_problem *)problem;
  CLB_TRY(clb_protect_unless_same(call, &trsv->b, &trsv->x));
  (void)clb_unconjugate_output(problem);
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  clb_structure_key(&clb_as_trsv(problem)->structure, words);
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  return (clb_shape){1, trsv->a.rows, 1, 1,
                     .trans_a = clb_lines_of(&trsv->a, &trsv->structure).are_columns};
}

static double bytes_of(const clb_problem *problem) {
  const clb_trsv_problem *trsv = clb_as_trsv(problem);
  return clb_stored_bytes(&trsv->a, &trsv->structure) + 2 * clb_view_bytes(&trsv->x);
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_trsv_problem *trsv = (clb_trsv_problem *)problem;
  trsv->a = clb_view_matrix(dtype, 1, shape.n, shape.n, shape.trans_a);
  trsv->b = trsv->x = clb_view_dense(dtype, 1, shape.n, 1);
  trsv->structure = (clb_structure){CLB_TRIANGULAR, .lower = true, .unit_diagonal = true};
}

const clb_operation clb_trsv_operation = {
    .name = "trsv",
    .size = sizeof(clb_trsv_problem),
    .inputs = {offsetof(clb_trsv_problem, a), offsetof(clb_trsv_problem, b)},
    .output = offsetof(clb_trsv_problem, x),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "n",
    .layout_count = 1,
    .class_edges = {384, 3072},
    .bytes = bytes_of,
    .make = make,
    .example = clb_trsv_example,
    .tuning_shape = {.m = 1, .n = 2048, .k = 1, .batch = 1},
    .writes_as_it_goes = true,
};
