#include "api/clblast/call.h"

#include <inttypes.h>
#include <string.h>

#include "clblast_half.h"
#include "runtime/call/borrowing.h"
#include "runtime/call/queues.h"

typedef struct {
  const char *name;
  CLBlastStatusCode bad_buffer, bad_step, too_small;
} operand_statuses;

// In the order of a call's operands, and then z.
static const operand_statuses statuses[CLB_CLASSIC_OPERANDS + 1] = {
    {"A", CLBlastInvalidMatrixA, CLBlastInvalidLeadDimA, CLBlastInsufficientMemoryA},
    {"B", CLBlastInvalidMatrixB, CLBlastInvalidLeadDimB, CLBlastInsufficientMemoryB},
    {"C", CLBlastInvalidMatrixC, CLBlastInvalidLeadDimC, CLBlastInsufficientMemoryC},
    {"x", CLBlastInvalidVectorX, CLBlastInvalidIncrementX, CLBlastInsufficientMemoryX},
    {"y", CLBlastInvalidVectorY, CLBlastInvalidIncrementY, CLBlastInsufficientMemoryY},
    {"the scalar", CLBlastInvalidVectorScalar, CLBlastInvalidValue,
     CLBlastInsufficientMemoryScalar},
    {"z", CLBlastInvalidVectorZ, CLBlastInvalidIncrementZ, CLBlastInsufficientMemoryZ},
};

CLBlastStatusCode clb_api_status(clb_status status) {
  switch (status) {
    case CLB_BAD_VALUE:
      return CLBlastInvalidValue;
    case CLB_BAD_TYPE:  // no other dtype that C can ask for is ever refused
      return CLBlastNoDoublePrecision;
    case CLB_NO_MEMORY:
      return CLBlastTempBufferAllocFailure;
    default:
      return status <= 0 ? (CLBlastStatusCode)status : CLBlastUnknownError;
  }
}

clb_scalar clb_api_scalar(clb_dtype dtype, const void *values, size_t index) {
  union {
    half half;
    float floats[2];
    double doubles[2];
  } value = {.doubles = {0, 0}};
  const size_t size = clb_dtype_size(dtype);
  memcpy(&value, (const char *)values + index * size, size);
  if (dtype == CLB_FLOAT16) return (clb_scalar){HalfToFloat(value.half), 0};
  if (clb_dtype_real(dtype) == CLB_FLOAT32) return (clb_scalar){value.floats[0], value.floats[1]};
  return (clb_scalar){value.doubles[0], value.doubles[1]};
}

// In the updates of a triangle, CLBlast takes either kind of transposition for the one that fits.
void clb_api_describe_blas(clb_classic *blas) {
  const clb_classic_routine routine = blas->routine;
  const bool is_hermitian = routine == CLB_BLAS_HERK || routine == CLB_BLAS_HER2K;
  const bool is_symmetric = routine == CLB_BLAS_SYRK || routine == CLB_BLAS_SYR2K;
  if (is_hermitian && blas->trans_a == CLB_TRANS) blas->trans_a = CLB_CONJUGATE_TRANS;
  if (is_symmetric && blas->trans_a == CLB_CONJUGATE_TRANS) blas->trans_a = CLB_TRANS;
  (void)clb_classic_describe(blas);
}

clb_status clb_api_check_count(size_t count) {
  if (count >= 1 && count <= INT64_MAX) return CLB_OK;
  return clb_fail(CLBlastInvalidBatchCount, "batch_count must be at least 1");
}

static clb_status check_options_and_sizes(clb_argument fault) {
  static const char *const names[CLB_ARG_A] = {
      [CLB_ARG_LAYOUT] = "layout",
      [CLB_ARG_SIDE] = "side",
      [CLB_ARG_TRIANGLE] = "triangle",
      [CLB_ARG_TRANS_A] = "a_transpose",
      [CLB_ARG_TRANS_B] = "b_transpose",
      [CLB_ARG_DIAGONAL] = "diagonal",
      [CLB_ARG_M] = "m",
      [CLB_ARG_N] = "n",
      [CLB_ARG_K] = "k",
      [CLB_ARG_KL] = "kl",
      [CLB_ARG_KU] = "ku",
  };
  if (fault == CLB_ARG_NONE || fault >= CLB_ARG_A) return CLB_OK;
  if (fault >= CLB_ARG_M) return clb_fail(CLBlastInvalidDimension, "%s is negative", names[fault]);
  return clb_fail(CLB_BAD_VALUE, "%s is none of its enum's values", names[fault]);
}

// CLBlast's index has 32 bits, and its norm of a complex vector takes up a complex element.
static size_t element_size(const clb_classic *blas, const clb_operand *operand) {
  return operand->view.dtype == CLB_INT64 ? sizeof(cl_uint) : clb_dtype_size(blas->dtype);
}

static clb_status check_operand(clb_api_call *call, clb_argument argument) {
  clb_operand *operand = &call->blas.operands[argument - CLB_ARG_A];
  const clb_argument other = call->reported_as[argument - CLB_ARG_A];
  const operand_statuses *is = &statuses[(other ? other : argument) - CLB_ARG_A];
  if (clb_classic_has_bad_step(&call->blas, argument)) {
    return clb_fail(is->bad_step, "the increment or leading dimension of %s cannot be %" PRId64,
                    is->name, operand->step);
  }
  // A plan has no buffers.
  if (operand->extent == 0 || call->core.mode == CLB_PLAN) return CLB_OK;

  clb_buffer *buffer = &operand->view.buffer;
  const clb_status status = clb_buffer_borrow(call->core.queue, buffer->handle, buffer);
  if (status == CL_INVALID_MEM_OBJECT) {
    return clb_fail(is->bad_buffer, "%s: %s", is->name, clb_last_error());
  }
  CLB_TRY(status);
  const int64_t room = (int64_t)(buffer->bytes / element_size(&call->blas, operand));
  if (clb_classic_fits(operand, room)) return CLB_OK;
  return clb_fail(is->too_small,
                  "%s spans %" PRId64 " elements from offset %" PRId64
                  ", but its buffer has %" PRId64,
                  is->name, operand->extent, operand->offset, room);
}

clb_status clb_api_open(clb_api_call *call) {
  if (!call->queue || !*call->queue) {
    return clb_fail(CLBlastInvalidCommandQueue, "the queue is NULL");
  }
  CLB_TRY(clb_queue_borrow(*call->queue, &call->core.queue));
  CLB_TRY(check_options_and_sizes(call->blas.fault));
  for (clb_argument operand = CLB_ARG_A; operand <= CLB_ARG_RESULT; operand++) {
    CLB_TRY(check_operand(call, operand));
  }
  return clb_api_math(&call->blas.math);
}

clb_status clb_api_begin(clb_api_call *call) {
  call->has_begun = true;
  call->core.keeps_event = call->event != NULL;
  return clb_call_begin(&call->core, 0, NULL);
}

clb_status clb_api_start(clb_api_call *call) {
  CLB_TRY(clb_api_open(call));
  return clb_api_begin(call);
}

CLBlastStatusCode clb_api_end(clb_api_call *call, clb_status outcome) {
  clb_call *core = &call->core;
  if (call->has_begun) outcome = clb_call_end(core, outcome, call->event);
  if (core->queue) clb_queue_release(core->queue);
  return clb_api_status(outcome);
}
