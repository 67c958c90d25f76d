#include "ops/factor/factor.h"

#include "dispatch/dispatch.h"
#include "problem/checks.h"
#include "problem/halves.h"

// Beside an LU factorisation. It keeps a launch of Jacobi's method within a watchdog's patience.
enum { SWEEP_COST = 128 };

static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_view *a = &clb_as_factor(problem)->a;
  CLB_TRY(clb_check_arithmetic(device, "factorise", a->dtype));
  if (clb_dtype_is_16_bit(a->dtype)) {
    return clb_fail(CLB_BAD_TYPE, "a factorisation needs float32 or wider, not %s",
                    clb_dtype_name(a->dtype));
  }
  if (a->cols <= clb_min(a->rows, CLB_WIDEST_PANEL) && a->rows <= CLB_MAX_SIDE) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "a matrix of %lld x %lld is too large to factorise",
                  (long long)a->rows, (long long)a->cols);
}

// The tuner's problems have no place for their pivots.
static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_factor_problem *factor = (clb_factor_problem *)problem;
  if (factor->method == CLB_LU && clb_view_is_empty(&factor->pivots)) {
    factor->pivots = clb_view_dense(CLB_INT32, factor->a.batch, factor->a.cols, 1);
    CLB_TRY(clb_take_temporary_view(call, &factor->pivots));
  }
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  words[0] = clb_as_factor(problem)->method;
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_view *a = &clb_as_factor(problem)->a;
  return (clb_shape){.m = a->rows, .n = a->cols, .k = 1, .batch = a->batch};
}

static double flops_of(const clb_problem *problem) {
  const clb_factor_problem *factor = clb_as_factor(problem);
  const double passes =
      factor->method == CLB_JACOBI ? (double)(SWEEP_COST * clb_min(factor->sweeps, 8)) : 1;
  const double parts = clb_dtype_is_complex(factor->a.dtype) ? 4 : 1;
  return passes * parts * (double)clb_view_size(&factor->a) * (double)factor->a.cols;
}

// It is tuned on LU, and a wider matrix by one of its panels.
static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_factor_problem *factor = (clb_factor_problem *)problem;
  const int64_t cols = clb_min(clb_min(shape.m, shape.n), CLB_WIDEST_PANEL);
  factor->a = factor->factors = clb_view_dense(dtype, shape.batch, shape.m, cols);
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  (void)room;
  for (int i = 0; i < 2 && clb_as_factor(whole)->a.batch > call->queue->device->compute_units;
       i++) {
    clb_factor_problem *half = clb_problem_copy(whole, &halves[i]);
    clb_view *views[] = {&half->a, &half->factors, &half->pivots, &half->v, &half->t};
    for (int j = 0; j < CLB_COUNT(views); j++) *views[j] = clb_half(*views[j], CLB_BATCH_AXIS, i);
  }
  return CLB_OK;
}

const clb_operation clb_factor_operation = {
    .name = "factorise",
    .size = sizeof(clb_factor_problem),
    .inputs = {offsetof(clb_factor_problem, a)},
    .output = offsetof(clb_factor_problem, factors),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "mn",
    .has_batch = true,
    .class_edges = {48, 384, 3072},
    .bytes = clb_operand_bytes,
    .flops = flops_of,
    .make = make,
    .example = clb_factor_example,
    .tuning_shape = {.m = 2048, .n = 16, .k = 1, .batch = 1},
    .cut = cut,
};

// The most columns of which so many copies keep to a share of the memory.
static int64_t affordable_width(const clb_device *device, const clb_view *a, int copies) {
  const int64_t column = a->batch * clb_strip_pitch(a) * (int64_t)clb_dtype_size(a->dtype);
  const int64_t room = clb_min(device->global_bytes / 16, device->max_buffer_bytes);
  return clb_floor_power_of_two(clb_clamp(room / (copies * column), 1, CLB_WIDEST_PANEL));
}

// Each strip's launch passes over the rest of its panel, so narrow strips get a narrower panel.
// Without strips, a tall panel is one core's or one compute unit's work, so it is narrow. A short
// one is wider, as launches are then most of the time.
int64_t clb_panel_width(const clb_device *device, clb_factorisation method, const clb_view *a) {
  if (method == CLB_CHOLESKY) {
    const int64_t in_registers = clb_rows_width(device, a->dtype);
    return in_registers ? in_registers : 64;
  }
  const int64_t tall = method == CLB_LU ? clb_tall_width(device, a) : 0;
  if (tall) return clb_min(tall, affordable_width(device, a, 2));
  const int64_t strip = clb_strip_width(device, a);
  if (strip) return clb_min(64 * strip, affordable_width(device, a, 1));
  return a->rows <= 256 ? 32 : 16;
}

// Twice the width halves the products, but doubles the time for their rotations. On an H200 that
// loses at 2,048 rows, and gains at 4,096. On a CPU it gains only where it takes a whole matrix.
int64_t clb_jacobi_width(const clb_device *device, const clb_view *a) {
  if (device->type == CLB_CPU) return a->rows <= CLB_WIDEST_PANEL ? CLB_WIDEST_PANEL : 64;
  const int64_t widest = clb_rows_jacobi_width(device, a->dtype);
  return !widest ? 32 : a->rows > 3072 ? widest : clb_min(widest, 64);
}

void clb_pass_factor(clb_kernel *kernel, const clb_factor_problem *factor) {
  const clb_view *views[] = {&factor->a, &factor->factors, &factor->v, &factor->t, &factor->pivots};
  clb_pass_int(kernel, factor->a.rows);
  clb_pass_int(kernel, factor->a.cols);
  clb_pass_int(kernel, factor->a.batch);
  for (int i = 0; i < CLB_COUNT(views); i++) clb_pass_view(kernel, views[i]);
}
