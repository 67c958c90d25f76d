// Macros that define functions of clblast_c.h. Each function only fills in a clb_api_call from its
// arguments, which have the header's names, and passes it on.
#pragma once

#include "api/clblast/call.h"

// In the body, `dtype` is the function's.
#define DEFINE(signature, of, ...) \
  signature {                      \
    const clb_dtype dtype = of;    \
    __VA_ARGS__;                   \
  }

#define SD(signature, name, ...)                                     \
  DEFINE(signature(CLBlastS##name, float), CLB_FLOAT32, __VA_ARGS__) \
  DEFINE(signature(CLBlastD##name, double), CLB_FLOAT64, __VA_ARGS__)
#define CZ(signature, name, ...)                                           \
  DEFINE(signature(CLBlastC##name, cl_float2), CLB_COMPLEX64, __VA_ARGS__) \
  DEFINE(signature(CLBlastZ##name, cl_double2), CLB_COMPLEX128, __VA_ARGS__)
#define H(signature, name, ...) DEFINE(signature(CLBlastH##name, cl_half), CLB_FLOAT16, __VA_ARGS__)
#define SDH(...) SD(__VA_ARGS__) H(__VA_ARGS__)
#define SDCZ(...) SD(__VA_ARGS__) CZ(__VA_ARGS__)
#define SDCZH(...) SDCZ(__VA_ARGS__) H(__VA_ARGS__)

// Bodies. Each calls function(&call) or function(&call, more...), with these fields in call.blas.
#define RUN(function, ...) RUN_CALL(function(&call), __VA_ARGS__)
#define RUN_WITH(function, more, ...) RUN_CALL(function(&call, UNWRAP more), __VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__
#define RUN_CALL(work, ...)                                                              \
  clb_api_call call = {.blas = {.dtype = dtype, .takes_empty_lines = true, __VA_ARGS__}, \
                       .queue = queue,                                                   \
                       .event = event};                                                  \
  return clb_api_end(&call, work)

#define SIZE(name) .name = (int64_t)(name)
#define OPTION(name) .name = (int)(name)
#define TRANS_A .trans_a = (int)a_transpose
#define TRANS_B .trans_b = (int)b_transpose

// clang-format off
#define DTYPE_OF(value) _Generic(value, cl_half: CLB_FLOAT16, float: CLB_FLOAT32, double: CLB_FLOAT64, \
                                 cl_float2: CLB_COMPLEX64, cl_double2: CLB_COMPLEX128)
#define OPERAND(memory, at, by) {.buffer.handle = (memory), .offset = (int64_t)(at), .step = (int64_t)(by)}
// clang-format on
#define SCALAR(value) clb_api_scalar(DTYPE_OF(value), &(value), 0)
#define ALPHA .alpha = SCALAR(alpha)
#define BETA .beta = SCALAR(beta)

#define DENSE(name) OPERAND(name, name##_offset, 1)
#define VECTOR(name) .name = OPERAND(name, name##_offset, name##_inc)
#define MATRIX(name) .name = OPERAND(name, name##_offset, name##_ld)

#define GEMM_SHAPE \
  .routine = CLB_BLAS_GEMM, OPTION(layout), TRANS_A, TRANS_B, SIZE(m), SIZE(n), SIZE(k)
#define GEMM_ARGUMENTS GEMM_SHAPE, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)
