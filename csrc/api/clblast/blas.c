// The functions of clblast_c.h that are routines of BLAS, as a table.
#include <inttypes.h>

#include "api/clblast/define.h"

// CLBlast's index has 32 bits, and its offset of a complex vector's norm counts complex elements.
static clb_status fit_result(clb_api_call *call) {
  clb_classic *blas = &call->blas;
  clb_view *result = &blas->result.view;
  blas->has_narrow_index = result->dtype == CLB_INT64;
  if (blas->has_narrow_index && blas->n - 1 > (int64_t)CL_UINT_MAX) {
    return clb_fail(CLBlastInvalidDimension, "n is %" PRId64 ", but an index has 32 bits", blas->n);
  }
  if (blas->routine == CLB_BLAS_NRM2 || blas->routine == CLB_BLAS_ASUM) {
    result->offset *= clb_dtype_parts(blas->dtype);
  }
  return CLB_OK;
}

// The numbers that a rotation is made of all have the statuses of a scalar. rotm's are in a.
static void name_rotations(clb_api_call *call) {
  const clb_classic_routine routine = call->blas.routine;
  if (routine == CLB_BLAS_ROTM) call->reported_as[0] = CLB_ARG_RESULT;
  if (routine != CLB_BLAS_ROTG && routine != CLB_BLAS_ROTMG) return;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) call->reported_as[i] = CLB_ARG_RESULT;
}

static clb_status run(clb_api_call *call) {
  name_rotations(call);
  clb_api_describe_blas(&call->blas);
  CLB_TRY(clb_api_open(call));
  CLB_TRY(fit_result(call));
  CLB_TRY(clb_api_begin(call));
  return clb_classic_run(&call->core, &call->blas);
}

#define BLAS(name, ...) RUN(run, .routine = CLB_BLAS_##name, __VA_ARGS__)
#define XY VECTOR(x), VECTOR(y)
#define PACKED .a = DENSE(ap)

// ---- Level 1

SD(CLBLAST_ROTG, rotg, BLAS(ROTG, .a = DENSE(a), .b = DENSE(b), .c = DENSE(c), .x = DENSE(s)))
SD(CLBLAST_ROTMG, rotmg,
   BLAS(ROTMG, .a = DENSE(d1), .b = DENSE(d2), .x = DENSE(x1), .y = DENSE(y1), .c = DENSE(param)))
SD(CLBLAST_ROT, rot, BLAS(ROT, SIZE(n), XY, .alpha = SCALAR(cos), .beta = SCALAR(sin)))
SD(CLBLAST_ROTM, rotm, BLAS(ROTM, SIZE(n), XY, .a = DENSE(param)))
SDCZH(CLBLAST_COPY, swap, BLAS(SWAP, SIZE(n), XY))
SDCZH(CLBLAST_COPY, copy, BLAS(COPY, SIZE(n), XY))
SDCZH(CLBLAST_SCAL, scal, BLAS(SCAL, SIZE(n), ALPHA, VECTOR(x)))
SDCZH(CLBLAST_AXPY, axpy, BLAS(AXPY, SIZE(n), ALPHA, XY))

#define REDUCED SIZE(n), .result = DENSE(result), VECTOR(x)
SDH(CLBLAST_DOT, dot, BLAS(DOT, REDUCED, VECTOR(y)))
CZ(CLBLAST_DOT, dotu, BLAS(DOT, REDUCED, VECTOR(y)))
CZ(CLBLAST_DOT, dotc, BLAS(DOTC, REDUCED, VECTOR(y)))

