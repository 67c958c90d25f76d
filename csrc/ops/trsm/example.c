// The example of a triangular solve, which is judged by its residual.

#include "problem/example.h"

#include "ops/trsm/trsm.h"

static bool has_small_residual(const clb_problem *problem, const clb_example *example,
                               const double complex *c, int64_t row, int64_t col) {
  double complex residual = clb_pattern_at(&example->b, 0, row, col);
  double magnitudes = 0;
  for (int64_t k = 0; k <= row; k++) {
    const double complex a = clb_pattern_at(&example->a, 0, row, k);
    const double complex x = c[k * clb_output_of(problem)->cols + col];
    residual -= a * x;
    magnitudes += clb_magnitude(a) * clb_magnitude(x);
  }
  const double error = (double)(row + 8) * clb_dtype_epsilon(clb_output_of(problem)->dtype);
  return clb_magnitude(residual) <= error * magnitudes;
}

// b's columns repeat, so c's must too.
static bool is_right(const clb_problem *problem, const clb_example *example,
                     const double complex *c) {
  const int64_t n = clb_output_of(problem)->cols;
  for (int64_t i = 0; i < clb_view_size(clb_output_of(problem)); i++) {
    const bool agrees = i % n < CLB_N_PERIOD ? has_small_residual(problem, example, c, i / n, i % n)
                                             : c[i] == c[i - CLB_N_PERIOD];
    if (!agrees) return false;
  }
  return true;
}

// A strong diagonal keeps the solution small.
void clb_trsm_example(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(clb_dtype_of(problem));
  clb_randomise(&from, (clb_periods){CLB_M_PERIOD, CLB_N_PERIOD, 0, 0}, &example->b);
  from.scale = 1.0 / 64;
  clb_randomise(&from, (clb_periods){CLB_K_PERIOD, CLB_K_PERIOD, 0, 0}, &example->a);
  for (int i = 0; i < CLB_K_PERIOD; i++) example->a.values[i][i] = 1 + i / 64.0;
  example->is_right = is_right;
}
