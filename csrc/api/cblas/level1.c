// Level 1 reports no wrong arguments: as in reference BLAS, they leave it nothing to do.
#include <math.h>
#include <string.h>

#include "api/cblas/entry.h"

static bool is_written_twice(const clb_operand *vector) {
  return (vector->access & CLB_WRITES) && vector->view.row_stride == 0;
}

// With an increment of zero, each step may depend on the one before.
static clb_status run_in_order(clb_call *core, const clb_classic *call) {
  if (!is_written_twice(&call->x) && !is_written_twice(&call->y)) {
    return clb_classic_run(core, call);
  }
  clb_classic step = *call;
  for (int64_t i = 0; i < call->n; i++) {
    step.x.view = clb_view_rows(call->x.view, i, 1);
    step.y.view = clb_view_rows(call->y.view, i, 1);
    CLB_TRY(clb_classic_run(core, &step));
  }
  return CLB_OK;
}

static void carry_out(const char *function, clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const bool goes_forwards_only =
      routine == CLB_BLAS_SCAL || routine == CLB_BLAS_ASUM || routine == CLB_BLAS_AMAX;
  if (call->n <= 0 || (goes_forwards_only && call->x.step <= 0)) return;
  clb_classic_describe(call);
  clb_cblas_report(function, clb_run_on_host_memory(call, run_in_order));
}

#define CALL(p, ROUTINE, ...) \
  carry_out(__func__, &(clb_classic){CLB_BLAS_##ROUTINE, DTYPE_##p, __VA_ARGS__})
#define ONE_VECTOR .n = n, VECTOR(x)
#define TWO_VECTORS ONE_VECTOR, VECTOR(y)

#define MAPS(p, unused)                                                                         \
  void cblas_##p##swap(int n, element_##p *x, int incx, element_##p *y, int incy) {             \
    CALL(p, SWAP, TWO_VECTORS);                                                                 \
  }                                                                                             \
  void cblas_##p##copy(int n, const element_##p *x, int incx, element_##p *y, int incy) {       \
    CALL(p, COPY, TWO_VECTORS);                                                                 \
  }                                                                                             \
  void cblas_##p##axpy(int n, scalar_##p alpha, const element_##p *x, int incx, element_##p *y, \
                       int incy) {                                                              \
    CALL(p, AXPY, TWO_VECTORS, SCALAR(p, alpha));                                               \
  }
IN_ALL(MAPS, )

// `q` is the precision of alpha.
#define SCAL(name, p, q)                                                 \
  void cblas_##name(int n, scalar_##q alpha, element_##p *x, int incx) { \
    CALL(p, SCAL, ONE_VECTOR, SCALAR(q, alpha));                         \
  }
SCAL(sscal, s, s)
SCAL(dscal, d, d)
SCAL(cscal, c, c)
SCAL(zscal, z, z)
SCAL(csscal, c, s)
SCAL(zdscal, z, d)

// `r` is the letter or two that a routine with a real result or real factors has.
#define WITH_REALS(p, r, rot)                                                             \
  real_##p cblas_##r##nrm2(int n, const element_##p *x, int incx) {                       \
    real_##p norm = 0;                                                                    \
    CALL(p, NRM2, ONE_VECTOR, .result = operand(&norm, 1));                               \
    return norm;                                                                          \
  }                                                                                       \
  real_##p cblas_##r##asum(int n, const element_##p *x, int incx) {                       \
    real_##p sum = 0;                                                                     \
    CALL(p, ASUM, ONE_VECTOR, .result = operand(&sum, 1));                                \
    return sum;                                                                           \
  }                                                                                       \
  size_t cblas_i##p##amax(int n, const element_##p *x, int incx) {                        \
    int64_t index = 0;                                                                    \
    CALL(p, AMAX, ONE_VECTOR, .result = operand(&index, 1));                              \
    return (size_t)index;                                                                 \
  }                                                                                       \
  void cblas_##rot(int n, element_##p *x, int incx, element_##p *y, int incy, real_##p c, \
                   real_##p s) {                                                          \
    CALL(p, ROT, TWO_VECTORS, .alpha = read_d(c), .beta = read_d(s));                     \
  }                                                                                       \
  void cblas_##p##rotg(element_##p *a, element_##p *b, real_##p *c, element_##p *s) {     \
    CALL(p, ROTG, .n = 1, .a = operand(a, 1), .b = operand(b, 1), .c = operand(c, 1),     \
         .x = operand(s, 1));                                                             \
  }
