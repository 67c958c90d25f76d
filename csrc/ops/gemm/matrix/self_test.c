#include "ops/gemm/matrix/self_test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch/dispatch.h"
#include "ops/gemm/matrix/pack.h"
#include "ops/gemm/matrix/verdicts.h"
#include "runtime/call/queues.h"
#include "runtime/memory/transfer.h"

// The largest sides: several tiles and steps, and an edge. Every sum is an integer that even
// bfloat16 holds.
enum { M = 272, N = 288, K = 208 };
// A float32 with bits in all three of its bfloat16 parts.
enum { THREE_PARTS = 0x10101 };

// -1, 0 or 1, in no pattern that a wrong index could keep.
static int entry(int matrix, int64_t row, int64_t col, int64_t part) {
  const int64_t key[] = {matrix, row, col, part};
  return (int)(clb_hash(CLB_HASH_START, key, sizeof key) >> 20U & 0xffffU) % 3 - 1;
}

// The rows of a thin out from cell to cell, so that a guard gives them to different methods.
static bool is_zero(int row, int p) {
  return row >= 2 * CLB_CELL_M ? p != row - K : row >= CLB_CELL_M && p % 3 != 0;
}

// Exact for a small integer times a power of two.
static uint16_t float16_bits(double value) {
  int exponent = 0;
  (void)frexp(value, &exponent);
  exponent = value == 0 ? -13 : (int)clb_max(exponent, -13);
  const int magnitude = (exponent + 13) * 1024 + (int)ldexp(fabs(value), 11 - exponent);
  return (uint16_t)((value < 0) << 15 | magnitude);
}

static void put(void *parts, clb_dtype dtype, int64_t index, double value) {
  const float single = (float)value;
  uint32_t bits = 0;
  memcpy(&bits, &single, sizeof bits);
  if (dtype == CLB_FLOAT16) {
    ((uint16_t *)parts)[index] = float16_bits(value);
  } else if (dtype == CLB_BFLOAT16) {
    ((uint16_t *)parts)[index] = (uint16_t)(bits >> 16U);
  } else if (clb_dtype_size(dtype) == 1) {  // only inputs, of -1, 0 and 1
    const int one = dtype == CLB_FLOAT8_E4M3 ? 0x38 : 0x3c;
    ((uint8_t *)parts)[index] =
        (uint8_t)(dtype == CLB_INT8 ? (int)value : (value < 0) << 7 | (value != 0 ? one : 0));
  } else if (dtype == CLB_INT32) {
    ((int32_t *)parts)[index] = (int32_t)value;
  } else if (clb_dtype_real(dtype) == CLB_FLOAT32) {
    ((float *)parts)[index] = single;
  } else {
    ((double *)parts)[index] = value;
  }
}

static double get(const void *parts, clb_dtype dtype, int64_t index) {
  if (dtype == CLB_INT32) return ((const int32_t *)parts)[index];
  if (clb_dtype_real(dtype) == CLB_FLOAT32) return ((const float *)parts)[index];
  if (clb_dtype_real(dtype) == CLB_FLOAT64) return ((const double *)parts)[index];
  const int bits = ((const uint16_t *)parts)[index];
  const int fraction_bits = dtype == CLB_FLOAT16 ? 10 : 7;
  const int bias = dtype == CLB_FLOAT16 ? 15 : 127;
  const int exponent = (int)clb_max(1, (bits & 0x7fff) >> fraction_bits);
  const int significand = (bits & 0x7fff) - ((exponent - 1) << fraction_bits);
  return ldexp(bits >> 15 ? -significand : significand, exponent - bias - fraction_bits);
}

// The operands as small integers in rows with no gaps, and room for any of the three in the
// device's dtype.
typedef struct {
  int a[M * K][2], b[K * N][2], c[M * N][2];
  double stored[M * N * 2];
} known_product;

static void multiply(known_product *known, const clb_gemm_problem *trial, int a_scale) {
  const int64_t m = trial->c.rows;
  const int64_t n = trial->c.cols;
  const int64_t k = trial->a.cols;
  for (int p = 0; p < k; p++) {
    for (int part = 0; part < clb_parts(trial); part++) {
      for (int i = 0; i < m; i++) {
        known->a[i * k + p][part] = is_zero(i, p) ? 0 : a_scale * entry(0, i, p, part);
      }
      for (int j = 0; j < n; j++) known->b[p * n + j][part] = entry(1, p, j, part);
    }
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        const int *x = known->a[i * k + p];
        const int *y = known->b[p * n + j];
        known->c[i * n + j][0] += x[0] * y[0] - x[1] * y[1];
        known->c[i * n + j][1] += x[0] * y[1] + x[1] * y[0];
      }
    }
  }
}

