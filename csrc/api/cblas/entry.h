// What the library's functions are made of. Each fills in a clb_classic and passes it on.
#pragma once

#include "api/classic/classic.h"

#pragma GCC visibility push(default)
#include "clblast_cblas.h"
#pragma GCC visibility pop

// Levels 2 and 3. `parameters` is the text of the function's own, which tells a wrong one's place.
void clb_cblas_call(const char *function, const char *parameters, clb_classic *call);
// Hands a failure to cblas_xerbla, since BLAS has no other way to tell of one.
void clb_cblas_report(const char *function, clb_status status);

typedef clb_status (*clb_classic_runner)(clb_call *core, const clb_classic *call);
// Brings a described call's operands to the default device, runs it, and waits for its outputs.
// Each operand's `buffer.host` is the caller's pointer.
clb_status clb_run_on_host_memory(clb_classic *call, clb_classic_runner run);

// By BLAS's letter for a precision: its dtype, and the C types of elements, scalars and reals.
#define DTYPE_s CLB_FLOAT32
#define DTYPE_d CLB_FLOAT64
#define DTYPE_c CLB_COMPLEX64
#define DTYPE_z CLB_COMPLEX128
typedef float element_s, scalar_s, real_s, real_c;
typedef double element_d, scalar_d, real_d, real_z;
typedef void element_c, element_z;
typedef const void *scalar_c, *scalar_z;

#define read_s read_d
static inline clb_scalar read_d(double x) {
  return (clb_scalar){x, 0};
}

static inline clb_scalar read_c(const float *x) {
  return (clb_scalar){x[0], x[1]};
}

static inline clb_scalar read_z(const double *x) {
  return (clb_scalar){x[0], x[1]};
}

static inline clb_operand operand(const void *pointer, int step) {
  return (clb_operand){.buffer.host = (void *)pointer, .step = step};
}

// Initialisers of a call, from the parameters that BLAS has for them.
#define VECTOR(name) .name = operand(name, inc##name)
#define MATRIX(name) .name = operand(name, ld##name)
#define SCALAR(p, name) .name = read_##p(name)
#define SQUARE .triangle = uplo, .n = n
#define TRIANGULAR SQUARE, .trans_a = trans, .diagonal = diag

// Defines cblas_<p><name>, of levels 2 and 3. What follows its parameters initialises the call.
#define FUNCTION(...) EXPANDED_FUNCTION(__VA_ARGS__)  // so that the text has no macros
#define EXPANDED_FUNCTION(p, name, ROUTINE, parameters, ...)                                \
  void cblas_##p##name parameters {                                                         \
    clb_cblas_call(                                                                         \
        __func__, #parameters,                                                              \
        &(clb_classic){CLB_BLAS_##ROUTINE, DTYPE_##p, .layout = (int)layout, __VA_ARGS__}); \
  }

#define IN_REALS(DEFINE, ...) DEFINE(s, __VA_ARGS__) DEFINE(d, __VA_ARGS__)
#define IN_COMPLEX(DEFINE, ...) DEFINE(c, __VA_ARGS__) DEFINE(z, __VA_ARGS__)
#define IN_ALL(...) IN_REALS(__VA_ARGS__) IN_COMPLEX(__VA_ARGS__)
