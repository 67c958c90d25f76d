#include "tuner/example.h"

#include <math.h>

#include "tuner/random.h"

// Each axis has a prime of its own, so that a kernel which confuses axes, or misplaces a tile,
// reads other values.
enum { M_PERIOD = 31, N_PERIOD = 29, K_PERIOD = CLB_MAX_PERIOD, M_SHIFT = 7, N_SHIFT = 11 };

static const double tf32_epsilon = 0x1p-10;

typedef struct {
  uint64_t state;
  double grain;  // values are multiples of it in [-1, 1], and so exact in the operands' format
  double scale;  // a power of two
  bool is_complex;
} generator;

static double random_part(generator *from) {
  const double x = 2 * clb_random_share(&from->state) - 1;
  return round(x / from->grain) * from->grain * from->scale;
}

static void randomise(generator *from, clb_periods periods, clb_host_pattern *pattern) {
  pattern->periods = periods;
  for (int i = 0; i < periods.rows; i++) {
    for (int j = 0; j < periods.cols; j++) {
      pattern->values[i][j] = random_part(from);
      if (from->is_complex) pattern->values[i][j] += random_part(from) * I;
    }
  }
}

static double magnitude(double complex x) {
  return fabs(creal(x)) + fabs(cimag(x));
}

// Sums may be taken in any order, and matrix units truncate them. Periodic terms also repeat their
// rounding errors, so the bound grows as the depth does, not as its root.
static void multiply(const clb_problem *problem, clb_example *example) {
  const int64_t depth = problem->a.cols;
  const double sum_error =
      (16 + (double)depth / 8) * clb_dtype_epsilon(clb_dtype_widened(problem->a.dtype));
  const double store_error = clb_dtype_epsilon(problem->c.dtype);
  clb_host_pattern *c = &example->c_after;
  c->periods = (clb_periods){M_PERIOD, N_PERIOD, M_SHIFT, N_SHIFT};
  for (int i = 0; i < M_PERIOD; i++) {
    for (int j = 0; j < N_PERIOD; j++) {
      double magnitudes = 0;
      for (int p = 0; p < K_PERIOD; p++) {
        const int64_t repeats = depth / K_PERIOD + (p < depth % K_PERIOD);
        const double complex a = example->a.values[i][p];
        const double complex b = example->b.values[p][j];
        c->values[i][j] += (double)repeats * a * b;
        magnitudes += (double)repeats * magnitude(a) * magnitude(b);
      }
      // float16's steps stop shrinking below 2^-14.
      const double stored = fmax(magnitude(c->values[i][j]), 0x1p-14);
      c->bounds[i][j] = sum_error * magnitudes + store_error * stored;
    }
  }
}

void clb_example_make(const clb_problem *problem, clb_example *example) {
  const clb_operation operation = problem->operation;
  const clb_dtype dtype = problem->a.dtype;
  const bool is_product = operation == CLB_GEMV || operation == CLB_GEMM;
  generator from = {
      .grain = clb_dtype_epsilon(dtype), .scale = 1, .is_complex = clb_dtype_is_complex(dtype)};
  if (operation == CLB_GEMM && problem->math == CLB_MATH_FAST &&
      clb_dtype_real(dtype) == CLB_FLOAT32) {
    from.grain = tf32_epsilon;
  }
  // A long sum must stay within float16's range.
  for (int64_t depth = problem->a.cols; is_product && depth > 1 << 14; depth /= 4) from.scale /= 2;

  randomise(&from, (clb_periods){M_PERIOD, K_PERIOD, M_SHIFT, 0}, &example->a);
  randomise(&from, (clb_periods){K_PERIOD, N_PERIOD, 0, N_SHIFT}, &example->b);
  example->c_before.periods = (clb_periods){1, 1, 0, 0};
  example->c_before.values[0][0] = NAN;

  if (is_product) {
    multiply(problem, example);
    return;
  }
  example->c_after = example->a;
  if (operation == CLB_AXPY) {  // whose sums are exact
    randomise(&from, example->a.periods, &example->c_before);
    for (int i = 0; i < M_PERIOD; i++)
      example->c_after.values[i][0] += example->c_before.values[i][0];
  }
}
