// Level 3, by the shape of the parameter list.
#include "api/cblas/entry.h"

#define LIKE_GEMM(p, name, ROUTINE)                                                                \
  FUNCTION(p, name, ROUTINE,                                                                       \
           (CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_TRANSPOSE trans_b, int m, int n,     \
            int k, scalar_##p alpha, const element_##p *a, int lda, const element_##p *b, int ldb, \
            scalar_##p beta, element_##p *c, int ldc),                                             \
           .trans_a = trans, .trans_b = trans_b, .m = m, .n = n, .k = k, .alpha = read_##p(alpha), \
           .a = operand(a, lda), .b = operand(b, ldb), .beta = read_##p(beta),                     \
           .c = operand(c, ldc))
IN_ALL(LIKE_GEMM, gemm, GEMM)

#define LIKE_SYMM(p, name, ROUTINE)                                                                \
  FUNCTION(p, name, ROUTINE,                                                                       \
           (CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, scalar_##p alpha, \
            const element_##p *a, int lda, const element_##p *b, int ldb, scalar_##p beta,         \
            element_##p *c, int ldc),                                                              \
           .side = side, .triangle = uplo, .m = m, .n = n, .alpha = read_##p(alpha),               \
           .a = operand(a, lda), .b = operand(b, ldb), .beta = read_##p(beta),                     \
           .c = operand(c, ldc))
IN_ALL(LIKE_SYMM, symm, SYMM)
IN_COMPLEX(LIKE_SYMM, hemm, HEMM)

#define LIKE_SYRK(p, name, ROUTINE)                                                                \
  FUNCTION(                                                                                        \
      p, name, ROUTINE,                                                                            \
      (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k,                  \
       scalar_##p alpha, const element_##p *a, int lda, scalar_##p beta, element_##p *c, int ldc), \
      .triangle = uplo, .trans_a = trans, .n = n, .k = k, .alpha = read_##p(alpha),                \
      .a = operand(a, lda), .beta = read_##p(beta), .c = operand(c, ldc))
IN_ALL(LIKE_SYRK, syrk, SYRK)

#define LIKE_HERK(p, name, ROUTINE)                                                               \
  FUNCTION(                                                                                       \
      p, name, ROUTINE,                                                                           \
      (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k, real_##p alpha, \
       const element_##p *a, int lda, real_##p beta, element_##p *c, int ldc),                    \
      .triangle = uplo, .trans_a = trans, .n = n, .k = k, .alpha = read_d(alpha),                 \
      .a = operand(a, lda), .beta = read_d(beta), .c = operand(c, ldc))
IN_COMPLEX(LIKE_HERK, herk, HERK)

#define LIKE_SYR2K(p, name, ROUTINE)                                                        \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k,      \
            scalar_##p alpha, const element_##p *a, int lda, const element_##p *b, int ldb, \
            scalar_##p beta, element_##p *c, int ldc),                                      \
           .triangle = uplo, .trans_a = trans, .n = n, .k = k, .alpha = read_##p(alpha),    \
           .a = operand(a, lda), .b = operand(b, ldb), .beta = read_##p(beta),              \
           .c = operand(c, ldc))
IN_ALL(LIKE_SYR2K, syr2k, SYR2K)

#define LIKE_HER2K(p, name, ROUTINE)                                                        \
  FUNCTION(p, name, ROUTINE,                                                                \
           (CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k,      \
            scalar_##p alpha, const element_##p *a, int lda, const element_##p *b, int ldb, \
            real_##p beta, element_##p *c, int ldc),                                        \
           .triangle = uplo, .trans_a = trans, .n = n, .k = k, .alpha = read_##p(alpha),    \
           .a = operand(a, lda), .b = operand(b, ldb), .beta = read_d(beta), .c = operand(c, ldc))
IN_COMPLEX(LIKE_HER2K, her2k, HER2K)

#define LIKE_TRMM(p, name, ROUTINE)                                                            \
  FUNCTION(p, name, ROUTINE,                                                                   \
           (CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,      \
            CBLAS_DIAG diag, int m, int n, scalar_##p alpha, const element_##p *a, int lda,    \
            element_##p *b, int ldb),                                                          \
           .side = side, .triangle = uplo, .trans_a = trans, .diagonal = diag, .m = m, .n = n, \
           .alpha = read_##p(alpha), .a = operand(a, lda), .b = operand(b, ldb))
IN_ALL(LIKE_TRMM, trmm, TRMM)
IN_ALL(LIKE_TRMM, trsm, TRSM)
