// CLBlast's C interface. Link with -lclblast -lOpenCL.
//
// A routine checks its arguments, enqueues its work on *queue, and returns without waiting. If it
// refuses the arguments, it enqueues nothing. Unless `event` is NULL, a call that succeeds stores
// an event there, which completes when the whole routine has, and which the caller releases.
//
// Offsets, increments and leading dimensions count elements. An increment may be a negative number
// cast to size_t, as in BLAS: the vector then runs backwards, and ends at its offset.
//
// S, D, C, Z and H stand for float, double, their complex forms, and half. Each CLBLAST_ macro
// below is one list of arguments, which the functions after it share. T is the type of their
// scalars, or if they have none of their elements. All may be called from any thread.
#ifndef CLBLAST_CLBLAST_C_H_
#define CLBLAST_CLBLAST_C_H_

// CLBlast's default. For a later OpenCL, define the version before any of these headers.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

// The release of CLBlast whose interface this is.
#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0
// Defined here and not by CLBlast: this header has the functions of its last section.
#define CLBLAST_HAS_EXTENSIONS 1

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum CLBlastStatusCode_ {
  // OpenCL's own codes. Any other of them may also be passed on.
  CLBlastSuccess = 0,
  CLBlastOpenCLCompilerNotAvailable = -3,
  CLBlastTempBufferAllocFailure = -4,  // there is no memory for the workspace
  CLBlastOpenCLOutOfResources = -5,
  CLBlastOpenCLOutOfHostMemory = -6,
  CLBlastOpenCLBuildProgramFailure = -11,
  CLBlastInvalidValue = -30,  // an option, a parameter's value, or outputs that overlap
  CLBlastInvalidCommandQueue = -36,
  CLBlastInvalidMemObject = -38,
  CLBlastInvalidBinary = -42,
  CLBlastInvalidBuildOptions = -43,
  CLBlastInvalidProgram = -44,
  CLBlastInvalidProgramExecutable = -45,
  CLBlastInvalidKernelName = -46,
  CLBlastInvalidKernelDefinition = -47,
  CLBlastInvalidKernel = -48,
  CLBlastInvalidArgIndex = -49,
  CLBlastInvalidArgValue = -50,
  CLBlastInvalidArgSize = -51,
  CLBlastInvalidKernelArgs = -52,
  CLBlastInvalidLocalNumDimensions = -53,
  CLBlastInvalidLocalThreadsTotal = -54,
  CLBlastInvalidLocalThreadsDim = -55,
  CLBlastInvalidGlobalOffset = -56,
  CLBlastInvalidEventWaitList = -57,
  CLBlastInvalidEvent = -58,
  CLBlastInvalidOperation = -59,
  CLBlastInvalidBufferSize = -61,
  CLBlastInvalidGlobalWorkSize = -63,

  // A buffer is NULL, or of another context than the queue.
  CLBlastInvalidMatrixA = -1022,
  CLBlastInvalidMatrixB = -1021,
  CLBlastInvalidMatrixC = -1020,
  CLBlastInvalidVectorX = -1019,
  CLBlastInvalidVectorY = -1018,
  CLBlastInvalidVectorZ = -2038,
  CLBlastInvalidVectorScalar = -2043,

  // A size is out of range, a leading dimension too short, or an increment or a count zero.
  CLBlastInvalidDimension = -1017,
  CLBlastInvalidLeadDimA = -1016,
  CLBlastInvalidLeadDimB = -1015,
  CLBlastInvalidLeadDimC = -1014,
  CLBlastInvalidIncrementX = -1013,
  CLBlastInvalidIncrementY = -1012,
  CLBlastInvalidIncrementZ = -2037,
  CLBlastInvalidBatchCount = -2049,

  // An operand reaches beyond the end of its buffer.
  CLBlastInsufficientMemoryA = -1011,
  CLBlastInsufficientMemoryB = -1010,
  CLBlastInsufficientMemoryC = -1009,
  CLBlastInsufficientMemoryX = -1008,
  CLBlastInsufficientMemoryY = -1007,
  CLBlastInsufficientMemoryZ = -2036,
  CLBlastInsufficientMemoryScalar = -2042,
  CLBlastInsufficientMemoryTemp = -2050,

  CLBlastInvalidOverrideKernel = -2048,  // no kernel has that name
  CLBlastMissingOverrideParameter = -2047,
  CLBlastNoDoublePrecision = -2044,
  CLBlastUnknownError = -2040,

  // Never returned. They are here for programs that name them.
  CLBlastNotImplemented = -1024,
  CLBlastInvalidLocalMemUsage = -2046,
  CLBlastNoHalfPrecision = -2045,
  CLBlastDatabaseError = -2041,
  CLBlastUnexpectedError = -2039,
} CLBlastStatusCode;

