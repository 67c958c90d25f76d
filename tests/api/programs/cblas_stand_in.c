// Takes the place of libblas.so.3, so that Netlib's testers find no BLAS but ours. It has only the
// one Fortran routine that a tester calls directly.
#include <clblast_cblas.h>

void cscal_(const int *n, const void *alpha, void *x, const int *incx) {
  cblas_cscal(*n, alpha, x, *incx);
}
