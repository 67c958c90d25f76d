// The one function of clblast_matmul.h.
#include <math.h>

#include "api/clblast/call.h"
#include "clblast_matmul.h"
#include "dispatch/replay.h"
#include "routines/blas/blas.h"
#include "runtime/call/borrowing.h"

_Static_assert((int)CLBlastActivationSilu == CLB_SILU, "the activations are numbered alike");

static const clb_dtype dtypes[] = {
    [CLBlastTypeFloat16] = CLB_FLOAT16,
    [CLBlastTypeBfloat16] = CLB_BFLOAT16,
    [CLBlastTypeFloat32] = CLB_FLOAT32,
    [CLBlastTypeFloat64] = CLB_FLOAT64,
    [CLBlastTypeComplex64] = CLB_COMPLEX64,
    [CLBlastTypeComplex128] = CLB_COMPLEX128,
    [CLBlastTypeInt32] = CLB_INT32,
    [CLBlastTypeInt8] = CLB_INT8,
    [CLBlastTypeFloat8E4M3] = CLB_FLOAT8_E4M3,
    [CLBlastTypeFloat8E5M2] = CLB_FLOAT8_E5M2,
};

typedef struct {
  const char *name;
  CLBlastStatusCode bad_buffer, too_small;
} role;

static const role a_role = {"a", CLBlastInvalidMatrixA, CLBlastInsufficientMemoryA};
static const role b_role = {"b", CLBlastInvalidMatrixB, CLBlastInsufficientMemoryB};
static const role c_role = {"c", CLBlastInvalidMatrixC, CLBlastInsufficientMemoryC};

// Counted in doubles, which no size or stride makes overflow.
static bool lies_within(const clb_view *view, double offset) {
  const double reaches[] = {(double)(view->rows - 1) * (double)view->row_stride,
                            (double)(view->cols - 1) * (double)view->col_stride,
                            (double)(view->batch - 1) * (double)view->batch_stride};
  double first = offset;
  double last = offset;
  for (int i = 0; i < CLB_COUNT(reaches); i++)
    first += fmin(reaches[i], 0), last += fmax(reaches[i], 0);
  return first >= 0 &&
         (last + 1) * (double)clb_dtype_size(view->dtype) <= (double)view->buffer.bytes;
}

// Completes a view that has its sizes.
static clb_status read_matrix(const clb_queue *queue, const CLBlastMatrix *given, role is,
                              clb_view *view) {
  if (!given) return clb_fail(is.bad_buffer, "%s is NULL", is.name);
  if (given->type < CLBlastTypeFloat16 || given->type > CLBlastTypeFloat8E5M2) {
    return clb_fail(CLB_BAD_VALUE, "the type of %s is none of its enum's values", is.name);
  }
  view->dtype = dtypes[given->type];
  CLB_TRY(clb_device_require(queue->device, view->dtype));
  if (clb_view_is_empty(view)) return CLB_OK;
  // The stride of an axis that takes no step may be anything.
  if (view->rows > 1) view->row_stride = given->row_stride;
  if (view->cols > 1) view->col_stride = given->col_stride;
  if (view->batch > 1) view->batch_stride = given->batch_stride;
  view->offset = (int64_t)given->offset;
  const clb_status status = clb_buffer_borrow(queue, given->buffer, &view->buffer);
  if (status == CL_INVALID_MEM_OBJECT)
    return clb_fail(is.bad_buffer, "%s: %s", is.name, clb_last_error());
  CLB_TRY(status);
  if (lies_within(view, (double)given->offset)) return CLB_OK;
  return clb_fail(is.too_small, "%s reaches outside its buffer of %zu bytes", is.name,
                  view->buffer.bytes);
}

static clb_status read_epilogue(const clb_queue *queue, const CLBlastEpilogue *given,
                                clb_gemm_problem *gemm) {
  if ((unsigned)given->activation >= CLB_ACTIVATION_COUNT) {
    return clb_fail(CLB_BAD_VALUE, "activation is none of its enum's values");
  }
  gemm->epilogue.activation = (clb_activation)given->activation;
  const CLBlastMatrix *terms[] = {
      [CLB_SCALE_A] = &given->scale_a, [CLB_SCALE_B] = &given->scale_b, [CLB_BIAS] = &given->bias};
  for (int i = 0; i < CLB_TERM_COUNT; i++) {
    if (!terms[i]->buffer) continue;
    const role is = {clb_term_names[i], CLBlastInvalidVectorX, CLBlastInsufficientMemoryX};
    gemm->epilogue.terms[i] =
        (clb_view){.rows = gemm->c.rows, .cols = gemm->c.cols, .batch = gemm->c.batch};
    CLB_TRY(read_matrix(queue, terms[i], is, &gemm->epilogue.terms[i]));
  }
  return CLB_OK;
}

