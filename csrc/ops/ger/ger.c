#include "ops/ger/ger.h"

#include "dispatch/dispatch.h"
#include "problem/checks.h"
#include "problem/example.h"
#include "problem/halves.h"

// Many routines come here, so the errors name none.
static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  const clb_dtype dtype = ger->a.dtype;
  CLB_TRY(clb_check_arithmetic(device, NULL, dtype));
  CLB_TRY(clb_check_vector(NULL, "x", &ger->x, ger->a.rows, dtype));
  CLB_TRY(clb_check_vector(NULL, "y", &ger->y, ger->a.cols, dtype));
  return clb_check_scalars(NULL, dtype, ger->alpha, (clb_scalar){0});
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_ger_problem *ger = (clb_ger_problem *)problem;
  if (clb_scalar_is(ger->alpha, 0)) return CLB_OK;
  if (clb_unconjugate_output(problem)) ger->alpha.im = -ger->alpha.im;
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  clb_structure_key(&clb_as_ger(problem)->structure, words);
  words[3] = clb_as_ger(problem)->rank;
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  return (clb_shape){ger->a.rows, ger->a.cols, 1, 1,
                     .trans_a = clb_lines_of(&ger->a, &ger->structure).are_columns};
}

static double bytes_of(const clb_problem *problem) {
  const clb_ger_problem *ger = clb_as_ger(problem);
  return clb_view_bytes(&ger->x) + clb_view_bytes(&ger->y) +
         2 * clb_stored_bytes(&ger->a, &ger->structure);
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_ger_problem *ger = (clb_ger_problem *)problem;
  ger->x = clb_view_dense(dtype, 1, shape.m, 1);
  ger->y = clb_view_dense(dtype, 1, shape.n, 1);
  ger->a = clb_view_matrix(dtype, 1, shape.m, shape.n, shape.trans_a);
  ger->alpha.re = 1;
  ger->rank = 1;
}

static void make_example(const clb_problem *problem, clb_example *example) {
  const clb_dtype dtype = clb_dtype_of(problem);
  clb_generator from = clb_generator_for(dtype);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = 1}, &example->a);
  clb_randomise(&from, (clb_periods){.rows = CLB_N_PERIOD, .cols = 1}, &example->b);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = CLB_N_PERIOD},
                &example->c_before);
  example->c_after = example->c_before;
  for (int i = 0; i < CLB_M_PERIOD; i++) {
    for (int j = 0; j < CLB_N_PERIOD; j++) {
      example->c_after.values[i][j] += example->a.values[i][0] * example->b.values[j][0];
      example->c_after.bounds[i][j] = 4 * clb_dtype_epsilon(dtype);  // no part exceeds 3
    }
  }
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  (void)call, (void)room;
  const clb_ger_problem *ger = clb_as_ger(whole);
  const clb_axis axis =
      clb_structure_is_plain(&ger->structure) ? clb_axis_to_cut(&ger->a) : CLB_NO_AXIS;
  for (int i = 0; i < 2 && axis != CLB_NO_AXIS; i++) {
    clb_ger_problem *half = clb_problem_copy(whole, &halves[i]);
    clb_view *vector = axis == CLB_ROWS_AXIS ? &half->x : &half->y;
    *vector = clb_half(*vector, CLB_ROWS_AXIS, i);
    half->a = clb_half(half->a, axis, i);
  }
  return CLB_OK;
}

const clb_operation clb_ger_operation = {
    .name = "ger",
    .size = sizeof(clb_ger_problem),
    .inputs = {offsetof(clb_ger_problem, x), offsetof(clb_ger_problem, y)},
    .output = offsetof(clb_ger_problem, a),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "mn",
    .layout_count = 1,
    .class_edges = {48, 384, 3072},
    .bytes = bytes_of,
    .make = make,
    .example = make_example,
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .cut = cut,
};

// a^T gains alpha y x^T.
void clb_pass_ger(clb_kernel *kernel, const clb_ger_problem *ger, const clb_lines *lines) {
  clb_pass_lines(kernel, lines);
  clb_pass_column(kernel, lines->are_columns ? &ger->y : &ger->x);
  clb_pass_column(kernel, lines->are_columns ? &ger->x : &ger->y);
  clb_pass_scalar(kernel, ger->a.dtype, ger->alpha);
  clb_pass_int(kernel, ger->rank);
}
