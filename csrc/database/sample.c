#include "database/sample.h"

#include <inttypes.h>
#include <string.h>

// Keeps every count of elements or bytes far from overflow.
static const double max_elements = 0x1p48;

static int64_t size_or(int64_t size, int64_t otherwise) {
  return size != 0 ? size : otherwise;
}

static clb_shape fill_sizes(const clb_operation *operation, clb_shape asked, clb_shape own) {
  const bool has_m = strchr(operation->sizes, 'm');
  return (clb_shape){
      .m = has_m ? size_or(asked.m, own.m) : 1,
      .n = size_or(asked.n, has_m ? own.n : size_or(asked.m, own.n)),
      .k = strchr(operation->sizes, 'k') ? size_or(asked.k, own.k) : 1,
      .batch = operation->has_batch ? size_or(asked.batch, size_or(own.batch, 1)) : 1,
      .trans_a = operation->layout_count >= 1 && asked.trans_a,
      .trans_b = operation->layout_count >= 2 && asked.trans_b,
      .is_structured = own.is_structured,
      .window = {own.window[0], own.window[1]},
  };
}

// Where k is left out, the channels stay as many as they are in the operation's own shape.
static clb_status set_window(clb_shape own, clb_shape asked, clb_shape *shape) {
  const int down = asked.window[0];
  const int across = asked.window[1];
  if (!own.window[0]) {
    return clb_fail(CLB_BAD_VALUE, "kernel_size is %dx%d, but only a convolution has one", down,
                    across);
  }
  const int64_t taps = (int64_t)down * across;
  if (taps > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "kernel_size is %dx%d, but must be far smaller", down, across);
  }
  shape->k = size_or(asked.k, own.k / own.window[0] / own.window[1] * taps);
  memcpy(shape->window, asked.window, sizeof shape->window);
  if (shape->k % taps == 0) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE,
                  "k is %" PRId64 ", but must be the channels times kernel_size, %dx%d", shape->k,
                  down, across);
}

clb_status clb_sample_shape(const clb_operation *operation, clb_shape own, clb_shape asked,
                            clb_shape *shape) {
  if (asked.batch > 1 && !operation->has_batch) {
    return clb_fail(CLB_BAD_VALUE, "batch is %" PRId64 ", but %s has no batches", asked.batch,
                    operation->name);
  }
  *shape = fill_sizes(operation, asked, own);
  if (asked.window[0]) CLB_TRY(set_window(own, asked, shape));
  // One size is a vector's length, unless there is a layout: then it is both sides of a matrix.
  const bool has_one_size = !strchr(operation->sizes, 'm');
  const bool is_vector = has_one_size && operation->layout_count == 0;
  const int64_t m = has_one_size && !is_vector ? shape->n : shape->m;
  const int64_t n = shape->n;
  const int64_t k = shape->k;
  const int64_t longest = clb_max(clb_max(m, n), clb_max(k, shape->batch));
  if (!is_vector && longest > CLB_MAX_SIDE) {
    return clb_fail(CLB_BAD_VALUE, "a size is %" PRId64 ", but must be at most %d", longest,
                    CLB_MAX_SIDE);
  }
  const double largest_operand = (double)clb_max(m * n, clb_max(m, n) * k) * (double)shape->batch;
  if (largest_operand <= max_elements) return CLB_OK;
  return clb_fail(CLB_NO_MEMORY, "an operand of %.3g elements fits no device", largest_operand);
}

static bool find_math(const clb_device *device, const clb_family *family, const clb_sample *sample,
                      clb_shape shape, clb_any_problem *problem) {
  const clb_math loosest = sample->keeps_math ? sample->math : CLB_MATH_FAST;
  for (clb_math math = sample->math; math <= loosest; math++) {
    *problem = clb_problem_make(family->operation, sample->dtype, math, shape);
    if (clb_family_fit(family, device, &problem->base) != CLB_DECLINES) return true;
  }
  return false;
}

clb_status clb_sample_problem(const clb_device *device, const clb_family *family,
                              const clb_sample *sample, clb_any_problem *problem) {
  CLB_TRY(clb_device_require(device, sample->dtype));
  clb_shape shape = sample->shape;
  if (family->tuning_shape.is_structured) shape.m = shape.n = size_or(shape.n, shape.m);
  CLB_TRY(clb_sample_shape(family->operation, clb_tuning_shape(family), shape, &shape));
  if (find_math(device, family, sample, shape, problem)) return CLB_OK;
  if (!shape.trans_a && !shape.trans_b) {
    shape.trans_a = family->tuning_shape.trans_a;
    shape.trans_b = family->tuning_shape.trans_b;
    if (find_math(device, family, sample, shape, problem)) return CLB_OK;
  }
  const clb_shape *asked = &sample->shape;
  const bool is_own = !(asked->m || asked->n || asked->k || asked->batch || asked->trans_a ||
                        asked->trans_b || asked->window[0] || sample->keeps_math);
  return clb_fail(CLB_BAD_VALUE, "%s does not serve %s%s on %s", family->name,
                  clb_dtype_name(sample->dtype), is_own ? "" : " with these sizes, layout and math",
                  device->name);
}