// Uploads some integers times a power of two, by way of `stored`.
static clb_status place(clb_queue *queue, const clb_view *view, const int *values, int exponent,
                        void *stored) {
  const int64_t parts = clb_dtype_parts(view->dtype);
  for (int64_t i = 0; i < view->rows * view->cols; i++) {
    const int64_t at = i / view->cols * view->row_stride + i % view->cols * view->col_stride;
    for (int part = 0; part < parts; part++) {
      put(stored, view->dtype, at * parts + part, ldexp(values[2 * i + part], exponent));
    }
  }
  return clb_upload(queue, view->buffer, 0, stored, (size_t)clb_view_bytes(view));
}

// Emulation promises exact integers. Units that sum 16-bit products need only have float32's
// accuracy, and RDNA 3's do miss an integer in its last bits.
static clb_status compare(const known_product *known, const clb_gemm_problem *trial, int exponent) {
  const double tolerance = clb_dtype_is_16_bit(trial->a.dtype) ? 0x1p-12 : 0;
  const int64_t parts = clb_dtype_parts(trial->c.dtype);
  for (int64_t i = 0; i < parts * clb_view_size(&trial->c); i++) {
    const double result = ldexp(get(known->stored, trial->c.dtype, i), -exponent);
    const int expected = known->c[i / parts][i % parts];
    if (!(fabs(result - expected) <= tolerance))
      return clb_fail(CLB_WRONG_RESULT, "it got a known product wrong");
  }
  return CLB_OK;
}

// Some units take subnormal numbers for zero. Where that would matter, a is scaled down to those.
static int smallest_exponent(const clb_gemm_problem *trial) {
  if (trial->a.dtype != trial->b.dtype) return 0;
  if (trial->a.dtype == CLB_FLOAT16 && trial->base.math != CLB_MATH_FAST) return -24;
  return trial->a.dtype == CLB_BFLOAT16 && trial->base.math == CLB_MATH_IEEE ? -133 : 0;
}

static clb_status run_and_compare(clb_call *call, clb_gemm_problem *trial, clb_disguise disguise,
                                  known_product *known) {
  CLB_TRY(clb_take_temporary_view(call, &trial->a));
  CLB_TRY(clb_take_temporary_view(call, &trial->b));
  CLB_TRY(clb_take_temporary_view(call, &trial->c));
  const clb_dtype dtype = trial->a.dtype;
  const bool is_split = clb_dtype_real(dtype) == CLB_FLOAT32 && trial->base.math != CLB_MATH_FAST;
  const int a_exponent = smallest_exponent(trial);
  const int b_exponent = -a_exponent / 2;
  multiply(known, trial, is_split ? THREE_PARTS : 1);
  CLB_TRY(place(call->queue, &trial->a, known->a[0], a_exponent, known->stored));
  CLB_TRY(place(call->queue, &trial->b, known->b[0], b_exponent, known->stored));
  CLB_TRY(clb_zero(call->queue, trial->c.buffer, trial->c.buffer.bytes));
  clb_any_problem posed;
  clb_problem_copy(&trial->base, &posed);
  if (disguise) disguise(&posed);
  CLB_TRY(clb_dispatch(call, &posed.base));

  const size_t bytes = (size_t)clb_view_bytes(&trial->c);
  CLB_TRY(clb_download(call->queue, known->stored, trial->c.buffer, 0, bytes));
  return compare(known, trial, a_exponent + b_exponent);
}

// Alignment decides which kernels serve. So the sides are multiples of 16 for 8-bit operands, which
// are otherwise packed; odd for odd lines; and else multiples of 8.
static clb_shape known_shape(const clb_subject *subject) {
  const bool has_bytes =
      clb_dtype_size(subject->dtype) == 1 || clb_dtype_size(subject->b_dtype) == 1;
  const int less = has_bytes ? 0 : subject->has_odd_lines ? 1 : 8;
  return (clb_shape){
      M - less, N - less, K - less, 1, .trans_a = subject->trans_a, .trans_b = subject->trans_b};
}