typedef enum CLBlastLayout_ {
  CLBlastLayoutRowMajor = 101,
  CLBlastLayoutColMajor = 102
} CLBlastLayout;
typedef enum CLBlastTranspose_ {
  CLBlastTransposeNo = 111,
  CLBlastTransposeYes = 112,
  CLBlastTransposeConjugate = 113
} CLBlastTranspose;
typedef enum CLBlastTriangle_ {
  CLBlastTriangleUpper = 121,
  CLBlastTriangleLower = 122
} CLBlastTriangle;
typedef enum CLBlastDiagonal_ {
  CLBlastDiagonalNonUnit = 131,
  CLBlastDiagonalUnit = 132
} CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight = 142 } CLBlastSide;
typedef enum CLBlastKernelMode_ {
  CLBlastKernelModeCrossCorrelation = 151,
  CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;
typedef enum CLBlastPrecision_ {
  CLBlastPrecisionHalf = 16,
  CLBlastPrecisionSingle = 32,
  CLBlastPrecisionDouble = 64,
  CLBlastPrecisionComplexSingle = 3232,
  CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;

// ---- Level 1

#define CLBLAST_ROTG(name, T)                                                                 \
  CLBlastStatusCode name(cl_mem a, size_t a_offset, cl_mem b, size_t b_offset, cl_mem c,      \
                         size_t c_offset, cl_mem s, size_t s_offset, cl_command_queue *queue, \
                         cl_event *event)
// The rotation (c, s) that takes (a, b) to (r, 0). a becomes r, and b encodes the rotation.
CLBLAST_ROTG(CLBlastSrotg, float);
CLBLAST_ROTG(CLBlastDrotg, double);

#define CLBLAST_ROTMG(name, T)                                                                \
  CLBlastStatusCode name(cl_mem d1, size_t d1_offset, cl_mem d2, size_t d2_offset, cl_mem x1, \
                         size_t x1_offset, cl_mem y1, size_t y1_offset, cl_mem param,         \
                         size_t param_offset, cl_command_queue *queue, cl_event *event)
// The modified rotation that zeroes y1, as the five elements that rotm takes.
CLBLAST_ROTMG(CLBlastSrotmg, float);
CLBLAST_ROTMG(CLBlastDrotmg, double);

#define CLBLAST_ROT(name, T)                                                                   \
  CLBlastStatusCode name(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,          \
                         size_t y_offset, size_t y_inc, T cos, T sin, cl_command_queue *queue, \
                         cl_event *event)
// (x, y) = (cos x + sin y, cos y - sin x).
CLBLAST_ROT(CLBlastSrot, float);
CLBLAST_ROT(CLBlastDrot, double);

#define CLBLAST_ROTM(name, T)                                                              \
  CLBlastStatusCode name(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,      \
                         size_t y_offset, size_t y_inc, cl_mem param, size_t param_offset, \
                         cl_command_queue *queue, cl_event *event)
// (x, y) = H (x, y), with param = (flag, h11, h21, h12, h22).
CLBLAST_ROTM(CLBlastSrotm, float);
CLBLAST_ROTM(CLBlastDrotm, double);

#define CLBLAST_COPY(name, T)                                                         \
  CLBlastStatusCode name(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, \
                         size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event)
// Exchanges x and y.
CLBLAST_COPY(CLBlastSswap, float);
CLBLAST_COPY(CLBlastDswap, double);
CLBLAST_COPY(CLBlastCswap, cl_float2);
CLBLAST_COPY(CLBlastZswap, cl_double2);
CLBLAST_COPY(CLBlastHswap, cl_half);
// y = x.
CLBLAST_COPY(CLBlastScopy, float);
CLBLAST_COPY(CLBlastDcopy, double);
CLBLAST_COPY(CLBlastCcopy, cl_float2);
CLBLAST_COPY(CLBlastZcopy, cl_double2);
CLBLAST_COPY(CLBlastHcopy, cl_half);

#define CLBLAST_SCAL(name, T)                                                        \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, \
                         cl_command_queue *queue, cl_event *event)
// x = alpha x.
CLBLAST_SCAL(CLBlastSscal, float);
CLBLAST_SCAL(CLBlastDscal, double);
CLBLAST_SCAL(CLBlastCscal, cl_float2);
CLBLAST_SCAL(CLBlastZscal, cl_double2);
CLBLAST_SCAL(CLBlastHscal, cl_half);

#define CLBLAST_AXPY(name, T)                                                                  \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, \
                         size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event)
