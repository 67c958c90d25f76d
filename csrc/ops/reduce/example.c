#include "problem/example.h"

#include <math.h>

#include "ops/reduce/reduce.h"

// Each part is -1, 0 or 1 times a power of two, so that sums of fewer than 2^24 terms are exact in
// any order, and one lost term shows.
void clb_reduce_example(const clb_problem *problem, clb_example *example) {
  enum { PERIOD = CLB_M_PERIOD * CLB_K_PERIOD };
  const int64_t n = clb_as_reduce(problem)->lines[CLB_X].rows;
  const clb_dtype dtype = clb_dtype_of(problem);
  clb_generator from = clb_generator_for_sum(dtype, n);
  from.grain = 1;
  clb_randomise(&from, (clb_periods){CLB_M_PERIOD, 1, 0, 0}, &example->a);
  clb_randomise(&from, (clb_periods){CLB_K_PERIOD, 1, 0, 0}, &example->b);

  double complex sum = 0;
  double magnitudes = 0;
  for (int i = 0; i < PERIOD; i++) {
    const int64_t repeats = n / PERIOD + (i < n % PERIOD);
    const double complex term = (double)repeats * example->a.values[i % CLB_M_PERIOD][0] *
                                example->b.values[i % CLB_K_PERIOD][0];
    sum += term;
    magnitudes += clb_magnitude(term);
  }
  const double sum_error = n < 1 << 23 ? 0 : 64 * clb_dtype_epsilon(clb_dtype_widened(dtype));
  example->c_after.periods = (clb_periods){1, 1, 0, 0};
  example->c_after.values[0][0] = sum;
  example->c_after.bounds[0][0] =
      sum_error * magnitudes + clb_dtype_epsilon(dtype) * fmax(clb_magnitude(sum), 0x1p-14);
}
