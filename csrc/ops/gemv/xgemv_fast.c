// XgemvFast: a matrix-vector product where the matrix's columns are contiguous.

#include "ops/gemm/split_k.h"
#include "ops/gemv/gemv.h"

enum { WGS2, WPT2, VW2 };
enum { ITEMS_PER_UNIT = 512, LEAST_COLUMNS = 32 };

static const clb_parameter parameters[] = {
    [WGS2] = {"WGS2", 1, 8192, CLB_VALUES(16, 32, 64, 128, 256, 512)},
    [WPT2] = {"WPT2", 1, 32, CLB_VALUES(1, 2, 4, 8)},
    [VW2] = {"VW2", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  (void)device;
  return product->a.row_stride == 1 && !clb_gemv_is_structured(problem) ? CLB_GOOD_FIT
                                                                        : CLB_DECLINES;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const int width = clb_vector_width(product->a.dtype);
  return (clb_parameters){{[WGS2] = clb_group_size(device, 256), [WPT2] = width, [VW2] = width}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (!clb_is_power_of_two(values[VW2])) return "VW2 must be a power of two";
  if (!clb_divides(values[VW2], values[WPT2])) return "VW2 must divide WPT2";
  if (values[WGS2] > device->max_group_size) return "WGS2 exceeds the device's work-group size";
  return NULL;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_gemm_problem *whole = clb_as_gemm(problem);
  const int64_t lanes = clb_ceil_div(whole->a.rows, values[WPT2]);
  const int64_t wanted_items = (int64_t)call->queue->device->compute_units * ITEMS_PER_UNIT;
  const int64_t slices = clb_max(clb_ceil_div(whole->a.cols, clb_longest_sum(whole)),
                                 clb_min(wanted_items / lanes, whole->a.cols / LEAST_COLUMNS));
  clb_gemm_problem sliced;
  CLB_TRY(clb_slices_begin(call, whole, slices, &sliced));

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemv/xgemv_fast.cl", "gemv", &sliced);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), values);
  clb_pass_gemv(&kernel, &sliced);
  clb_pass_int(&kernel, clb_view_cols_are_aligned(&sliced.a, values[VW2]));
  clb_pass_int(&kernel, slices);
  const int64_t groups = clb_ceil_div(lanes * slices, values[WGS2]);
  CLB_TRY(clb_launch(call, &kernel, groups, values[WGS2]));
  return clb_slices_end(call, whole, &sliced);
}

const clb_family clb_xgemv_fast = {
    .name = "XgemvFast",
    .operation = &clb_gemv_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1, .trans_a = true},
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
