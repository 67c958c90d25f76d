// Batches, by strides and by lists.
#include <stdlib.h>

#include "api/clblast/define.h"

static clb_status run_strided(clb_api_call *call, size_t count, size_t a_stride, size_t b_stride,
                              size_t c_stride) {
  clb_classic *blas = &call->blas;
  CLB_TRY(clb_api_check_count(count));
  clb_api_describe_blas(blas);
  clb_classic_repeat(&blas->a, (int64_t)count, (int64_t)a_stride);
  clb_classic_repeat(&blas->b, (int64_t)count, (int64_t)b_stride);
  clb_classic_repeat(&blas->c, (int64_t)count, (int64_t)c_stride);
  CLB_TRY(clb_api_start(call));
  return clb_classic_run(&call->core, blas);
}

SDCZH(CLBLAST_GEMM_STRIDED_BATCHED, gemmStridedBatched,
      RUN_WITH(run_strided, (batch_count, a_stride, b_stride, c_stride), GEMM_ARGUMENTS))

// Those that the routine does not take are NULL.
typedef struct {
  size_t count;
  const void *alphas, *betas;
  const size_t *a, *b, *c, *x, *y;
} given_lists;

static bool are_complete(clb_classic_routine routine, const given_lists *given) {
  if (routine == CLB_BLAS_AXPY) return given->alphas && given->x && given->y;
  return given->alphas && given->betas && given->a && given->b && given->c;
}

static const clb_scalar *read_scalars(clb_dtype dtype, const void *values, size_t count,
                                      clb_scalar *room) {
  if (!values) return NULL;
  for (size_t i = 0; i < count; i++) room[i] = clb_api_scalar(dtype, values, i);
  return room;
}

// There is room for two lists of scalars and three of offsets.
static clb_status run_in(clb_api_call *call, const given_lists *given, clb_scalar *scalars,
                         int64_t *offsets) {
  clb_classic *blas = &call->blas;
  const size_t count = given->count;
  clb_classic_lists lists = {
      .count = (int64_t)count,
      .alphas = read_scalars(blas->dtype, given->alphas, count, scalars),
      .betas = read_scalars(blas->dtype, given->betas, count, scalars + count),
  };
  clb_api_describe_blas(blas);
  const size_t *const sources[CLB_CLASSIC_OPERANDS] = {given->a, given->b, given->c, given->x,
                                                       given->y};
  for (int operand = 0; operand < CLB_CLASSIC_OPERANDS; operand++) {
    if (!sources[operand]) continue;
    for (size_t i = 0; i < count; i++) offsets[i] = (int64_t)sources[operand][i];
    clb_classic_spread(&blas->operands[operand], lists.count, offsets);
    lists.offsets[operand] = offsets;
    offsets += count;
  }
  CLB_TRY(clb_api_start(call));
  return clb_classic_run_listed(&call->core, blas, &lists);
}

static clb_status run_listed(clb_api_call *call, const given_lists *given) {
  CLB_TRY(clb_api_check_count(given->count));
  if (!are_complete(call->blas.routine, given)) {
    return clb_fail(CLB_BAD_VALUE, "a list of scalars or offsets is NULL");
  }
  clb_scalar *scalars = calloc(given->count, 2 * sizeof *scalars);
  int64_t *offsets = calloc(given->count, 3 * sizeof *offsets);
  const clb_status status = scalars && offsets
                                ? run_in(call, given, scalars, offsets)
                                : clb_fail(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  free(scalars);
  free(offsets);
  return status;
}

#define LISTS(...) (&(given_lists){.count = batch_count, .alphas = alphas, __VA_ARGS__})
#define LISTED(name, step) .name = OPERAND(name, 0, name##_##step)

SDCZH(CLBLAST_AXPY_BATCHED, axpyBatched,
      RUN_WITH(run_listed, LISTS(.x = x_offsets, .y = y_offsets), .routine = CLB_BLAS_AXPY, SIZE(n),
               LISTED(x, inc), LISTED(y, inc)))
SDCZH(CLBLAST_GEMM_BATCHED, gemmBatched,
      RUN_WITH(run_listed, LISTS(.betas = betas, .a = a_offsets, .b = b_offsets, .c = c_offsets),
               GEMM_SHAPE, LISTED(a, ld), LISTED(b, ld), LISTED(c, ld)))