static clb_status size_views(size_t m, size_t n, size_t k, size_t batch, clb_gemm_problem *gemm) {
  CLB_TRY(clb_api_check_count(batch));
  const double sides[] = {fmax((double)m, 1), fmax((double)n, 1), fmax((double)k, 1)};
  if ((double)batch * fmax(sides[0] * sides[1], fmax(sides[0], sides[1]) * sides[2]) > 0x1p56) {
    return clb_fail(CLBlastInvalidDimension,
                    "m, n, k or batch_count is negative, or larger than any memory");
  }
  gemm->a = clb_view_dense(CLB_FLOAT32, (int64_t)batch, (int64_t)m, (int64_t)k);
  gemm->b = clb_view_dense(CLB_FLOAT32, (int64_t)batch, (int64_t)k, (int64_t)n);
  gemm->c = clb_view_dense(CLB_FLOAT32, (int64_t)batch, (int64_t)m, (int64_t)n);
  return CLB_OK;
}

static clb_status solve(clb_call *core, const void *given) {
  clb_gemm_problem gemm = *(const clb_gemm_problem *)given;
  return clb_solve(core, &gemm.base);
}

// The request states all of the problem that CLBlastMatmul's arguments can vary.
static clb_status solve_or_replay(clb_call *core, const clb_gemm_problem *gemm) {
  const clb_view *views[] = {&gemm->a, &gemm->b, &gemm->c};
  const double options[] = {gemm->alpha.re, gemm->beta.re, gemm->base.math,
                            gemm->epilogue.activation};
  clb_request request;
  clb_request_init(&request, solve, gemm, options, sizeof options);
  for (int i = 0; i < CLB_COUNT(views); i++) clb_request_add_view(&request, views[i]);
  for (int i = 0; i < CLB_TERM_COUNT; i++) clb_request_add_view(&request, &gemm->epilogue.terms[i]);
  return clb_run_or_replay(core, &request);
}

static clb_status multiply(clb_api_call *call, clb_gemm_problem *gemm, const CLBlastMatrix *a,
                           const CLBlastMatrix *b, const CLBlastMatrix *c,
                           const CLBlastEpilogue *epilogue) {
  CLB_TRY(clb_api_open(call));
  const clb_queue *queue = call->core.queue;
  CLB_TRY(read_matrix(queue, a, a_role, &gemm->a));
  CLB_TRY(read_matrix(queue, b, b_role, &gemm->b));
  CLB_TRY(read_matrix(queue, c, c_role, &gemm->c));
  if (epilogue) CLB_TRY(read_epilogue(queue, epilogue, gemm));
  gemm->base = (clb_problem){&clb_gemm_operation, call->blas.math};
  gemm->accumulator = clb_accumulator_of(gemm->a.dtype, gemm->b.dtype);
  CLB_TRY(clb_api_begin(call));
  const clb_status status = solve_or_replay(&call->core, gemm);
  return status == CLB_BAD_TYPE ? CLB_BAD_VALUE : status;  // the device has each of the types
}

CLBlastStatusCode CLBlastMatmul(size_t m, size_t n, size_t k, size_t batch_count, double alpha,
                                const CLBlastMatrix *a, const CLBlastMatrix *b, double beta,
                                const CLBlastMatrix *c, const CLBlastEpilogue *epilogue,
                                cl_command_queue *queue, cl_event *event) {
  clb_api_call call = {.queue = queue, .event = event};
  clb_gemm_problem gemm = {.alpha = {alpha, 0}, .beta = {beta, 0}};
  const clb_status status = size_views(m, n, k, batch_count, &gemm);
  return clb_api_end(&call, status == CLB_OK ? multiply(&call, &gemm, a, b, c, epilogue) : status);
}
