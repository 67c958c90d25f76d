// Level 3, by the shape of the parameter list.
#include "api/cblas/entry.h"

#define LIKE_GEMM(p, name, ROUTINE)                                                                \
  FUNCTION(p, name, ROUTINE,                                                                       \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_TRANSPOSE trans_b, int m, int n,     \
            int k, scalar_##p alpha, const element_##p *a, int lda, const element_##p *b, int ldb, \
            scalar_##p beta, element_##p *c, int ldc),                                             \
           .trans_a = trans, .trans_b = trans_b, .m = m, .n = n, .k = k, SCALAR(p, alpha),         \
           MATRIX(a), MATRIX(b), SCALAR(p, beta), MATRIX(c))
IN_ALL(LIKE_GEMM, gemm, GEMM)

#define LIKE_SYMM(p, name, ROUTINE)                                                                \
  FUNCTION(p, name, ROUTINE,                                                                       \
           (CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, scalar_##p alpha, \
            const element_##p *a, int lda, const element_##p *b, int ldb, scalar_##p beta,         \
            element_##p *c, int ldc),                                                              \
           .side = side, SQUARE, .m = m, SCALAR(p, alpha), MATRIX(a), MATRIX(b), SCALAR(p, beta),  \
           MATRIX(c))
IN_ALL(LIKE_SYMM, symm, SYMM)
IN_COMPLEX(LIKE_SYMM, hemm, HEMM)

// The second letter is the precision of the scalars that a Hermitian update needs real.
#define SYMMETRIC(p, DEFINE, ...) DEFINE(p, p, __VA_ARGS__)
#define HERMITIAN(DEFINE, ...) DEFINE(c, s, __VA_ARGS__) DEFINE(z, d, __VA_ARGS__)

#define LIKE_SYRK(p, q, name, ROUTINE)                                                             \
  FUNCTION(                                                                                        \
      p, name, ROUTINE,                                                                            \
      (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k,                  \
       scalar_##q alpha, const element_##p *a, int lda, scalar_##q beta, element_##p *c, int ldc), \
      SQUARE, .trans_a = trans, .k = k, SCALAR(q, alpha), MATRIX(a), SCALAR(q, beta), MATRIX(c))
IN_ALL(SYMMETRIC, LIKE_SYRK, syrk, SYRK)
HERMITIAN(LIKE_SYRK, herk, HERK)

#define LIKE_SYR2K(p, q, name, ROUTINE)                                                     \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k,      \
            scalar_##p alpha, const element_##p *a, int lda, const element_##p *b, int ldb, \
            scalar_##q beta, element_##p *c, int ldc),                                      \
           SQUARE, .trans_a = trans, .k = k, SCALAR(p, alpha), MATRIX(a), MATRIX(b),        \
           SCALAR(q, beta), MATRIX(c))
IN_ALL(SYMMETRIC, LIKE_SYR2K, syr2k, SYR2K)
HERMITIAN(LIKE_SYR2K, her2k, HER2K)

#define LIKE_TRMM(p, name, ROUTINE)                                                         \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,   \
            CBLAS_DIAG diag, int m, int n, scalar_##p alpha, const element_##p *a, int lda, \
            element_##p *b, int ldb),                                                       \
           .side = side, TRIANGULAR, .m = m, SCALAR(p, alpha), MATRIX(a), MATRIX(b))
IN_ALL(LIKE_TRMM, trmm, TRMM)
IN_ALL(LIKE_TRMM, trsm, TRSM)
