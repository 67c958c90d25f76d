// The example of a solve, which is judged by its residual.
#include "problem/example.h"

#include "ops/trsv/trsv.h"
#include "runtime/system/integers.h"

enum { PERIOD = CLB_K_PERIOD };

// Checks each row's residual. A row's elements repeat, so the unknowns are summed by their period.
static bool solves(const clb_problem *problem, const clb_example *example,
                   const double complex *x) {
  const clb_dtype dtype = clb_dtype_of(problem);
  double complex sums[PERIOD] = {0};
  double magnitudes[PERIOD] = {0};
  for (int64_t i = 0; i < clb_as_trsv(problem)->a.rows; i++) {
    double complex residual = clb_pattern_at(&example->b, 0, i, 0) - x[i];
    double magnitude = clb_magnitude(x[i]);
    for (int p = 0; p < PERIOD; p++) {
      const double complex element = clb_pattern_at(&example->a, 0, i, p);
      residual -= element * sums[p];
      magnitude += clb_magnitude(element) * magnitudes[p];
    }
    const double error = (16 + (double)i / 8) * clb_dtype_epsilon(clb_dtype_widened(dtype)) +
                         clb_dtype_epsilon(dtype);
    if (!(clb_magnitude(residual) <= error * (magnitude + 0x1p-14))) return false;
    sums[i % PERIOD] += x[i];
    magnitudes[i % PERIOD] += clb_magnitude(x[i]);
  }
  return true;
}

// The triangle is lower, with ones on its diagonal. Its other elements are small enough to keep the
// unknowns near 1, and coarse enough to be exact in float16 even so.
void clb_trsv_example(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(clb_dtype_of(problem));
  clb_randomise(&from, (clb_periods){.rows = CLB_N_PERIOD, .cols = 1}, &example->b);
  from.grain = 0x1p-6;
  from.scale = 1 / (double)clb_ceil_power_of_two(clb_as_trsv(problem)->a.rows);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = PERIOD}, &example->a);
  example->is_right = solves;
}