// y += alpha x.
CLBLAST_AXPY(CLBlastSaxpy, float);
CLBLAST_AXPY(CLBlastDaxpy, double);
CLBLAST_AXPY(CLBlastCaxpy, cl_float2);
CLBLAST_AXPY(CLBlastZaxpy, cl_double2);
CLBLAST_AXPY(CLBlastHaxpy, cl_half);

#define CLBLAST_DOT(name, T)                                                                       \
  CLBlastStatusCode name(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset, \
                         size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc,                    \
                         cl_command_queue *queue, cl_event *event)
// x^T y.
CLBLAST_DOT(CLBlastSdot, float);
CLBLAST_DOT(CLBlastDdot, double);
CLBLAST_DOT(CLBlastHdot, cl_half);
CLBLAST_DOT(CLBlastCdotu, cl_float2);
CLBLAST_DOT(CLBlastZdotu, cl_double2);
// x^H y.
CLBLAST_DOT(CLBlastCdotc, cl_float2);
CLBLAST_DOT(CLBlastZdotc, cl_double2);

#define CLBLAST_REDUCE(name, T)                                                                    \
  CLBlastStatusCode name(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset, \
                         size_t x_inc, cl_command_queue *queue, cl_event *event)
// The Euclidean norm. Of a complex x, it goes to the real part of a complex element.
CLBLAST_REDUCE(CLBlastSnrm2, float);
CLBLAST_REDUCE(CLBlastDnrm2, double);
CLBLAST_REDUCE(CLBlastScnrm2, cl_float2);
CLBLAST_REDUCE(CLBlastDznrm2, cl_double2);
CLBLAST_REDUCE(CLBlastHnrm2, cl_half);
// The sum of |re| + |im|, stored as the norm is.
CLBLAST_REDUCE(CLBlastSasum, float);
CLBLAST_REDUCE(CLBlastDasum, double);
CLBLAST_REDUCE(CLBlastScasum, cl_float2);
CLBLAST_REDUCE(CLBlastDzasum, cl_double2);
CLBLAST_REDUCE(CLBlastHasum, cl_half);
// The sum of the elements.
CLBLAST_REDUCE(CLBlastSsum, float);
CLBLAST_REDUCE(CLBlastDsum, double);
CLBLAST_REDUCE(CLBlastScsum, cl_float2);
CLBLAST_REDUCE(CLBlastDzsum, cl_double2);
CLBLAST_REDUCE(CLBlastHsum, cl_half);
// The index of the first greatest or least |re| + |im|, as a cl_uint that counts from 0.
CLBLAST_REDUCE(CLBlastiSamax, float);
CLBLAST_REDUCE(CLBlastiDamax, double);
CLBLAST_REDUCE(CLBlastiCamax, cl_float2);
CLBLAST_REDUCE(CLBlastiZamax, cl_double2);
CLBLAST_REDUCE(CLBlastiHamax, cl_half);
CLBLAST_REDUCE(CLBlastiSamin, float);
CLBLAST_REDUCE(CLBlastiDamin, double);
CLBLAST_REDUCE(CLBlastiCamin, cl_float2);
CLBLAST_REDUCE(CLBlastiZamin, cl_double2);
CLBLAST_REDUCE(CLBlastiHamin, cl_half);
// The same for the greatest or least real part.
CLBLAST_REDUCE(CLBlastiSmax, float);
CLBLAST_REDUCE(CLBlastiDmax, double);
CLBLAST_REDUCE(CLBlastiCmax, cl_float2);
CLBLAST_REDUCE(CLBlastiZmax, cl_double2);
CLBLAST_REDUCE(CLBlastiHmax, cl_half);
CLBLAST_REDUCE(CLBlastiSmin, float);
CLBLAST_REDUCE(CLBlastiDmin, double);
CLBLAST_REDUCE(CLBlastiCmin, cl_float2);
CLBLAST_REDUCE(CLBlastiZmin, cl_double2);
CLBLAST_REDUCE(CLBlastiHmin, cl_half);

// ---- Level 2

#define CLBLAST_GEMV(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
                         T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,              \
                         size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,       \
                         size_t y_inc, cl_command_queue *queue, cl_event *event)
