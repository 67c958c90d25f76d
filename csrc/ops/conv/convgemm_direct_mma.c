// ConvgemmDirectMma: short 16-bit sums on NVIDIA's matrix units, in one launch. See
// kernels/conv/convgemm_direct_mma.cl.

#include "ops/conv/implicit.h"

enum { WARPS, TILE_FILTERS };
enum {
  STEP = 16,
  WIDEST_TILE = 64,
  LONGEST_SUM = 256,
  RESIDENT_WARPS = 16,  // on a compute unit, which leaves each lane so many registers
  REGISTERS = 128,
  MOST_TAPS = 31,  // across and down together, for a mask of 32 bits
  // As in the kernel's `stage`.
  PLACE_BYTES = 24,
  TERM_BYTES = 8,
};

static const clb_parameter parameters[] = {
    [WARPS] = {"WARPS", 4, RESIDENT_WARPS, CLB_VALUES(4, 8, 16)},
    [TILE_FILTERS] = {"TILE_FILTERS", 16, WIDEST_TILE, CLB_VALUES(16, 32, 64)},
};

static int64_t count_steps(const clb_gemm_problem *product) {
  return clb_ceil_div(product->a.cols, STEP);
}

static int64_t count_places(const clb_gemm_problem *product) {
  return product->c.batch * product->c.cols;
}

// The kernel counts from a window's first pixel to its others in 32 bits.
static bool has_near_taps(const clb_convolution *conv) {
  const clb_view *images = &conv->product.b;
  const clb_window *window = &conv->window;
  const double pixels = (double)window->down.taps * window->down.dilation * window->across.pixels +
                        (double)window->across.taps * window->across.dilation;
  return (double)images->rows * (double)clb_abs(images->row_stride) +
             pixels * (double)clb_max(1, clb_abs(images->col_stride)) <=
         INT32_MAX;
}

static bool can_serve(const clb_device *device, const clb_convolution *conv) {
  const clb_gemm_problem *product = &conv->product;
  return device->nvidia_sm >= 80 && clb_dtype_is_16_bit(product->a.dtype) &&
         product->a.cols <= LONGEST_SUM && count_places(product) <= CLB_MAX_SIDE &&
         (int64_t)conv->window.down.taps + conv->window.across.taps <= MOST_TAPS &&
         has_near_taps(conv);
}

// Pixels are read one by one, and anew for each tile of filters. With more channels or longer sums,
// an implicit product's chunks repay its packing.
static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  if (!can_serve(device, clb_as_convolution(problem))) return CLB_DECLINES;
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const int64_t longest = product->c.rows <= WIDEST_TILE ? 160 : 64;
  return product->b.rows <= 16 && product->a.cols <= longest ? CLB_BEST_FIT : CLB_POOR_FIT;
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  if (!clb_is_power_of_two((int64_t)v[WARPS] * v[TILE_FILTERS]))
    return "WARPS and TILE_FILTERS must be powers of two";
  const int64_t depth = STEP * (count_steps(clb_as_gemm(problem)) | 1);
  if (32L * v[WARPS] * PLACE_BYTES + depth * (TERM_BYTES + 2L * v[TILE_FILTERS]) <=
      clb_usable_local_bytes(device))
    return NULL;
  return "TILE_FILTERS filters exceed the device's local memory";
}

// Small work-groups spread the places evenly. But each stages the filters anew, so where those are
// large and the places many, one has a compute unit to itself.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *product = clb_as_gemm(problem);
  const int filters = (int)clb_clamp(clb_ceil_power_of_two(product->c.rows), 16, WIDEST_TILE);
  clb_parameters chosen = {{[WARPS] = RESIDENT_WARPS, [TILE_FILTERS] = filters}};
  const bool are_many = count_places(product) >= 1024L * device->compute_units;
  if (count_steps(product) * filters <= 256 || !are_many ||
      violation(device, problem, chosen.values))
    chosen.values[WARPS] = 4;
  return chosen;
}

// The longest vector, of at most `most` elements, in which all of a view's rows can be written.
static int run_of(const clb_view *view, int most) {
  while (most > 1 && (view->cols % most || !clb_view_rows_are_aligned(view, most))) most /= 2;
  return most;
}

static bool reaches_padding(const clb_window_axis *axis) {
  const int64_t last = (axis->places - 1L) * axis->stride + (axis->taps - 1L) * axis->dilation;
  return axis->padding > 0 || last >= axis->pixels;
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_convolution *conv = clb_as_convolution(problem);
  const clb_gemm_problem *product = &conv->product;
  const clb_device *device = call->queue->device;
  const clb_view filters = clb_filters_by_taps(conv);
  const clb_view by_places = clb_view_transpose(product->c);
  const int filter_run = run_of(&by_places, (int)clb_min(8, v[TILE_FILTERS] / 4));
  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "conv/convgemm_direct_mma.cl", "convgemm", product);
  clb_define_parameters(&kernel, parameters, CLB_COUNT(parameters), v);
  clb_define(&kernel, "STEPS", (int)count_steps(product));
  clb_define(&kernel, "PADS",
             reaches_padding(&conv->window.down) || reaches_padding(&conv->window.across));
  clb_define(&kernel, "FILTER_RUN", filter_run);
  clb_define(&kernel, "PLACE_RUN", filter_run > 1 ? 1 : run_of(&product->c, 4));
  clb_define(&kernel, "STAND_IN", device->type == CLB_CPU);
  clb_define(&kernel, "MAX_REGISTERS", REGISTERS);
  clb_pass_int(&kernel, filters.batch);
  clb_pass_int(&kernel, count_places(product));
  clb_pass_int(&kernel, filters.cols);
  clb_pass_epilogue(&kernel, product);
  clb_pass_view(&kernel, &filters);
  clb_pass_view(&kernel, &product->b);
  clb_pass_view(&kernel, &product->c);
  clb_pass_window(&kernel, &conv->window);
  const int64_t resident = (int64_t)device->compute_units * RESIDENT_WARPS / v[WARPS];
  const int64_t across = clb_ceil_div(filters.batch, v[TILE_FILTERS]);
  const int64_t down =
      clb_clamp(resident / across, 1, clb_ceil_div(count_places(product), 32L * v[WARPS]));
  return clb_launch(call, &kernel, down * across, 32 * v[WARPS]);
}

const clb_family clb_convgemm_direct_mma = {
    .name = "ConvgemmDirectMma",
    .operation = &clb_convolution_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    // 64 filters of 3 x 3 on 16 images of 3 channels, at 128 x 128 places.
    .tuning_shape = {.m = 64, .n = 16384, .k = 27, .batch = 16, .window = {3, 3}},
    .is_vendor = true,
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .trials = clb_implicit_self_test,
    .run = run,
};
