// XgemvFast: a matrix-vector product where the matrix's columns are contiguous.

#include "families/registry.h"
#include "families/split_k.h"

enum { WGS2, WPT2, VW2 };
enum { ITEMS_PER_UNIT = 512, LEAST_COLUMNS = 32 };

static const clb_parameter parameters[] = {
    [WGS2] = {"WGS2", 1, 8192, CLB_VALUES(16, 32, 64, 128, 256, 512)},
    [WPT2] = {"WPT2", 1, 32, CLB_VALUES(1, 2, 4, 8)},
    [VW2] = {"VW2", 1, 16, CLB_VALUES(1, 2, 4, 8)},
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  (void)device;
  return problem->a.row_stride == 1 ? CLB_GOOD_FIT : CLB_DECLINES;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const int width = clb_vector_width(problem->a.dtype);
  return (clb_parameters){{[WGS2] = clb_group_size(device, 256), [WPT2] = width, [VW2] = width}};
}

static const char *objection(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  (void)problem;
  if (!clb_is_power_of_two(values[VW2])) return "VW2 must be a power of two";
  if (!clb_divides(values[VW2], values[WPT2])) return "VW2 must divide WPT2";
  if (values[WGS2] > device->max_group_size) return "WGS2 exceeds the device's work-group size";
  return NULL;
}

static clb_status run(clb_call *call, const clb_problem *whole, const int *values) {
  const int64_t lanes = clb_ceil_div(whole->a.rows, values[WPT2]);
  const int64_t wanted_items = (int64_t)call->stream.queue->device->compute_units * ITEMS_PER_UNIT;
  const int64_t slices = clb_max(clb_ceil_div(whole->a.cols, clb_longest_sum(whole)),
                                 clb_min(wanted_items / lanes, whole->a.cols / LEAST_COLUMNS));
  clb_problem problem;
  CLB_TRY(clb_slices_begin(call, whole, slices, &problem));

  clb_kernel kernel;
  clb_kernel_init(&kernel, "gemv_columns.cl", "gemv", problem.a.dtype, problem.c.dtype);
  clb_define_parameters(&kernel, &clb_xgemv_fast, values);
  clb_pass_problem(&kernel, &problem);
  clb_pass_int(&kernel, problem.a.conjugate);
  clb_pass_int(&kernel, problem.b.conjugate);
  clb_pass_int(&kernel, clb_view_cols_are_aligned(&problem.a, values[VW2]));
  clb_pass_int(&kernel, slices);
  const int64_t groups = clb_ceil_div(lanes * slices, values[WGS2]);
  CLB_TRY(clb_launch(&call->stream, &kernel, groups, values[WGS2]));
  return clb_slices_end(call, whole, &problem);
}

const clb_family clb_xgemv_fast = {
    .name = "XgemvFast",
    .operation = CLB_GEMV,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {2048, 2048, 1, 1, .trans_a = true},
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