// In the user's layout and with the user's parameters, so that its programs are not wasted.
static clb_status examine(clb_queue *queue, const clb_subject *subject, const clb_choice *choice,
                          clb_disguise disguise) {
  clb_gemm_problem trial = {.base = {&clb_gemm_operation, subject->math}};
  clb_gemm_make(&trial.base, subject->dtype, known_shape(subject));
  trial.b.dtype = subject->b_dtype;
  trial.c.dtype = subject->output;
  trial.accumulator = clb_accumulator_of(subject->dtype, subject->b_dtype);
  clb_call call = {.forced = choice};
  CLB_TRY(clb_queue_borrow_aside(queue, &call.queue));
  known_product *known = calloc(1, sizeof *known);
  const clb_status status =
      known ? run_and_compare(&call, &trial, disguise, known) : clb_no_host_memory();
  clb_release_temporaries(&call, 0);
  clb_queue_release(call.queue);
  free(known);
  return status;
}

clb_math clb_tried_math(const clb_problem *problem) {
  const clb_dtype real = clb_dtype_real(clb_dtype_of(problem));
  const bool is_looser =
      problem->math == CLB_MATH_FAST && (real == CLB_FLOAT32 || real == CLB_FLOAT16);
  return is_looser ? CLB_MATH_FAST : CLB_MATH_ACCURATE;
}

// The optional parameters, as the digits of one number.
static int option_of(const clb_choice *choice) {
  int option = 0;
  for (int i = choice->family->parameter_count - 1; i >= 0; i--) {
    const clb_parameter *parameter = &choice->family->parameters[i];
    if (parameter->optional) option = 10 * option + choice->parameters.values[i] - parameter->least;
  }
  return option;
}

static clb_subject subject_of(const clb_device *device, const clb_problem *problem,
                              const clb_choice *choice, clb_disguise disguise) {
  const clb_shape shape = clb_shape_of(problem);
  return (clb_subject){
      .device = device,
      .family = choice->family,
      .dtype = clb_dtype_of(problem),
      .math = clb_tried_math(problem),
      .b_dtype = clb_as_gemm(problem)->b.dtype,
      .output = clb_output_of(problem)->dtype,
      .trans_a = shape.trans_a,
      .trans_b = shape.trans_b,
      .has_odd_lines = !disguise && clb_has_odd_lines(clb_as_gemm(problem)),
      .option = option_of(choice),
      .is_disguised = disguise != NULL,
  };
}

static clb_status test(const clb_call *call, const clb_subject *subject, const clb_choice *choice,
                       clb_disguise disguise) {
  if (clb_is_known_to_pass(subject)) return CLB_OK;
  clb_verdict verdict;
  if (clb_verdict_find(subject, &verdict)) return clb_pronounce(&verdict);
  if (!clb_runs_trials(call)) return CLB_OK;

  const clb_status status = examine(call->queue, subject, choice, disguise);
  // A failure with the user's own parameters says nothing about the family's.
  const bool has_failed = status == CLB_WRONG_RESULT || status == CL_BUILD_PROGRAM_FAILURE;
  if (status != CLB_OK && (!has_failed || choice->source <= CLB_FROM_SAVED)) return status;
  verdict = clb_verdict_of(status);
  clb_verdict_keep(subject, &verdict);
  return clb_pronounce(&verdict);
}

clb_status clb_self_test(const clb_call *call, const clb_problem *problem, const clb_choice *choice,
                         clb_disguise disguise) {
  const clb_subject subject = subject_of(call->queue->device, problem, choice, disguise);
  return test(call, &subject, choice, disguise);
}

clb_status clb_test_subnormals(const clb_call *call, const clb_choice *choice, clb_dtype dtype) {
  const clb_subject subject = {call->queue->device, choice->family,  dtype,          CLB_MATH_IEEE,
                               .b_dtype = dtype,    .output = dtype, .trans_b = true};
  const clb_status status = test(call, &subject, choice, NULL);
  if (status != CLB_WRONG_RESULT) return status;
  return clb_fail(CLB_NO_GAIN, "its units lose subnormal %s numbers", clb_dtype_name(dtype));
}
