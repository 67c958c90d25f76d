// Xgemv: a matrix-vector product with any strides, and any structure.

#include "ops/gemm/split_k.h"
#include "ops/gemv/gemv.h"

enum { WGS1, WPT1, UNROLL1 };

static const clb_parameter parameters[] = {
    [WGS1] = {"WGS1", 1, 8192, CLB_VALUES(32, 64, 128, 256)},
    [WPT1] = {"WPT1", 1, 16, CLB_VALUES(1, 2, 4)},
    [UNROLL1] = {"UNROLL1", 1, 64, CLB_VALUES(1, 4, 8, 16, 32), .optional = true},
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const int size = clb_gemv_is_structured(problem) ? 256 : 64;
  return (clb_parameters){{[WGS1] = clb_group_size(device, size), [WPT1] = 1, [UNROLL1] = 8}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  return values[WGS1] > device->max_group_size ? "WGS1 exceeds the device's work-group size" : NULL;
}

static clb_status run_structured(clb_call *call, const clb_gemv_problem *gemv, const int *values) {
  const int group_size = values[WGS1];
  const clb_gemm_problem *product = &gemv->product;
  const clb_lines lines = clb_lines_of(&product->a, &gemv->structure);
  const bool has_teams =
      group_size * clb_accumulator_size(product) <= call->queue->device->local_bytes;
  const int64_t terms = clb_min(product->a.cols, lines.before + 1 + lines.after);
  const int lanes = has_teams ? clb_team_size(&lines, terms, group_size) : 1;

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemv/xgemv_structured.cl", "gemv", product);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), values);
  clb_define(&kernel, "HAS_TEAMS", has_teams);
  clb_define(&kernel, "HAS_LONG_SUMS", terms / lanes > clb_longest_sum(product));
  clb_pass_structured_gemv(&kernel, product, &lines);
  clb_pass_int(&kernel, product->a.rows);
  clb_pass_int(&kernel, product->a.cols);
  clb_pass_int(&kernel, lanes);
  clb_pass_int(&kernel, clb_lines_run_diagonally(&lines));
  const int64_t groups = clb_ceil_div(product->a.rows, (int64_t)group_size / lanes * values[WPT1]);
  return clb_launch(call, &kernel, groups, group_size);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem *whole = clb_as_gemm(problem);
  if (clb_gemv_is_structured(problem)) return run_structured(call, clb_as_gemv(problem), values);
  const int64_t depth = clb_longest_sum(whole);
  const int64_t slices = clb_ceil_div(whole->a.cols, depth);
  clb_gemm_problem sliced;
  CLB_TRY(clb_slices_begin(call, whole, slices, &sliced));

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemv/xgemv.cl", "gemv", &sliced);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), values);
  clb_pass_gemv(&kernel, &sliced);
  clb_pass_long(&kernel, depth);
  const int64_t down = clb_ceil_div(sliced.c.rows, (int64_t)values[WGS1] * values[WPT1]);
  CLB_TRY(clb_launch(call, &kernel, down * slices, values[WGS1]));
  return clb_slices_end(call, whole, &sliced);
}

const clb_family clb_xgemv = {
    .name = "Xgemv",
    .operation = &clb_gemv_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
