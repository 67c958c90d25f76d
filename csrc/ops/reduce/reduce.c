#include "ops/reduce/reduce.h"

#include "dispatch/dispatch.h"
#include "problem/checks.h"

const clb_reduction_row clb_reductions[] = {CLB_REDUCTIONS(CLB_ROW)};

// Three reals for a norm; two int64 for a search; a number and its padded exponent for a product.
int64_t clb_total_bytes(const clb_reduction_row *row, clb_dtype dtype) {
  if (row->carries_exponent && dtype == CLB_COMPLEX128) return 32;
  return clb_dtype_real(dtype) == CLB_FLOAT64 ? 24 : 16;
}

void clb_define_fold(clb_kernel *kernel, const clb_reduction_row *row, clb_dtype dtype) {
  clb_define_text(kernel, "IDENTITY", row->identity ? row->identity : "0");
  clb_define_text(kernel, "COMBINE", row->combine ? row->combine : "a + b");
  clb_define(kernel, "CARRIES_EXPONENT", row->carries_exponent && !clb_dtype_is_integer(dtype));
}

clb_status clb_take_partials(clb_call *call, const clb_reduce_problem *reduce, int64_t parts,
                             clb_buffer *partials) {
  *partials = (clb_buffer){0};
  if (parts == 1) return CLB_OK;
  return clb_take_temporary(call, reduce->kept.size * parts * clb_partial_bytes(reduce), partials);
}

// Integers may be folded in 64 bits.
static bool widens(const clb_reduce_problem *reduce) {
  const clb_dtype result = reduce->lines[CLB_Z].dtype;
  return reduce->row->method == CLB_FOLD && clb_dtype_is_integer(clb_dtype_of(&reduce->base)) &&
         (result == CLB_INT64 || result == CLB_UINT64);
}

void clb_reduce_kernel_init(clb_kernel *kernel, const char *file, const clb_reduce_problem *reduce,
                            clb_buffer partials, int64_t parts) {
  const clb_reduction_row *row = reduce->row;
  const clb_view *lines = reduce->lines;
  clb_kernel_init(kernel, file, "reduce", lines[CLB_X].dtype, lines[CLB_Z].dtype);
  clb_define(kernel, "METHOD", (int)row->method);
  clb_define(kernel, "ARITY", row->arity);
  const bool is_integer = clb_dtype_is_integer(lines[CLB_X].dtype);
  clb_define(kernel, "SIMD", row->is_simd && !(is_integer && row->method == CLB_SEARCH));
  if (widens(reduce)) clb_define(kernel, "ACCUMULATOR", (int)lines[CLB_Z].dtype);
  clb_define(kernel, "FLAT", reduce->is_flat);
  if (reduce->has_narrow_index) clb_define(kernel, "NARROW_INDEX", 1);
  clb_define_text(kernel, "STEP", clb_expression_for(&row->step, lines[CLB_X].dtype));
  clb_define_fold(kernel, row, lines[CLB_X].dtype);
  clb_define_text(kernel, "RESULT", row->result ? row->result : "a");

  clb_pass_long(kernel, lines[CLB_X].rows);
  clb_pass_steps(kernel, lines);
  if (!reduce->is_flat) {
    clb_pass_struct(kernel, &reduce->reduced, sizeof reduce->reduced);
    clb_pass_struct(kernel, &reduce->kept, sizeof reduce->kept);
  }
  clb_pass_buffer(kernel, lines[CLB_X].buffer);
  clb_pass_buffer(kernel, lines[CLB_Y].buffer);
  clb_pass_buffer(kernel, lines[CLB_Z].buffer);
  clb_pass_buffer(kernel, partials);
  clb_pass_int(kernel, parts);
}

static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_reduction_row *row = clb_as_reduce(problem)->row;
  const clb_view *lines = clb_as_reduce(problem)->lines;
  const clb_view *x = &lines[CLB_X];
  CLB_TRY(clb_check_expression(device, row->name, &row->step, x->dtype));
  CLB_TRY(clb_check_vector(row->name, "x", x, x->rows, x->dtype));
  if (row->arity == 2) CLB_TRY(clb_check_vector(row->name, "y", &lines[CLB_Y], x->rows, x->dtype));
  const clb_dtype dtype =
      widens(clb_as_reduce(problem)) ? lines[CLB_Z].dtype : clb_reduced_dtype(row, x->dtype);
  return clb_check_vector(row->name, "the result", &lines[CLB_Z], 1, dtype);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  return clb_dispatch(call, problem);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  words[0] = (intptr_t)clb_as_reduce(problem)->row;
  words[1] = clb_as_reduce(problem)->reduced.size * clb_as_reduce(problem)->kept.size;
  words[2] = clb_reads_across(clb_as_reduce(problem));
}

static clb_shape shape_of(const clb_problem *problem) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int64_t n = reduce->lines[CLB_X].rows * reduce->reduced.size * reduce->kept.size;
  return (clb_shape){.m = 1, .n = clb_max(1, n), .k = 1, .batch = 1};
}

static double bytes_of(const clb_problem *problem) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  return clb_operand_bytes(problem) * (double)(reduce->reduced.size * reduce->kept.size);
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  const clb_view x = clb_view_dense(dtype, 1, shape.n, 1);
  const clb_view z = clb_view_dense(dtype, 1, 1, 1);
  clb_reduce_problem_init((clb_reduce_problem *)problem, CLB_DOT, &x, &x, &z);
}

const clb_operation clb_reduce_operation = {
    .name = "dot",
    .size = sizeof(clb_reduce_problem),
    .inputs = {offsetof(clb_reduce_problem, lines[CLB_X]),
               offsetof(clb_reduce_problem, lines[CLB_Y])},
    .output = offsetof(clb_reduce_problem, lines[CLB_Z]),
    .other_dtypes = ~0U,
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "n",
    .class_edges = {3 << 13, 3 << 18, 3 << 23},
    .bytes = bytes_of,
    .make = make,
    .example = clb_reduce_example,
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
};

void clb_reduce_problem_init(clb_reduce_problem *reduce, clb_reduction reduction, const clb_view *x,
                             const clb_view *y, const clb_view *z) {
  reduce->base.operation = &clb_reduce_operation;
  reduce->row = &clb_reductions[reduction];
  reduce->is_flat = true;
  reduce->lines[CLB_X] = *x;
  if (reduce->row->arity == 2) reduce->lines[CLB_Y] = *y;
  reduce->lines[CLB_Z] = *z;
  reduce->reduced.size = reduce->kept.size = 1;
}

clb_status clb_reduce(clb_call *call, clb_reduction reduction, clb_view x, clb_view y, clb_view z) {
  clb_reduce_problem reduce = {0};
  clb_reduce_problem_init(&reduce, reduction, &x, &y, &z);
  return clb_solve(call, &reduce.base);
}
