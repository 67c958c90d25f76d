#include "tuner/example.h"

#include <math.h>

#include "tuner/random.h"

enum { M_SHIFT = 7, N_SHIFT = 11 };

static const double tf32_epsilon = 0x1p-10;

static const clb_periods a_periods = {CLB_M_PERIOD, CLB_K_PERIOD, M_SHIFT, 0};

clb_generator clb_generator_for(clb_dtype dtype) {
  return (clb_generator){
      .grain = clb_dtype_epsilon(dtype), .scale = 1, .is_complex = clb_dtype_is_complex(dtype)};
}

clb_generator clb_generator_for_sum(clb_dtype dtype, int64_t terms) {
  clb_generator from = clb_generator_for(dtype);
  for (; terms > 1 << 14; terms /= 4) from.scale /= 2;
  return from;
}

static double random_part(clb_generator *from) {
  const double x = 2 * clb_random_share(&from->state) - 1;
  return round(x / from->grain) * from->grain * from->scale;
}

void clb_randomise(clb_generator *from, clb_periods periods, clb_host_pattern *pattern) {
  pattern->periods = periods;
  for (int i = 0; i < periods.rows; i++) {
    for (int j = 0; j < periods.cols; j++) {
      pattern->values[i][j] = random_part(from);
      if (from->is_complex) pattern->values[i][j] += random_part(from) * I;
    }
  }
}

double clb_magnitude(double complex x) {
  return fabs(creal(x)) + fabs(cimag(x));
}

// Sums may be taken in any order, and matrix units truncate them. Periodic terms also repeat their
// rounding errors, so the bound grows as the depth does, not as its root.
void clb_example_multiply(const clb_problem *problem, clb_periods periods, clb_example *example) {
  const int64_t depth = problem->a.cols;
  const double sum_error =
      (16 + (double)depth / 8) * clb_dtype_epsilon(clb_dtype_widened(problem->a.dtype));
  const double store_error = clb_dtype_epsilon(problem->c.dtype);
  clb_host_pattern *c = &example->c_after;
  c->periods = periods;
  for (int i = 0; i < periods.rows; i++) {
    for (int j = 0; j < periods.cols; j++) {
      double magnitudes = 0;
      for (int p = 0; p < CLB_K_PERIOD; p++) {
        const int64_t repeats = depth / CLB_K_PERIOD + (p < depth % CLB_K_PERIOD);
        const double complex a = example->a.values[i][p];
        const double complex b = example->b.values[p][j];
        c->values[i][j] += (double)repeats * a * b;
        magnitudes += (double)repeats * clb_magnitude(a) * clb_magnitude(b);
      }
      // float16's steps stop shrinking below 2^-14.
      const double stored = fmax(clb_magnitude(c->values[i][j]), 0x1p-14);
      c->bounds[i][j] = sum_error * magnitudes + store_error * stored;
    }
  }
}

static void make_product(const clb_problem *problem, clb_example *example) {
  const clb_dtype dtype = problem->a.dtype;
  clb_generator from = clb_generator_for_sum(dtype, problem->a.cols);
  if (problem->operation == CLB_GEMM && problem->math == CLB_MATH_FAST &&
      clb_dtype_real(dtype) == CLB_FLOAT32) {
    from.grain = tf32_epsilon;
  }
  clb_randomise(&from, a_periods, &example->a);
  clb_randomise(&from, (clb_periods){CLB_K_PERIOD, CLB_N_PERIOD, 0, N_SHIFT}, &example->b);
  clb_example_multiply(problem, (clb_periods){CLB_M_PERIOD, CLB_N_PERIOD, M_SHIFT, N_SHIFT},
                       example);
}

static void make_copy(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(problem->a.dtype);
  clb_randomise(&from, a_periods, &example->a);
  example->c_after = example->a;
}

// Its sums are exact.
static void make_axpy(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(problem->a.dtype);
  clb_randomise(&from, a_periods, &example->a);
  clb_randomise(&from, a_periods, &example->c_before);
  example->c_after = example->a;
  for (int i = 0; i < CLB_M_PERIOD; i++) {
    example->c_after.values[i][0] += example->c_before.values[i][0];
  }
}

static void (*const makers[CLB_OPERATION_COUNT])(const clb_problem *, clb_example *) = {
    [CLB_AXPY] = make_axpy,
    [CLB_COPY] = make_copy,
    [CLB_GEMV] = make_product,
    [CLB_GEMM] = make_product,
    [CLB_RANK_UPDATE] = clb_make_rank_update_example,
    [CLB_TRSV] = clb_make_trsv_example,
    [CLB_REDUCE] = clb_make_reduce_example,
    [CLB_INVERT] = clb_make_invert_example,
    [CLB_CONVOLUTION] = clb_make_convolution_example,
};

void clb_example_make(const clb_problem *problem, clb_example *example) {
  example->c_before.periods = (clb_periods){1, 1, 0, 0};
  example->c_before.values[0][0] = NAN;
  (clb_is_structured_gemv(problem) ? clb_make_symv_example : makers[problem->operation])(problem,
                                                                                         example);
}