// y = alpha op(A) x + beta y, with A m x n.
CLBLAST_GEMV(CLBlastSgemv, float);
CLBLAST_GEMV(CLBlastDgemv, double);
CLBLAST_GEMV(CLBlastCgemv, cl_float2);
CLBLAST_GEMV(CLBlastZgemv, cl_double2);
CLBLAST_GEMV(CLBlastHgemv, cl_half);

#define CLBLAST_GBMV(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
                         size_t kl, size_t ku, T alpha, cl_mem a, size_t a_offset, size_t a_ld,  \
                         cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y,              \
                         size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event)
// The same with a band of kl diagonals below the main one and ku above.
CLBLAST_GBMV(CLBlastSgbmv, float);
CLBLAST_GBMV(CLBlastDgbmv, double);
CLBLAST_GBMV(CLBlastCgbmv, cl_float2);
CLBLAST_GBMV(CLBlastZgbmv, cl_double2);
CLBLAST_GBMV(CLBlastHgbmv, cl_half);

#define CLBLAST_SYMV(name, T)                                                               \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha, \
                         cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, \
                         size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,     \
                         cl_command_queue *queue, cl_event *event)
// y = alpha A x + beta y, with A symmetric or Hermitian.
CLBLAST_SYMV(CLBlastSsymv, float);
CLBLAST_SYMV(CLBlastDsymv, double);
CLBLAST_SYMV(CLBlastHsymv, cl_half);
CLBLAST_SYMV(CLBlastChemv, cl_float2);
CLBLAST_SYMV(CLBlastZhemv, cl_double2);

#define CLBLAST_SBMV(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, \
                         T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,          \
                         size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,   \
                         size_t y_inc, cl_command_queue *queue, cl_event *event)
// The same with a band of k diagonals on each side.
CLBLAST_SBMV(CLBlastSsbmv, float);
CLBLAST_SBMV(CLBlastDsbmv, double);
CLBLAST_SBMV(CLBlastHsbmv, cl_half);
CLBLAST_SBMV(CLBlastChbmv, cl_float2);
CLBLAST_SBMV(CLBlastZhbmv, cl_double2);

#define CLBLAST_SPMV(name, T)                                                                      \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,        \
                         cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc,     \
                         T beta, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue, \
                         cl_event *event)
// The same with a packed triangle.
CLBLAST_SPMV(CLBlastSspmv, float);
CLBLAST_SPMV(CLBlastDspmv, double);
CLBLAST_SPMV(CLBlastHspmv, cl_half);
CLBLAST_SPMV(CLBlastChpmv, cl_float2);
CLBLAST_SPMV(CLBlastZhpmv, cl_double2);

#define CLBLAST_TRMV(name, T)                                                               \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                    \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n,  \
                         cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, \
                         size_t x_inc, cl_command_queue *queue, cl_event *event)
// x = op(A) x, or the inverse of op(A) times x, with A triangular.
CLBLAST_TRMV(CLBlastStrmv, float);
CLBLAST_TRMV(CLBlastDtrmv, double);
CLBLAST_TRMV(CLBlastCtrmv, cl_float2);
CLBLAST_TRMV(CLBlastZtrmv, cl_double2);
CLBLAST_TRMV(CLBlastHtrmv, cl_half);
CLBLAST_TRMV(CLBlastStrsv, float);
CLBLAST_TRMV(CLBlastDtrsv, double);
CLBLAST_TRMV(CLBlastCtrsv, cl_float2);
CLBLAST_TRMV(CLBlastZtrsv, cl_double2);

#define CLBLAST_TBMV(name, T)                                                              \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                   \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, \
                         size_t k, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,       \
                         size_t x_offset, size_t x_inc, cl_command_queue *queue, cl_event *event)
// The same with a band of k diagonals beside the main one.
CLBLAST_TBMV(CLBlastStbmv, float);
CLBLAST_TBMV(CLBlastDtbmv, double);
CLBLAST_TBMV(CLBlastCtbmv, cl_float2);
CLBLAST_TBMV(CLBlastZtbmv, cl_double2);
CLBLAST_TBMV(CLBlastHtbmv, cl_half);
CLBLAST_TBMV(CLBlastStbsv, float);
CLBLAST_TBMV(CLBlastDtbsv, double);
CLBLAST_TBMV(CLBlastCtbsv, cl_float2);
CLBLAST_TBMV(CLBlastZtbsv, cl_double2);

#define CLBLAST_TPMV(name, T)                                                                  \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                       \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n,     \
                         cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc, \
                         cl_command_queue *queue, cl_event *event)
