// The tuner's examples for a symmetric product, a rank update and a triangular solve.

#include <math.h>

#include "runtime/integers.h"
#include "tuner/example.h"

enum { PERIOD = CLB_K_PERIOD };

// The pattern itself is symmetric, so the product is that of the whole matrix.
void clb_make_symv_example(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for_sum(problem->a.dtype, problem->a.rows);
  clb_randomise(&from, (clb_periods){.rows = PERIOD, .cols = PERIOD}, &example->a);
  clb_randomise(&from, (clb_periods){.rows = PERIOD, .cols = 1}, &example->b);
  for (int i = 0; i < PERIOD; i++) {
    for (int j = 0; j < i; j++) example->a.values[i][j] = example->a.values[j][i];
  }
  clb_example_multiply(problem, (clb_periods){.rows = PERIOD, .cols = 1}, example);
}

void clb_make_rank_update_example(const clb_problem *problem, clb_example *example) {
  const clb_dtype dtype = problem->a.dtype;
  clb_generator from = clb_generator_for(dtype);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = 1}, &example->a);
  clb_randomise(&from, (clb_periods){.rows = CLB_N_PERIOD, .cols = 1}, &example->b);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = CLB_N_PERIOD},
                &example->c_before);
  example->c_after = example->c_before;
  for (int i = 0; i < CLB_M_PERIOD; i++) {
    for (int j = 0; j < CLB_N_PERIOD; j++) {
      example->c_after.values[i][j] += example->a.values[i][0] * example->b.values[j][0];
      example->c_after.bounds[i][j] = 4 * clb_dtype_epsilon(dtype);  // no part exceeds 3
    }
  }
}

// Checks each row's residual. A row's elements repeat, so the unknowns are summed by their period.
static bool solves(const clb_problem *problem, const clb_example *example,
                   const double complex *x) {
  const clb_dtype dtype = problem->a.dtype;
  double complex sums[PERIOD] = {0};
  double magnitudes[PERIOD] = {0};
  for (int64_t i = 0; i < problem->a.rows; i++) {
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
void clb_make_trsv_example(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(problem->a.dtype);
  clb_randomise(&from, (clb_periods){.rows = CLB_N_PERIOD, .cols = 1}, &example->b);
  from.grain = 0x1p-6;
  from.scale = 1 / (double)clb_ceil_power_of_two(problem->a.rows);
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = PERIOD}, &example->a);
  example->is_right = solves;
}
