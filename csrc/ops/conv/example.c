// The example of a convolution. Its images are a period wider than its results, so that the pixels
// under a tap repeat from one place to the next, and so the results do too.
#include "ops/conv/conv.h"

static void convolve_at(const clb_convolution *conv, int filter, int place, clb_example *example) {
  const clb_window *window = &conv->window;
  const int64_t channels = conv->product.b.rows;
  const int64_t taps = clb_window_taps(window);
  double complex sum = 0;
  double magnitudes = 0;
  for (int64_t k = 0; k < CLB_K_PERIOD * taps; k++) {
    const int64_t channel = k / taps;
    const int64_t repeats = channels / CLB_K_PERIOD + (channel < channels % CLB_K_PERIOD);
    const int64_t down = k % taps / window->across.taps;
    const int64_t pixel = place + down * window->across.pixels + k % window->across.taps;
    const double complex a = clb_pattern_at(&example->a, 0, filter, k);
    const double complex b = clb_pattern_at(&example->b, 0, channel, pixel);
    sum += (double)repeats * a * b;
    magnitudes += (double)repeats * clb_magnitude(a) * clb_magnitude(b);
  }
  example->c_after.values[filter][place] = sum;
  example->c_after.bounds[filter][place] = clb_product_bound(&conv->product, sum, magnitudes);
}

void clb_convolution_example(const clb_problem *problem, clb_example *example) {
  clb_gemm_example(problem, example);
  // Each image has the same filters.
  example->a.periods.row_shift = example->c_after.periods.row_shift = 0;
  for (int filter = 0; filter < CLB_M_PERIOD; filter++) {
    for (int place = 0; place < CLB_N_PERIOD; place++) {
      convolve_at(clb_as_convolution(problem), filter, place, example);
    }
  }
}