// The same with a packed triangle.
CLBLAST_TPMV(CLBlastStpmv, float);
CLBLAST_TPMV(CLBlastDtpmv, double);
CLBLAST_TPMV(CLBlastCtpmv, cl_float2);
CLBLAST_TPMV(CLBlastZtpmv, cl_double2);
CLBLAST_TPMV(CLBlastHtpmv, cl_half);
CLBLAST_TPMV(CLBlastStpsv, float);
CLBLAST_TPMV(CLBlastDtpsv, double);
CLBLAST_TPMV(CLBlastCtpsv, cl_float2);
CLBLAST_TPMV(CLBlastZtpsv, cl_double2);

#define CLBLAST_GER(name, T)                                                                     \
  CLBlastStatusCode name(CLBlastLayout layout, size_t m, size_t n, T alpha, cl_mem x,            \
                         size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, \
                         cl_mem a, size_t a_offset, size_t a_ld, cl_command_queue *queue,        \
                         cl_event *event)
// A += alpha x y^T.
CLBLAST_GER(CLBlastSger, float);
CLBLAST_GER(CLBlastDger, double);
CLBLAST_GER(CLBlastHger, cl_half);
CLBLAST_GER(CLBlastCgeru, cl_float2);
CLBLAST_GER(CLBlastZgeru, cl_double2);
// A += alpha x y^H.
CLBLAST_GER(CLBlastCgerc, cl_float2);
CLBLAST_GER(CLBlastZgerc, cl_double2);

#define CLBLAST_SYR(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,  \
                         cl_mem x, size_t x_offset, size_t x_inc, cl_mem a, size_t a_offset, \
                         size_t a_ld, cl_command_queue *queue, cl_event *event)
// A += alpha x x^H, in one triangle, with alpha real.
CLBLAST_SYR(CLBlastSsyr, float);
CLBLAST_SYR(CLBlastDsyr, double);
CLBLAST_SYR(CLBlastHsyr, cl_half);
CLBLAST_SYR(CLBlastCher, float);
CLBLAST_SYR(CLBlastZher, double);

#define CLBLAST_SPR(name, T)                                                                   \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,    \
                         cl_mem x, size_t x_offset, size_t x_inc, cl_mem ap, size_t ap_offset, \
                         cl_command_queue *queue, cl_event *event)
// The same with a packed triangle.
CLBLAST_SPR(CLBlastSspr, float);
CLBLAST_SPR(CLBlastDspr, double);
CLBLAST_SPR(CLBlastHspr, cl_half);
CLBLAST_SPR(CLBlastChpr, float);
CLBLAST_SPR(CLBlastZhpr, double);

#define CLBLAST_SYR2(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,  \
                         cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, \
                         size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,               \
                         cl_command_queue *queue, cl_event *event)
// A += alpha x y^H + conj(alpha) y x^H, in one triangle.
CLBLAST_SYR2(CLBlastSsyr2, float);
CLBLAST_SYR2(CLBlastDsyr2, double);
CLBLAST_SYR2(CLBlastHsyr2, cl_half);
CLBLAST_SYR2(CLBlastCher2, cl_float2);
CLBLAST_SYR2(CLBlastZher2, cl_double2);

#define CLBLAST_SPR2(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,  \
                         cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, \
                         size_t y_inc, cl_mem ap, size_t ap_offset, cl_command_queue *queue, \
                         cl_event *event)
// The same with a packed triangle.
CLBLAST_SPR2(CLBlastSspr2, float);
CLBLAST_SPR2(CLBlastDspr2, double);
CLBLAST_SPR2(CLBlastHspr2, cl_half);
CLBLAST_SPR2(CLBlastChpr2, cl_float2);
CLBLAST_SPR2(CLBlastZhpr2, cl_double2);

// ---- Level 3

#define CLBLAST_GEMM(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                  \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, T alpha, \
                         cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,   \
                         size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,         \
                         cl_command_queue *queue, cl_event *event)
// C = alpha op(A) op(B) + beta C, with op(A) m x k and op(B) k x n.
CLBLAST_GEMM(CLBlastSgemm, float);
CLBLAST_GEMM(CLBlastDgemm, double);
CLBLAST_GEMM(CLBlastCgemm, cl_float2);
CLBLAST_GEMM(CLBlastZgemm, cl_double2);
CLBLAST_GEMM(CLBlastHgemm, cl_half);

#define CLBLAST_SYMM(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,    \
                         size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t a_ld, \
                         cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c,            \
                         size_t c_offset, size_t c_ld, cl_command_queue *queue, cl_event *event)