// These spell their precisions in other ways.
#define SUMS(name, routine)                                                                 \
  SDH(CLBLAST_REDUCE, name, BLAS(routine, REDUCED))                                         \
  DEFINE(CLBLAST_REDUCE(CLBlastSc##name, cl_float2), CLB_COMPLEX64, BLAS(routine, REDUCED)) \
  DEFINE(CLBLAST_REDUCE(CLBlastDz##name, cl_double2), CLB_COMPLEX128, BLAS(routine, REDUCED))
#define SEARCHES(name, routine)                                                               \
  DEFINE(CLBLAST_REDUCE(CLBlastiS##name, float), CLB_FLOAT32, BLAS(routine, REDUCED))         \
  DEFINE(CLBLAST_REDUCE(CLBlastiD##name, double), CLB_FLOAT64, BLAS(routine, REDUCED))        \
  DEFINE(CLBLAST_REDUCE(CLBlastiC##name, cl_float2), CLB_COMPLEX64, BLAS(routine, REDUCED))   \
  DEFINE(CLBLAST_REDUCE(CLBlastiZ##name, cl_double2), CLB_COMPLEX128, BLAS(routine, REDUCED)) \
  DEFINE(CLBLAST_REDUCE(CLBlastiH##name, cl_half), CLB_FLOAT16, BLAS(routine, REDUCED))
SUMS(nrm2, NRM2)
SUMS(asum, ASUM)
SUMS(sum, SUM)
SEARCHES(amax, AMAX)
SEARCHES(amin, AMIN)
SEARCHES(max, MAX)
SEARCHES(min, MIN)

// ---- Level 2

#define GENERAL OPTION(layout), SIZE(m), SIZE(n)
#define SQUARE OPTION(layout), OPTION(triangle), SIZE(n)
#define TRIANGULAR SQUARE, TRANS_A, OPTION(diagonal)
#define PRODUCT ALPHA, BETA, XY

// Complex functions whose scalars are real.
#define CZ_WITH_REALS(signature, name, ...)                            \
  DEFINE(signature(CLBlastC##name, float), CLB_COMPLEX64, __VA_ARGS__) \
  DEFINE(signature(CLBlastZ##name, double), CLB_COMPLEX128, __VA_ARGS__)

SDCZH(CLBLAST_GEMV, gemv, BLAS(GEMV, GENERAL, TRANS_A, MATRIX(a), PRODUCT))
SDCZH(CLBLAST_GBMV, gbmv, BLAS(GBMV, GENERAL, TRANS_A, SIZE(kl), SIZE(ku), MATRIX(a), PRODUCT))
SDH(CLBLAST_SYMV, symv, BLAS(SYMV, SQUARE, MATRIX(a), PRODUCT))
SDH(CLBLAST_SBMV, sbmv, BLAS(SBMV, SQUARE, SIZE(k), MATRIX(a), PRODUCT))
SDH(CLBLAST_SPMV, spmv, BLAS(SPMV, SQUARE, PACKED, PRODUCT))
CZ(CLBLAST_SYMV, hemv, BLAS(HEMV, SQUARE, MATRIX(a), PRODUCT))
CZ(CLBLAST_SBMV, hbmv, BLAS(HBMV, SQUARE, SIZE(k), MATRIX(a), PRODUCT))
CZ(CLBLAST_SPMV, hpmv, BLAS(HPMV, SQUARE, PACKED, PRODUCT))

SDCZH(CLBLAST_TRMV, trmv, BLAS(TRMV, TRIANGULAR, MATRIX(a), VECTOR(x)))
SDCZH(CLBLAST_TBMV, tbmv, BLAS(TBMV, TRIANGULAR, SIZE(k), MATRIX(a), VECTOR(x)))
SDCZH(CLBLAST_TPMV, tpmv, BLAS(TPMV, TRIANGULAR, PACKED, VECTOR(x)))
SDCZ(CLBLAST_TRMV, trsv, BLAS(TRSV, TRIANGULAR, MATRIX(a), VECTOR(x)))
SDCZ(CLBLAST_TBMV, tbsv, BLAS(TBSV, TRIANGULAR, SIZE(k), MATRIX(a), VECTOR(x)))
SDCZ(CLBLAST_TPMV, tpsv, BLAS(TPSV, TRIANGULAR, PACKED, VECTOR(x)))

SDH(CLBLAST_GER, ger, BLAS(GER, GENERAL, ALPHA, XY, MATRIX(a)))
CZ(CLBLAST_GER, geru, BLAS(GER, GENERAL, ALPHA, XY, MATRIX(a)))
CZ(CLBLAST_GER, gerc, BLAS(GERC, GENERAL, ALPHA, XY, MATRIX(a)))
SDH(CLBLAST_SYR, syr, BLAS(SYR, SQUARE, ALPHA, VECTOR(x), MATRIX(a)))
SDH(CLBLAST_SPR, spr, BLAS(SPR, SQUARE, ALPHA, VECTOR(x), PACKED))
CZ_WITH_REALS(CLBLAST_SYR, her, BLAS(HER, SQUARE, ALPHA, VECTOR(x), MATRIX(a)))
CZ_WITH_REALS(CLBLAST_SPR, hpr, BLAS(HPR, SQUARE, ALPHA, VECTOR(x), PACKED))
SDH(CLBLAST_SYR2, syr2, BLAS(SYR2, SQUARE, ALPHA, XY, MATRIX(a)))
SDH(CLBLAST_SPR2, spr2, BLAS(SPR2, SQUARE, ALPHA, XY, PACKED))
CZ(CLBLAST_SYR2, her2, BLAS(HER2, SQUARE, ALPHA, XY, MATRIX(a)))
CZ(CLBLAST_SPR2, hpr2, BLAS(HPR2, SQUARE, ALPHA, XY, PACKED))

// ---- Level 3

#define SIDED SQUARE, OPTION(side), SIZE(m), ALPHA, MATRIX(a), MATRIX(b)
#define UPDATE SQUARE, SIZE(k), ALPHA, MATRIX(a), BETA, MATRIX(c)
#define RANK_2K UPDATE, .trans_a = (int)ab_transpose, MATRIX(b)

SDCZH(CLBLAST_GEMM, gemm, RUN(run, GEMM_ARGUMENTS))
SDCZH(CLBLAST_SYMM, symm, BLAS(SYMM, SIDED, BETA, MATRIX(c)))
CZ(CLBLAST_SYMM, hemm, BLAS(HEMM, SIDED, BETA, MATRIX(c)))
SDCZH(CLBLAST_SYRK, syrk, BLAS(SYRK, UPDATE, TRANS_A))
CZ_WITH_REALS(CLBLAST_SYRK, herk, BLAS(HERK, UPDATE, TRANS_A))
SDCZH(CLBLAST_SYR2K, syr2k, BLAS(SYR2K, RANK_2K))
DEFINE(CLBLAST_HER2K(CLBlastCher2k, cl_float2, float), CLB_COMPLEX64, BLAS(HER2K, RANK_2K))
DEFINE(CLBLAST_HER2K(CLBlastZher2k, cl_double2, double), CLB_COMPLEX128, BLAS(HER2K, RANK_2K))
SDCZH(CLBLAST_TRMM, trmm, BLAS(TRMM, SIDED, TRANS_A, OPTION(diagonal)))
SDCZ(CLBLAST_TRMM, trsm, BLAS(TRSM, SIDED, TRANS_A, OPTION(diagonal)))
