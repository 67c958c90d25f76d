// Level 2, by the shape of the parameter list.
#include "api/cblas/entry.h"

#define LIKE_GEMV(p, name, ROUTINE)                                                          \
  FUNCTION(p, name, ROUTINE,                                                                 \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, int m, int n, scalar_##p alpha,      \
            const element_##p *a, int lda, const element_##p *x, int incx, scalar_##p beta,  \
            element_##p *y, int incy),                                                       \
           .trans_a = trans, .m = m, .n = n, .alpha = read_##p(alpha), .a = operand(a, lda), \
           .x = operand(x, incx), .beta = read_##p(beta), .y = operand(y, incy))
IN_ALL(LIKE_GEMV, gemv, GEMV)

#define LIKE_GBMV(p, name, ROUTINE)                                                          \
  FUNCTION(p, name, ROUTINE,                                                                 \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, int m, int n, int kl, int ku,        \
            scalar_##p alpha, const element_##p *a, int lda, const element_##p *x, int incx, \
            scalar_##p beta, element_##p *y, int incy),                                      \
           .trans_a = trans, .m = m, .n = n, .kl = kl, .ku = ku, .alpha = read_##p(alpha),   \
           .a = operand(a, lda), .x = operand(x, incx), .beta = read_##p(beta),              \
           .y = operand(y, incy))
IN_ALL(LIKE_GBMV, gbmv, GBMV)

#define LIKE_SYMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *a, \
            int lda, const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy), \
           .triangle = uplo, .n = n, .alpha = read_##p(alpha), .a = operand(a, lda),             \
           .x = operand(x, incx), .beta = read_##p(beta), .y = operand(y, incy))
IN_REALS(LIKE_SYMV, symv, SYMV)
IN_COMPLEX(LIKE_SYMV, hemv, HEMV)

#define LIKE_SBMV(p, name, ROUTINE)                                                                \
  FUNCTION(                                                                                        \
      p, name, ROUTINE,                                                                            \
      (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, scalar_##p alpha, const element_##p *a, \
       int lda, const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy),        \
      .triangle = uplo, .n = n, .k = k, .alpha = read_##p(alpha), .a = operand(a, lda),            \
      .x = operand(x, incx), .beta = read_##p(beta), .y = operand(y, incy))
IN_REALS(LIKE_SBMV, sbmv, SBMV)
IN_COMPLEX(LIKE_SBMV, hbmv, HBMV)

#define LIKE_SPMV(p, name, ROUTINE)                                                               \
  FUNCTION(p, name, ROUTINE,                                                                      \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *ap, \
            const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy),           \
           .triangle = uplo, .n = n, .alpha = read_##p(alpha), .a = operand(ap, 1),               \
           .x = operand(x, incx), .beta = read_##p(beta), .y = operand(y, incy))
IN_REALS(LIKE_SPMV, spmv, SPMV)
IN_COMPLEX(LIKE_SPMV, hpmv, HPMV)

#define LIKE_TRMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            const element_##p *a, int lda, element_##p *x, int incx),                            \
           .triangle = uplo, .trans_a = trans, .diagonal = diag, .n = n, .a = operand(a, lda),   \
           .x = operand(x, incx))
IN_ALL(LIKE_TRMV, trmv, TRMV)
IN_ALL(LIKE_TRMV, trsv, TRSV)

#define LIKE_TBMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            int k, const element_##p *a, int lda, element_##p *x, int incx),                     \
           .triangle = uplo, .trans_a = trans, .diagonal = diag, .n = n, .k = k,                 \
           .a = operand(a, lda), .x = operand(x, incx))
IN_ALL(LIKE_TBMV, tbmv, TBMV)
IN_ALL(LIKE_TBMV, tbsv, TBSV)

#define LIKE_TPMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            const element_##p *ap, element_##p *x, int incx),                                    \
           .triangle = uplo, .trans_a = trans, .diagonal = diag, .n = n, .a = operand(ap, 1),    \
           .x = operand(x, incx))
IN_ALL(LIKE_TPMV, tpmv, TPMV)
IN_ALL(LIKE_TPMV, tpsv, TPSV)

#define LIKE_GER(p, name, ROUTINE)                                                                 \
  FUNCTION(p, name, ROUTINE,                                                                       \
           (CBLAS_LAYOUT layout, int m, int n, scalar_##p alpha, const element_##p *x, int incx,   \
            const element_##p *y, int incy, element_##p *a, int lda),                              \
           .m = m, .n = n, .alpha = read_##p(alpha), .x = operand(x, incx), .y = operand(y, incy), \
           .a = operand(a, lda))
IN_REALS(LIKE_GER, ger, GER)
IN_COMPLEX(LIKE_GER, geru, GER)
IN_COMPLEX(LIKE_GER, gerc, GERC)

#define LIKE_SYR(p, name, ROUTINE)                                                             \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, real_##p alpha, const element_##p *x, \
            int incx, element_##p *a, int lda),                                                \
           .triangle = uplo, .n = n, .alpha = read_d(alpha), .x = operand(x, incx),            \
           .a = operand(a, lda))
IN_REALS(LIKE_SYR, syr, SYR)
IN_COMPLEX(LIKE_SYR, her, HER)

#define LIKE_SPR(p, name, ROUTINE)                                                             \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, real_##p alpha, const element_##p *x, \
            int incx, element_##p *ap),                                                        \
           .triangle = uplo, .n = n, .alpha = read_d(alpha), .x = operand(x, incx),            \
           .a = operand(ap, 1))
IN_REALS(LIKE_SPR, spr, SPR)
IN_COMPLEX(LIKE_SPR, hpr, HPR)

#define LIKE_SYR2(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *x, \
            int incx, const element_##p *y, int incy, element_##p *a, int lda),                  \
           .triangle = uplo, .n = n, .alpha = read_##p(alpha), .x = operand(x, incx),            \
           .y = operand(y, incy), .a = operand(a, lda))
IN_REALS(LIKE_SYR2, syr2, SYR2)
IN_COMPLEX(LIKE_SYR2, her2, HER2)

#define LIKE_SPR2(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *x, \
            int incx, const element_##p *y, int incy, element_##p *ap),                          \
           .triangle = uplo, .n = n, .alpha = read_##p(alpha), .x = operand(x, incx),            \
           .y = operand(y, incy), .a = operand(ap, 1))
IN_REALS(LIKE_SPR2, spr2, SPR2)
IN_COMPLEX(LIKE_SPR2, hpr2, HPR2)