// C = alpha A B + beta C, or with B A on the right side. A is symmetric or Hermitian.
CLBLAST_SYMM(CLBlastSsymm, float);
CLBLAST_SYMM(CLBlastDsymm, double);
CLBLAST_SYMM(CLBlastCsymm, cl_float2);
CLBLAST_SYMM(CLBlastZsymm, cl_double2);
CLBLAST_SYMM(CLBlastHsymm, cl_half);
CLBLAST_SYMM(CLBlastChemm, cl_float2);
CLBLAST_SYMM(CLBlastZhemm, cl_double2);

#define CLBLAST_SYRK(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                      \
                         CLBlastTranspose a_transpose, size_t n, size_t k, T alpha, cl_mem a, \
                         size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset,     \
                         size_t c_ld, cl_command_queue *queue, cl_event *event)
// C = alpha op(A) op(A)^T + beta C, in one triangle, with op(A) n x k.
CLBLAST_SYRK(CLBlastSsyrk, float);
CLBLAST_SYRK(CLBlastDsyrk, double);
CLBLAST_SYRK(CLBlastCsyrk, cl_float2);
CLBLAST_SYRK(CLBlastZsyrk, cl_double2);
CLBLAST_SYRK(CLBlastHsyrk, cl_half);
// The same with op(A)^H, and real scalars.
CLBLAST_SYRK(CLBlastCherk, float);
CLBLAST_SYRK(CLBlastZherk, double);

#define CLBLAST_SYR2K(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                          \
                         CLBlastTranspose ab_transpose, size_t n, size_t k, T alpha, cl_mem a,    \
                         size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,    \
                         T beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue *queue, \
                         cl_event *event)
// C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, in one triangle.
CLBLAST_SYR2K(CLBlastSsyr2k, float);
CLBLAST_SYR2K(CLBlastDsyr2k, double);
CLBLAST_SYR2K(CLBlastCsyr2k, cl_float2);
CLBLAST_SYR2K(CLBlastZsyr2k, cl_double2);
CLBLAST_SYR2K(CLBlastHsyr2k, cl_half);

#define CLBLAST_HER2K(name, T, U)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                          \
                         CLBlastTranspose ab_transpose, size_t n, size_t k, T alpha, cl_mem a,    \
                         size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,    \
                         U beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue *queue, \
                         cl_event *event)
// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, in one triangle.
CLBLAST_HER2K(CLBlastCher2k, cl_float2, float);
CLBLAST_HER2K(CLBlastZher2k, cl_double2, double);

#define CLBLAST_TRMM(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,    \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m,    \
                         size_t n, T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, \
                         size_t b_offset, size_t b_ld, cl_command_queue *queue, cl_event *event)
// B = alpha op(A) B, or alpha B op(A) on the right side, with A triangular.
CLBLAST_TRMM(CLBlastStrmm, float);
CLBLAST_TRMM(CLBlastDtrmm, double);
CLBLAST_TRMM(CLBlastCtrmm, cl_float2);
CLBLAST_TRMM(CLBlastZtrmm, cl_double2);
CLBLAST_TRMM(CLBlastHtrmm, cl_half);
// The same with the inverse of op(A).
CLBLAST_TRMM(CLBlastStrsm, float);
CLBLAST_TRMM(CLBlastDtrsm, double);
CLBLAST_TRMM(CLBlastCtrsm, cl_float2);
CLBLAST_TRMM(CLBlastZtrsm, cl_double2);

// ---- Beyond BLAS

#define CLBLAST_HAD(name, T)                                                                   \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, \
                         size_t y_offset, size_t y_inc, T beta, cl_mem z, size_t z_offset,     \
                         size_t z_inc, cl_command_queue *queue, cl_event *event)
// z = alpha x y + beta z, element by element.
CLBLAST_HAD(CLBlastShad, float);
CLBLAST_HAD(CLBlastDhad, double);
CLBLAST_HAD(CLBlastChad, cl_float2);
CLBLAST_HAD(CLBlastZhad, cl_double2);
CLBLAST_HAD(CLBlastHhad, cl_half);

#define CLBLAST_OMATCOPY(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
                         T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,              \
                         size_t b_offset, size_t b_ld, cl_command_queue *queue, cl_event *event)
// B = alpha op(A), with A m x n.
CLBLAST_OMATCOPY(CLBlastSomatcopy, float);
CLBLAST_OMATCOPY(CLBlastDomatcopy, double);
CLBLAST_OMATCOPY(CLBlastComatcopy, cl_float2);
CLBLAST_OMATCOPY(CLBlastZomatcopy, cl_double2);
CLBLAST_OMATCOPY(CLBlastHomatcopy, cl_half);

