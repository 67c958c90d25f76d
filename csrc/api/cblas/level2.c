// Level 2, by the shape of the parameter list.
#include "api/cblas/entry.h"

#define LIKE_GEMV(p, name, ROUTINE)                                                         \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, int m, int n, scalar_##p alpha,     \
            const element_##p *a, int lda, const element_##p *x, int incx, scalar_##p beta, \
            element_##p *y, int incy),                                                      \
           .trans_a = trans, .m = m, .n = n, SCALAR(p, alpha), MATRIX(a), VECTOR(x),        \
           SCALAR(p, beta), VECTOR(y))
IN_ALL(LIKE_GEMV, gemv, GEMV)

#define LIKE_GBMV(p, name, ROUTINE)                                                           \
  FUNCTION(p, name, ROUTINE,                                                                  \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, int m, int n, int kl, int ku,         \
            scalar_##p alpha, const element_##p *a, int lda, const element_##p *x, int incx,  \
            scalar_##p beta, element_##p *y, int incy),                                       \
           .trans_a = trans, .m = m, .n = n, .kl = kl, .ku = ku, SCALAR(p, alpha), MATRIX(a), \
           VECTOR(x), SCALAR(p, beta), VECTOR(y))
IN_ALL(LIKE_GBMV, gbmv, GBMV)

#define LIKE_SYMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *a, \
            int lda, const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy), \
           SQUARE, SCALAR(p, alpha), MATRIX(a), VECTOR(x), SCALAR(p, beta), VECTOR(y))
IN_REALS(LIKE_SYMV, symv, SYMV)
IN_COMPLEX(LIKE_SYMV, hemv, HEMV)

#define LIKE_SBMV(p, name, ROUTINE)                                                                \
  FUNCTION(                                                                                        \
      p, name, ROUTINE,                                                                            \
      (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, scalar_##p alpha, const element_##p *a, \
       int lda, const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy),        \
      SQUARE, .k = k, SCALAR(p, alpha), MATRIX(a), VECTOR(x), SCALAR(p, beta), VECTOR(y))
IN_REALS(LIKE_SBMV, sbmv, SBMV)
IN_COMPLEX(LIKE_SBMV, hbmv, HBMV)

#define LIKE_SPMV(p, name, ROUTINE)                                                               \
  FUNCTION(p, name, ROUTINE,                                                                      \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *ap, \
            const element_##p *x, int incx, scalar_##p beta, element_##p *y, int incy),           \
           SQUARE, SCALAR(p, alpha), PACKED, VECTOR(x), SCALAR(p, beta), VECTOR(y))
IN_REALS(LIKE_SPMV, spmv, SPMV)
IN_COMPLEX(LIKE_SPMV, hpmv, HPMV)

#define LIKE_TRMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            const element_##p *a, int lda, element_##p *x, int incx),                            \
           TRIANGULAR, MATRIX(a), VECTOR(x))
IN_ALL(LIKE_TRMV, trmv, TRMV)
IN_ALL(LIKE_TRMV, trsv, TRSV)

#define LIKE_TBMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            int k, const element_##p *a, int lda, element_##p *x, int incx),                     \
           TRIANGULAR, .k = k, MATRIX(a), VECTOR(x))
IN_ALL(LIKE_TBMV, tbmv, TBMV)
IN_ALL(LIKE_TBMV, tbsv, TBSV)

#define LIKE_TPMV(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, \
            const element_##p *ap, element_##p *x, int incx),                                    \
           TRIANGULAR, PACKED, VECTOR(x))
IN_ALL(LIKE_TPMV, tpmv, TPMV)
IN_ALL(LIKE_TPMV, tpsv, TPSV)

#define LIKE_GER(p, name, ROUTINE)                                                               \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, int m, int n, scalar_##p alpha, const element_##p *x, int incx, \
            const element_##p *y, int incy, element_##p *a, int lda),                            \
           .m = m, .n = n, SCALAR(p, alpha), VECTOR(x), VECTOR(y), MATRIX(a))
IN_REALS(LIKE_GER, ger, GER)
IN_COMPLEX(LIKE_GER, geru, GER)
IN_COMPLEX(LIKE_GER, gerc, GERC)

#define LIKE_SYR(p, name, ROUTINE)                                                             \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, real_##p alpha, const element_##p *x, \
            int incx, element_##p *a, int lda),                                                \
           SQUARE, SCALAR(d, alpha), VECTOR(x), MATRIX(a))
IN_REALS(LIKE_SYR, syr, SYR)
IN_COMPLEX(LIKE_SYR, her, HER)

#define LIKE_SPR(p, name, ROUTINE)                                                             \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, real_##p alpha, const element_##p *x, \
            int incx, element_##p *ap),                                                        \
           SQUARE, SCALAR(d, alpha), VECTOR(x), PACKED)
IN_REALS(LIKE_SPR, spr, SPR)
IN_COMPLEX(LIKE_SPR, hpr, HPR)

#define LIKE_SYR2(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *x, \
            int incx, const element_##p *y, int incy, element_##p *a, int lda),                  \
           SQUARE, SCALAR(p, alpha), VECTOR(x), VECTOR(y), MATRIX(a))
IN_REALS(LIKE_SYR2, syr2, SYR2)
IN_COMPLEX(LIKE_SYR2, her2, HER2)

#define LIKE_SPR2(p, name, ROUTINE)                                                              \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *x, \
            int incx, const element_##p *y, int incy, element_##p *ap),                          \
           SQUARE, SCALAR(p, alpha), VECTOR(x), VECTOR(y), PACKED)
IN_REALS(LIKE_SPR2, spr2, SPR2)
IN_COMPLEX(LIKE_SPR2, hpr2, HPR2)
