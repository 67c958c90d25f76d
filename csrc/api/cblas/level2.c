// Level 2, by the shape of the parameter list.
#include "api/cblas/entry.h"

// By a square matrix's storage: its size's parameters, its own, and the initialisers from both.
#define FULL_SIZE int n
#define FULL_ARRAY(type) type *a, int lda  // NOLINT(bugprone-macro-parentheses)
#define FULL_FIELDS MATRIX(a)
#define BAND_SIZE int n, int k
#define BAND_ARRAY FULL_ARRAY
#define BAND_FIELDS .k = k, MATRIX(a)
#define PACKED_SIZE int n
#define PACKED_ARRAY(type) type *ap  // NOLINT(bugprone-macro-parentheses)
#define PACKED_FIELDS .a = operand(ap, 1)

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

#define LIKE_SYMV(p, name, ROUTINE, STORAGE)                                                     \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, STORAGE##_SIZE, scalar_##p alpha,              \
            STORAGE##_ARRAY(const element_##p), const element_##p *x, int incx, scalar_##p beta, \
            element_##p *y, int incy),                                                           \
           SQUARE, SCALAR(p, alpha), STORAGE##_FIELDS, VECTOR(x), SCALAR(p, beta), VECTOR(y))
IN_REALS(LIKE_SYMV, symv, SYMV, FULL)
IN_REALS(LIKE_SYMV, sbmv, SBMV, BAND)
IN_REALS(LIKE_SYMV, spmv, SPMV, PACKED)
IN_COMPLEX(LIKE_SYMV, hemv, HEMV, FULL)
IN_COMPLEX(LIKE_SYMV, hbmv, HBMV, BAND)
IN_COMPLEX(LIKE_SYMV, hpmv, HPMV, PACKED)

#define LIKE_TRMV(p, name, ROUTINE, STORAGE)                                                \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,   \
            STORAGE##_SIZE, STORAGE##_ARRAY(const element_##p), element_##p * x, int incx), \
           TRIANGULAR, STORAGE##_FIELDS, VECTOR(x))
IN_ALL(LIKE_TRMV, trmv, TRMV, FULL)
IN_ALL(LIKE_TRMV, tbmv, TBMV, BAND)
IN_ALL(LIKE_TRMV, tpmv, TPMV, PACKED)
IN_ALL(LIKE_TRMV, trsv, TRSV, FULL)
IN_ALL(LIKE_TRMV, tbsv, TBSV, BAND)
IN_ALL(LIKE_TRMV, tpsv, TPSV, PACKED)

#define LIKE_GER(p, name, ROUTINE)                                                               \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, int m, int n, scalar_##p alpha, const element_##p *x, int incx, \
            const element_##p *y, int incy, element_##p *a, int lda),                            \
           .m = m, .n = n, SCALAR(p, alpha), VECTOR(x), VECTOR(y), MATRIX(a))
IN_REALS(LIKE_GER, ger, GER)
IN_COMPLEX(LIKE_GER, geru, GER)
IN_COMPLEX(LIKE_GER, gerc, GERC)

#define LIKE_SYR(p, name, ROUTINE, STORAGE)                                                    \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, real_##p alpha, const element_##p *x, \
            int incx, STORAGE##_ARRAY(element_##p)),                                           \
           SQUARE, SCALAR(d, alpha), VECTOR(x), STORAGE##_FIELDS)
IN_REALS(LIKE_SYR, syr, SYR, FULL)
IN_REALS(LIKE_SYR, spr, SPR, PACKED)
IN_COMPLEX(LIKE_SYR, her, HER, FULL)
IN_COMPLEX(LIKE_SYR, hpr, HPR, PACKED)

#define LIKE_SYR2(p, name, ROUTINE, STORAGE)                                                     \
  FUNCTION(p, name, ROUTINE,                                                                     \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, scalar_##p alpha, const element_##p *x, \
            int incx, const element_##p *y, int incy, STORAGE##_ARRAY(element_##p)),             \
           SQUARE, SCALAR(p, alpha), VECTOR(x), VECTOR(y), STORAGE##_FIELDS)
IN_REALS(LIKE_SYR2, syr2, SYR2, FULL)
IN_REALS(LIKE_SYR2, spr2, SPR2, PACKED)
IN_COMPLEX(LIKE_SYR2, her2, HER2, FULL)
IN_COMPLEX(LIKE_SYR2, hpr2, HPR2, PACKED)
