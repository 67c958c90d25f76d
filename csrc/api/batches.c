// Batches, by strides and by lists.
#include "blas/batches.h"

#include <stdlib.h>

#include "api/define.h"

static clb_status run_strided(clb_api_call *call, size_t count, size_t a_stride, size_t b_stride,
                              size_t c_stride) {
  clb_classic *blas = &call->blas;
  CLB_TRY(clb_api_check_count(count));
  clb_api_describe(call, clb_api_describe_blas);
  clb_api_repeat(&blas->a, count, a_stride);
  clb_api_repeat(&blas->b, count, b_stride);
  clb_api_repeat(&blas->c, count, c_stride);
  CLB_TRY(clb_api_start(call, NULL));
  return clb_classic_run(&call->request, blas);
}

SDCZH(CLBLAST_GEMM_STRIDED_BATCHED, gemmStridedBatched,
      RUN_WITH(run_strided, (batch_count, a_stride, b_stride, c_stride), GEMM_ARGUMENTS))

// An axpy has no b, and its x and y stand for a and c.
typedef struct {
  size_t count;
  const void *alphas, *betas;
  const size_t *a, *b, *c;
} given_lists;

// The member that lies farthest in its buffer is the one to check.
static int64_t farthest(const size_t *offsets, size_t count) {
  size_t most = 0;
  for (size_t i = 0; i < count; i++) most = offsets[i] > most ? offsets[i] : most;
  return (int64_t)most;
}

// Copies the offsets to `room`, as the core takes them.
static clb_list list_of(clb_view view, const size_t *offsets, size_t count, int64_t *room) {
  view.offset -= farthest(offsets, count);
  for (size_t i = 0; i < count; i++) room[i] = (int64_t)offsets[i];
  return (clb_list){view, room};
}

static const clb_scalar *scalars_of(clb_dtype dtype, const void *values, size_t count,
                                    clb_scalar *room) {
  for (size_t i = 0; i < count; i++) room[i] = clb_api_scalar(dtype, values, i);
  return room;
}

// There is room for two lists of scalars and three of offsets.
static clb_status run_in(clb_api_call *call, const given_lists *given, clb_scalar *scalars,
                         int64_t *offsets) {
  const clb_classic *is = &call->blas;
  const size_t count = given->count;
  const clb_scalar *alphas = scalars_of(is->dtype, given->alphas, count, scalars);
  if (is->routine == CLB_BLAS_AXPY) {
    return clb_axpy_listed(&call->request, (int64_t)count, alphas,
                           list_of(is->x.view, given->a, count, offsets),
                           list_of(is->y.view, given->c, count, offsets + count));
  }
  const clb_view a = clb_classic_apply(is, &is->a, is->trans_a);
  const clb_view b = clb_classic_apply(is, &is->b, is->trans_b);
  const clb_view c = clb_classic_apply(is, &is->c, CLB_NO_TRANS);
  return clb_gemm_listed(&call->request, (int64_t)count, alphas,
                         list_of(a, given->a, count, offsets),
                         list_of(b, given->b, count, offsets + count),
                         scalars_of(is->dtype, given->betas, count, scalars + count),
                         list_of(c, given->c, count, offsets + 2 * count), is->math);
}

static clb_status run_listed(clb_api_call *call, given_lists given) {
  clb_classic *blas = &call->blas;
  const bool is_gemm = blas->routine == CLB_BLAS_GEMM;
  CLB_TRY(clb_api_check_count(given.count));
  if (!given.alphas || !given.a || !given.c || (is_gemm && (!given.betas || !given.b))) {
    return clb_fail(CLB_BAD_VALUE, "a list of scalars or offsets is NULL");
  }
  (is_gemm ? &blas->a : &blas->x)->offset = farthest(given.a, given.count);
  (is_gemm ? &blas->c : &blas->y)->offset = farthest(given.c, given.count);
  if (is_gemm) blas->b.offset = farthest(given.b, given.count);
  CLB_TRY(clb_api_start(call, clb_api_describe_blas));

  clb_scalar *scalars = calloc(given.count, 2 * sizeof *scalars);
  int64_t *offsets = calloc(given.count, 3 * sizeof *offsets);
  const clb_status status = scalars && offsets
                                ? run_in(call, &given, scalars, offsets)
                                : clb_fail(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  free(scalars);
  free(offsets);
  return status;
}

#define LISTED(name, step) .name = OPERAND(name, 0, name##_##step)

SDCZH(CLBLAST_AXPY_BATCHED, axpyBatched,
      RUN_WITH(run_listed, ((given_lists){batch_count, alphas, NULL, x_offsets, NULL, y_offsets}),
               .routine = CLB_BLAS_AXPY, SIZE(n), LISTED(x, inc), LISTED(y, inc)))
SDCZH(CLBLAST_GEMM_BATCHED, gemmBatched,
      RUN_WITH(run_listed,
               ((given_lists){batch_count, alphas, betas, a_offsets, b_offsets, c_offsets}),
               GEMM_SHAPE, LISTED(a, ld), LISTED(b, ld), LISTED(c, ld)))
