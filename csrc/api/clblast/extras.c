// The element-wise product and scaled copies.
#include "api/clblast/define.h"
#include "routines/blas/blas.h"

// z takes the result's place.
static clb_status had(clb_api_call *call) {
  clb_classic *is = &call->blas;
  const int64_t n = clb_classic_check_size(is, CLB_ARG_N);
  clb_classic_vector(is, &is->x, n, CLB_READS);
  clb_classic_vector(is, &is->y, n, CLB_READS);
  clb_classic_vector(is, &is->result, n, CLB_UPDATES);
  call->reported_as[CLB_ARG_RESULT - CLB_ARG_A] = CLB_ARG_Z;
  CLB_TRY(clb_api_start(call));
  return clb_had(&call->core, is->alpha, CLB_COLUMN(&is->x.view), CLB_COLUMN(&is->y.view), is->beta,
                 CLB_COLUMN(&is->result.view));
}

SDCZH(CLBLAST_HAD, had,
      RUN(had, SIZE(n), ALPHA, VECTOR(x), VECTOR(y), BETA, .result = OPERAND(z, z_offset, z_inc)))

static void describe_omatcopy(clb_classic *blas) {
  clb_classic_check_option(blas, CLB_ARG_LAYOUT);
  clb_classic_check_option(blas, CLB_ARG_TRANS_A);
  const int64_t m = clb_classic_check_size(blas, CLB_ARG_M);
  const int64_t n = clb_classic_check_size(blas, CLB_ARG_N);
  clb_classic_matrix(blas, &blas->a, CLB_NO_TRANS, m, n, CLB_READS);
  clb_classic_matrix(blas, &blas->b, blas->trans_a, m, n, CLB_WRITES);
}

static clb_status omatcopy(clb_api_call *call) {
  const clb_classic *is = &call->blas;
  describe_omatcopy(&call->blas);
  CLB_TRY(clb_api_start(call));
  return clb_omatcopy(&call->core, is->alpha, clb_classic_apply(is, &is->a, is->trans_a),
                      clb_classic_apply(is, &is->b, CLB_NO_TRANS));
}

SDCZH(CLBLAST_OMATCOPY, omatcopy,
      RUN(omatcopy, OPTION(layout), TRANS_A, SIZE(m), SIZE(n), ALPHA, MATRIX(a), MATRIX(b)))