WITH_REALS(s, s, srot)
WITH_REALS(d, d, drot)
WITH_REALS(c, sc, csrot)
WITH_REALS(z, dz, zdrot)

#define REAL_ONLY(p, unused)                                                                      \
  real_##p cblas_##p##dot(int n, const real_##p *x, int incx, const real_##p *y, int incy) {      \
    real_##p dot = 0;                                                                             \
    CALL(p, DOT, TWO_VECTORS, .result = operand(&dot, 1));                                        \
    return dot;                                                                                   \
  }                                                                                               \
  void cblas_##p##rotm(int n, real_##p *x, int incx, real_##p *y, int incy,                       \
                       const real_##p *param) {                                                   \
    CALL(p, ROTM, TWO_VECTORS, .a = operand(param, 1));                                           \
  }                                                                                               \
  void cblas_##p##rotmg(real_##p *d1, real_##p *d2, real_##p *x1, real_##p y1, real_##p *param) { \
    CALL(p, ROTMG, .n = 1, .a = operand(d1, 1), .b = operand(d2, 1), .x = operand(x1, 1),         \
         .y = operand(&y1, 1), .c = operand(param, 1));                                           \
  }
IN_REALS(REAL_ONLY, )

#define COMPLEX_DOT(p, name, ROUTINE)                                                        \
  void cblas_##p##name(int n, const void *x, int incx, const void *y, int incy, void *dot) { \
    if (n <= 0) memset(dot, 0, clb_dtype_size(DTYPE_##p));                                   \
    CALL(p, ROUTINE, TWO_VECTORS, .result = operand(dot, 1));                                \
  }
IN_COMPLEX(COMPLEX_DOT, dotu_sub, DOT)
IN_COMPLEX(COMPLEX_DOT, dotc_sub, DOTC)

static clb_status widen(clb_call *core, clb_view *vector) {
  const clb_view narrow = *vector;
  *vector = clb_view_dense(CLB_FLOAT64, 1, narrow.rows, 1);
  CLB_TRY(clb_take_temporary_view(core, vector));
  return clb_copy(core, narrow, *vector);
}

static clb_status run_widened(clb_call *core, const clb_classic *call) {
  clb_classic wide = *call;
  clb_status status = widen(core, &wide.x.view);
  if (status == CLB_OK) status = widen(core, &wide.y.view);
  if (status == CLB_OK) status = clb_classic_run(core, &wide);
  clb_release_temporaries(core, 0);
  return status;
}

static double dot_in_double(const char *function, int n, const float *x, int incx, const float *y,
                            int incy) {
  if (n <= 0) return 0;
  double dot = 0;
  clb_classic call = {CLB_BLAS_DOT, CLB_FLOAT32, TWO_VECTORS, .result = operand(&dot, 1)};
  clb_classic_describe(&call);
  call.result.view.dtype = CLB_FLOAT64;
  clb_cblas_report(function, clb_run_on_host_memory(&call, run_widened));
  return dot;
}

double cblas_dsdot(int n, const float *x, int incx, const float *y, int incy) {
  return dot_in_double(__func__, n, x, incx, y, incy);
}

float cblas_sdsdot(int n, float alpha, const float *x, int incx, const float *y, int incy) {
  return (float)(alpha + dot_in_double(__func__, n, x, incx, y, incy));
}

float cblas_scabs1(const void *z) {
  return fabsf(((const float *)z)[0]) + fabsf(((const float *)z)[1]);
}

double cblas_dcabs1(const void *z) {
  return fabs(((const double *)z)[0]) + fabs(((const double *)z)[1]);
}