#define CLBLAST_IM2COL(name, T)                                                             \
  CLBlastStatusCode name(CLBlastKernelMode kernel_mode, size_t channels, size_t height,     \
                         size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h,      \
                         size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, \
                         size_t dilation_w, cl_mem from, size_t from_offset, cl_mem to,     \
                         size_t to_offset, cl_command_queue *queue, cl_event *event)
// Unfolds an image of channels x height x width into a matrix, with a row for each channel and
// element of the kernel, and a column for each place of the kernel.
CLBLAST_IM2COL(CLBlastSim2col, float);
CLBLAST_IM2COL(CLBlastDim2col, double);
CLBLAST_IM2COL(CLBlastCim2col, cl_float2);
CLBLAST_IM2COL(CLBlastZim2col, cl_double2);
CLBLAST_IM2COL(CLBlastHim2col, cl_half);
// Adds each element of such a matrix to its pixel.
CLBLAST_IM2COL(CLBlastScol2im, float);
CLBLAST_IM2COL(CLBlastDcol2im, double);
CLBLAST_IM2COL(CLBlastCcol2im, cl_float2);
CLBLAST_IM2COL(CLBlastZcol2im, cl_double2);
CLBLAST_IM2COL(CLBlastHcol2im, cl_half);

#define CLBLAST_CONVGEMM(name, T)                                                              \
  CLBlastStatusCode name(CLBlastKernelMode kernel_mode, size_t channels, size_t height,        \
                         size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h,         \
                         size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h,    \
                         size_t dilation_w, size_t num_kernels, size_t batch_count, cl_mem im, \
                         size_t im_offset, cl_mem kernel, size_t kernel_offset, cl_mem result, \
                         size_t result_offset, cl_command_queue *queue, cl_event *event)
// Convolves each image of a batch with kernels of channels x kernel_h x kernel_w.
CLBLAST_CONVGEMM(CLBlastSconvgemm, float);
CLBLAST_CONVGEMM(CLBlastDconvgemm, double);
CLBLAST_CONVGEMM(CLBlastHconvgemm, cl_half);

#define CLBLAST_AXPY_BATCHED(name, T)                                                   \
  CLBlastStatusCode name(size_t n, const T *alphas, cl_mem x, const size_t *x_offsets,  \
                         size_t x_inc, cl_mem y, const size_t *y_offsets, size_t y_inc, \
                         size_t batch_count, cl_command_queue *queue, cl_event *event)
// Batches in which each member has its own offsets and scalars. Outputs must not overlap.
CLBLAST_AXPY_BATCHED(CLBlastSaxpyBatched, float);
CLBLAST_AXPY_BATCHED(CLBlastDaxpyBatched, double);
CLBLAST_AXPY_BATCHED(CLBlastCaxpyBatched, cl_float2);
CLBLAST_AXPY_BATCHED(CLBlastZaxpyBatched, cl_double2);
CLBLAST_AXPY_BATCHED(CLBlastHaxpyBatched, cl_half);

#define CLBLAST_GEMM_BATCHED(name, T)                                                              \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                       \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k,               \
                         const T *alphas, cl_mem a, const size_t *a_offsets, size_t a_ld,          \
                         cl_mem b, const size_t *b_offsets, size_t b_ld, const T *betas, cl_mem c, \
                         const size_t *c_offsets, size_t c_ld, size_t batch_count,                 \
                         cl_command_queue *queue, cl_event *event)
CLBLAST_GEMM_BATCHED(CLBlastSgemmBatched, float);
CLBLAST_GEMM_BATCHED(CLBlastDgemmBatched, double);
CLBLAST_GEMM_BATCHED(CLBlastCgemmBatched, cl_float2);
CLBLAST_GEMM_BATCHED(CLBlastZgemmBatched, cl_double2);
CLBLAST_GEMM_BATCHED(CLBlastHgemmBatched, cl_half);

#define CLBLAST_GEMM_STRIDED_BATCHED(name, T)                                                     \
  CLBlastStatusCode name(                                                                         \
      CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, \
      size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld, size_t a_stride,       \
      cl_mem b, size_t b_offset, size_t b_ld, size_t b_stride, T beta, cl_mem c, size_t c_offset, \
      size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue *queue, cl_event *event)
// A batch of evenly spaced matrices. An input's stride may be zero.
CLBLAST_GEMM_STRIDED_BATCHED(CLBlastSgemmStridedBatched, float);
CLBLAST_GEMM_STRIDED_BATCHED(CLBlastDgemmStridedBatched, double);
CLBLAST_GEMM_STRIDED_BATCHED(CLBlastCgemmStridedBatched, cl_float2);
CLBLAST_GEMM_STRIDED_BATCHED(CLBlastZgemmStridedBatched, cl_double2);
CLBLAST_GEMM_STRIDED_BATCHED(CLBlastHgemmStridedBatched, cl_half);

#define CLBLAST_GEMM_WITH_TEMP_BUFFER(name, T)                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                  \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, T alpha, \
                         cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,   \
                         size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,         \
                         cl_command_queue *queue, cl_event *event, cl_mem temp_buffer)
// gemm with its largest temporary in the caller's buffer, unless that is NULL.
CLBLAST_GEMM_WITH_TEMP_BUFFER(CLBlastSgemmWithTempBuffer, float);
CLBLAST_GEMM_WITH_TEMP_BUFFER(CLBlastDgemmWithTempBuffer, double);
CLBLAST_GEMM_WITH_TEMP_BUFFER(CLBlastCgemmWithTempBuffer, cl_float2);
CLBLAST_GEMM_WITH_TEMP_BUFFER(CLBlastZgemmWithTempBuffer, cl_double2);
CLBLAST_GEMM_WITH_TEMP_BUFFER(CLBlastHgemmWithTempBuffer, cl_half);

#define CLBLAST_GEMM_TEMP_BUFFER_SIZE(name, T)                                                    \
  CLBlastStatusCode name(                                                                         \
      CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, \
      size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld,             \
      size_t c_offset, size_t c_ld, cl_command_queue *queue, size_t *temp_buffer_size)
// The bytes that such a buffer must have, which may be none.
CLBLAST_GEMM_TEMP_BUFFER_SIZE(CLBlastSGemmTempBufferSize, float);
CLBLAST_GEMM_TEMP_BUFFER_SIZE(CLBlastDGemmTempBufferSize, double);
CLBLAST_GEMM_TEMP_BUFFER_SIZE(CLBlastCGemmTempBufferSize, cl_float2);
CLBLAST_GEMM_TEMP_BUFFER_SIZE(CLBlastZGemmTempBufferSize, cl_double2);
CLBLAST_GEMM_TEMP_BUFFER_SIZE(CLBlastHGemmTempBufferSize, cl_half);

// ---- Programs and parameters

// Compiles what common calls need, into the cache on disk.
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
// Forgets the compiled programs in memory, and lets go of workspace, queues and contexts.
CLBlastStatusCode CLBlastClearCache(void);

// Sets a kernel's parameters for one device and precision, and makes it serve every call that it
// can. Names that the kernel lacks are ignored. After a refusal, the old parameters stay.
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char **parameters_names,
                                            const size_t *parameters_values);

// ---- Extensions

// Its fields suit CLBlastOverrideParameters. The names stay valid, and need no freeing.
#define CLBLAST_MAX_PARAMETERS 64
typedef struct CLBlastParameters_ {
  size_t count;
  const char *names[CLBLAST_MAX_PARAMETERS];
  size_t values[CLBLAST_MAX_PARAMETERS];
} CLBlastParameters;

// The parameters in force for a kernel.
CLBlastStatusCode CLBlastRetrieveParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision,
                                            CLBlastParameters *parameters);

// Tries a fraction, above 0 and at most 1, of a kernel's parameter sets on the queue's device, and
// gives the fastest. No later call changes unless they are passed to an override. A kernel of
// vectors has n elements, and one of matrices m x n; a size of 0 is the kernel's default. "Xgemv"
// tunes XgemvFast and XgemvFastRot as well.
CLBlastStatusCode CLBlastTune(cl_command_queue *queue, const char *kernel_name,
                              CLBlastPrecision precision, size_t m, size_t n, size_t k,
                              double fraction, CLBlastParameters *parameters);

// What products of floats and complex floats may use.
typedef enum CLBlastMath_ {
  CLBlastMathIeee = 0,      // plain single-precision arithmetic
  CLBlastMathAccurate = 1,  // also matrix units, at the operands' accuracy
  CLBlastMathFast = 2       // also matrix units that round the inputs to TF32
} CLBlastMath;

// The mode is the whole process's. It starts as the variable CLBLAST_MATH says, else as accurate.
CLBlastStatusCode CLBlastSetMath(CLBlastMath math);
CLBlastStatusCode CLBlastGetMath(CLBlastMath *math);

// Says why this thread's last call failed, if it did. The text lasts until its next call.
const char *CLBlastGetLastError(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
