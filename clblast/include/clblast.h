// CLBlast's C++ interface, for C++11 and later. It forwards to clblast_c.h, which says what each
// function does. Link with -lclblast -lOpenCL.
//
// T is float, double, std::complex of either, or cl_half. For Her, Hpr and Herk it is the real
// type.
#ifndef CLBLAST_CLBLAST_H_
#define CLBLAST_CLBLAST_H_

#include <complex>
#include <cstdlib>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "clblast_c.h"

namespace clblast {

enum class StatusCode {
  // OpenCL's own codes. Any other of them may also be passed on.
  kSuccess = CLBlastSuccess,
  kOpenCLCompilerNotAvailable = CLBlastOpenCLCompilerNotAvailable,
  kTempBufferAllocFailure = CLBlastTempBufferAllocFailure,
  kOpenCLOutOfResources = CLBlastOpenCLOutOfResources,
  kOpenCLOutOfHostMemory = CLBlastOpenCLOutOfHostMemory,
  kOpenCLBuildProgramFailure = CLBlastOpenCLBuildProgramFailure,
  kInvalidValue = CLBlastInvalidValue,
  kInvalidCommandQueue = CLBlastInvalidCommandQueue,
  kInvalidMemObject = CLBlastInvalidMemObject,
  kInvalidBinary = CLBlastInvalidBinary,
  kInvalidBuildOptions = CLBlastInvalidBuildOptions,
  kInvalidProgram = CLBlastInvalidProgram,
  kInvalidProgramExecutable = CLBlastInvalidProgramExecutable,
  kInvalidKernelName = CLBlastInvalidKernelName,
  kInvalidKernelDefinition = CLBlastInvalidKernelDefinition,
  kInvalidKernel = CLBlastInvalidKernel,
  kInvalidArgIndex = CLBlastInvalidArgIndex,
  kInvalidArgValue = CLBlastInvalidArgValue,
  kInvalidArgSize = CLBlastInvalidArgSize,
  kInvalidKernelArgs = CLBlastInvalidKernelArgs,
  kInvalidLocalNumDimensions = CLBlastInvalidLocalNumDimensions,
  kInvalidLocalThreadsTotal = CLBlastInvalidLocalThreadsTotal,
  kInvalidLocalThreadsDim = CLBlastInvalidLocalThreadsDim,
  kInvalidGlobalOffset = CLBlastInvalidGlobalOffset,
  kInvalidEventWaitList = CLBlastInvalidEventWaitList,
  kInvalidEvent = CLBlastInvalidEvent,
  kInvalidOperation = CLBlastInvalidOperation,
  kInvalidBufferSize = CLBlastInvalidBufferSize,
  kInvalidGlobalWorkSize = CLBlastInvalidGlobalWorkSize,

  // A buffer is NULL, or of another context than the queue.
  kInvalidMatrixA = CLBlastInvalidMatrixA,
  kInvalidMatrixB = CLBlastInvalidMatrixB,
  kInvalidMatrixC = CLBlastInvalidMatrixC,
  kInvalidVectorX = CLBlastInvalidVectorX,
  kInvalidVectorY = CLBlastInvalidVectorY,
  kInvalidVectorZ = CLBlastInvalidVectorZ,
  kInvalidVectorScalar = CLBlastInvalidVectorScalar,

  // A size is out of range, a leading dimension too short, or an increment or a count zero.
  kInvalidDimension = CLBlastInvalidDimension,
  kInvalidLeadDimA = CLBlastInvalidLeadDimA,
  kInvalidLeadDimB = CLBlastInvalidLeadDimB,
  kInvalidLeadDimC = CLBlastInvalidLeadDimC,
  kInvalidIncrementX = CLBlastInvalidIncrementX,
  kInvalidIncrementY = CLBlastInvalidIncrementY,
  kInvalidIncrementZ = CLBlastInvalidIncrementZ,
  kInvalidBatchCount = CLBlastInvalidBatchCount,

  // An operand reaches beyond the end of its buffer.
  kInsufficientMemoryA = CLBlastInsufficientMemoryA,
  kInsufficientMemoryB = CLBlastInsufficientMemoryB,
  kInsufficientMemoryC = CLBlastInsufficientMemoryC,
  kInsufficientMemoryX = CLBlastInsufficientMemoryX,
  kInsufficientMemoryY = CLBlastInsufficientMemoryY,
  kInsufficientMemoryZ = CLBlastInsufficientMemoryZ,
  kInsufficientMemoryScalar = CLBlastInsufficientMemoryScalar,
  kInsufficientMemoryTemp = CLBlastInsufficientMemoryTemp,

  kInvalidOverrideKernel = CLBlastInvalidOverrideKernel,
  kMissingOverrideParameter = CLBlastMissingOverrideParameter,
  kNoDoublePrecision = CLBlastNoDoublePrecision,
  kUnknownError = CLBlastUnknownError,

  // Never returned. They are here for programs that name them.
  kNotImplemented = CLBlastNotImplemented,
  kInvalidLocalMemUsage = CLBlastInvalidLocalMemUsage,
  kNoHalfPrecision = CLBlastNoHalfPrecision,
  kDatabaseError = CLBlastDatabaseError,
  kUnexpectedError = CLBlastUnexpectedError,
};

enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };
enum class KernelMode { kCrossCorrelation = 151, kConvolution = 152 };
enum class Precision {
  kHalf = 16,
  kSingle = 32,
  kDouble = 64,
  kComplexSingle = 3232,
  kComplexDouble = 6464,
  kAny = -1
};

// Names that CLBlast lacks must not clash with those of a program that says `using namespace
// clblast`, nor with common macros: `Math`, `detail`, `GetLastError` and X11's `Complex` would.
enum class MathMode { kIeee = 0, kAccurate = 1, kFast = 2 };
using ParameterMap = std::unordered_map<std::string, size_t>;

namespace c_api {

// The place of T among the types that follow it.
template <typename T, typename... Types>
struct IndexOf {
  static_assert(sizeof(T) == 0, "CLBlast has no such routine for this type");
};
template <typename T, typename... Rest>
struct IndexOf<T, T, Rest...> : std::integral_constant<size_t, 0> {};
template <typename T, typename First, typename... Rest>
struct IndexOf<T, First, Rest...> : std::integral_constant<size_t, 1 + IndexOf<T, Rest...>::value> {
};

template <size_t index, typename... Choices>
using Nth = typename std::tuple_element<index, std::tuple<Choices...>>::type;

// Each picks T's from choices in the order S, D, C, Z, H; or S, D, H; or C, Z.
template <typename T,
          size_t index =
              IndexOf<T, float, double, std::complex<float>, std::complex<double>, cl_half>::value,
          typename... Choices>
Nth<index, Choices...> OfAny(Choices... choices) {
  return std::get<index>(std::make_tuple(choices...));
}
template <typename T, size_t index = IndexOf<T, float, double, cl_half>::value, typename... Choices>
Nth<index, Choices...> OfReal(Choices... choices) {
  return std::get<index>(std::make_tuple(choices...));
}
template <typename T, size_t index = IndexOf<T, std::complex<float>, std::complex<double>>::value,
          typename... Choices>
Nth<index, Choices...> OfComplex(Choices... choices) {
  return std::get<index>(std::make_tuple(choices...));
}

// An argument as C takes it.
template <typename To, typename From>
To Convert(From value) {
  return static_cast<To>(value);
}
template <typename To, typename Part>
To Convert(std::complex<Part> value) {
  return To{{value.real(), value.imag()}};
}
template <typename To, typename Part>
To Convert(const std::complex<Part> *values) {
  return reinterpret_cast<To>(values);  // the library reads them part by part, so alignment is moot
}

template <typename... To, typename... From>
StatusCode Call(CLBlastStatusCode (*function)(To...), From... arguments) {
  return static_cast<StatusCode>(function(Convert<To>(arguments)...));
}

// Calls a function whose last argument gets parameters, and puts those into a map.
template <typename Function, typename... From>
StatusCode Collect(ParameterMap &parameters, Function function, From... arguments) {
  CLBlastParameters found = {};
  const StatusCode status = Call(function, arguments..., &found);
  if (status != StatusCode::kSuccess) return status;
  for (size_t i = 0; i < found.count; i++) parameters[found.names[i]] = found.values[i];
  return status;
}

}  // namespace c_api

// ---- Level 1

template <typename T>
StatusCode Rotg(cl_mem a, size_t a_offset, cl_mem b, size_t b_offset, cl_mem c, size_t c_offset,
                cl_mem s, size_t s_offset, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSrotg, CLBlastDrotg), a, a_offset, b, b_offset, c,
                     c_offset, s, s_offset, queue, event);
}

template <typename T>
StatusCode Rotmg(cl_mem d1, size_t d1_offset, cl_mem d2, size_t d2_offset, cl_mem x1,
                 size_t x1_offset, cl_mem y1, size_t y1_offset, cl_mem param, size_t param_offset,
                 cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSrotmg, CLBlastDrotmg), d1, d1_offset, d2, d2_offset,
                     x1, x1_offset, y1, y1_offset, param, param_offset, queue, event);
}

template <typename T>
StatusCode Rot(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
               size_t y_inc, T cos, T sin, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSrot, CLBlastDrot), n, x, x_offset, x_inc, y, y_offset,
                     y_inc, cos, sin, queue, event);
}

template <typename T>
StatusCode Rotm(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_mem param, size_t param_offset, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSrotm, CLBlastDrotm), n, x, x_offset, x_inc, y,
                     y_offset, y_inc, param, param_offset, queue, event);
}

template <typename T>
StatusCode Swap(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSswap, CLBlastDswap, CLBlastCswap, CLBlastZswap, CLBlastHswap), n, x,
      x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Copy(size_t n, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastScopy, CLBlastDcopy, CLBlastCcopy, CLBlastZcopy, CLBlastHcopy), n, x,
      x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Scal(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSscal, CLBlastDscal, CLBlastCscal, CLBlastZscal, CLBlastHscal), n,
      alpha, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Axpy(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSaxpy, CLBlastDaxpy, CLBlastCaxpy, CLBlastZaxpy, CLBlastHaxpy), n,
      alpha, x, x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Dot(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
               cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSdot, CLBlastDdot, CLBlastHdot), n, result,
                     result_offset, x, x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Dotu(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCdotu, CLBlastZdotu), n, result, result_offset, x,
                     x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Dotc(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCdotc, CLBlastZdotc), n, result, result_offset, x,
                     x_offset, x_inc, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Nrm2(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSnrm2, CLBlastDnrm2, CLBlastScnrm2, CLBlastDznrm2, CLBlastHnrm2), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Asum(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSasum, CLBlastDasum, CLBlastScasum, CLBlastDzasum, CLBlastHasum), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Sum(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSsum, CLBlastDsum, CLBlastScsum, CLBlastDzsum, CLBlastHsum), n, result,
      result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Amax(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastiSamax, CLBlastiDamax, CLBlastiCamax, CLBlastiZamax, CLBlastiHamax), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Amin(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastiSamin, CLBlastiDamin, CLBlastiCamin, CLBlastiZamin, CLBlastiHamin), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Max(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastiSmax, CLBlastiDmax, CLBlastiCmax, CLBlastiZmax, CLBlastiHmax), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Min(size_t n, cl_mem result, size_t result_offset, cl_mem x, size_t x_offset,
               size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastiSmin, CLBlastiDmin, CLBlastiCmin, CLBlastiZmin, CLBlastiHmin), n,
      result, result_offset, x, x_offset, x_inc, queue, event);
}

// ---- Level 2

template <typename T>
StatusCode Gemv(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSgemv, CLBlastDgemv, CLBlastCgemv, CLBlastZgemv, CLBlastHgemv), layout,
      a_transpose, m, n, alpha, a, a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset, y_inc,
      queue, event);
}

template <typename T>
StatusCode Gbmv(Layout layout, Transpose a_transpose, size_t m, size_t n, size_t kl, size_t ku,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSgbmv, CLBlastDgbmv, CLBlastCgbmv, CLBlastZgbmv, CLBlastHgbmv), layout,
      a_transpose, m, n, kl, ku, alpha, a, a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset,
      y_inc, queue, event);
}

template <typename T>
StatusCode Symv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSsymv, CLBlastDsymv, CLBlastHsymv), layout, triangle,
                     n, alpha, a, a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset, y_inc,
                     queue, event);
}

template <typename T>
StatusCode Hemv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y,
                size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastChemv, CLBlastZhemv), layout, triangle, n, alpha, a,
                     a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Sbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSsbmv, CLBlastDsbmv, CLBlastHsbmv), layout, triangle,
                     n, k, alpha, a, a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset, y_inc,
                     queue, event);
}

template <typename T>
StatusCode Hbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastChbmv, CLBlastZhbmv), layout, triangle, n, k, alpha,
                     a, a_offset, a_ld, x, x_offset, x_inc, beta, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Spmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap, size_t ap_offset,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSspmv, CLBlastDspmv, CLBlastHspmv), layout, triangle,
                     n, alpha, ap, ap_offset, x, x_offset, x_inc, beta, y, y_offset, y_inc, queue,
                     event);
}

template <typename T>
StatusCode Hpmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap, size_t ap_offset,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset,
                size_t y_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastChpmv, CLBlastZhpmv), layout, triangle, n, alpha,
                     ap, ap_offset, x, x_offset, x_inc, beta, y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Trmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastStrmv, CLBlastDtrmv, CLBlastCtrmv, CLBlastZtrmv, CLBlastHtrmv), layout,
      triangle, a_transpose, diagonal, n, a, a_offset, a_ld, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Trsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset,
                size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastStrsv, CLBlastDtrsv, CLBlastCtrsv, CLBlastZtrsv),
                     layout, triangle, a_transpose, diagonal, n, a, a_offset, a_ld, x, x_offset,
                     x_inc, queue, event);
}

template <typename T>
StatusCode Tbmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,
                size_t x_offset, size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastStbmv, CLBlastDtbmv, CLBlastCtbmv, CLBlastZtbmv, CLBlastHtbmv), layout,
      triangle, a_transpose, diagonal, n, k, a, a_offset, a_ld, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Tbsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a, size_t a_offset, size_t a_ld, cl_mem x,
                size_t x_offset, size_t x_inc, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastStbsv, CLBlastDtbsv, CLBlastCtbsv, CLBlastZtbsv),
                     layout, triangle, a_transpose, diagonal, n, k, a, a_offset, a_ld, x, x_offset,
                     x_inc, queue, event);
}

template <typename T>
StatusCode Tpmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastStpmv, CLBlastDtpmv, CLBlastCtpmv, CLBlastZtpmv, CLBlastHtpmv), layout,
      triangle, a_transpose, diagonal, n, ap, ap_offset, x, x_offset, x_inc, queue, event);
}

template <typename T>
StatusCode Tpsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset, size_t x_inc,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastStpsv, CLBlastDtpsv, CLBlastCtpsv, CLBlastZtpsv),
                     layout, triangle, a_transpose, diagonal, n, ap, ap_offset, x, x_offset, x_inc,
                     queue, event);
}

template <typename T>
StatusCode Ger(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
               cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
               cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSger, CLBlastDger, CLBlastHger), layout, m, n, alpha,
                     x, x_offset, x_inc, y, y_offset, y_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Geru(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
                cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCgeru, CLBlastZgeru), layout, m, n, alpha, x,
                     x_offset, x_inc, y, y_offset, y_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Gerc(Layout layout, size_t m, size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc,
                cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset, size_t a_ld,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCgerc, CLBlastZgerc), layout, m, n, alpha, x,
                     x_offset, x_inc, y, y_offset, y_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Syr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem a, size_t a_offset, size_t a_ld, cl_command_queue *queue,
               cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSsyr, CLBlastDsyr, CLBlastHsyr), layout, triangle, n,
                     alpha, x, x_offset, x_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Her(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem a, size_t a_offset, size_t a_ld, cl_command_queue *queue,
               cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastCher, CLBlastZher), layout, triangle, n, alpha, x,
                     x_offset, x_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Spr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem ap, size_t ap_offset, cl_command_queue *queue,
               cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSspr, CLBlastDspr, CLBlastHspr), layout, triangle, n,
                     alpha, x, x_offset, x_inc, ap, ap_offset, queue, event);
}

template <typename T>
StatusCode Hpr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
               size_t x_inc, cl_mem ap, size_t ap_offset, cl_command_queue *queue,
               cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastChpr, CLBlastZhpr), layout, triangle, n, alpha, x,
                     x_offset, x_inc, ap, ap_offset, queue, event);
}

template <typename T>
StatusCode Syr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset,
                size_t a_ld, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSsyr2, CLBlastDsyr2, CLBlastHsyr2), layout, triangle,
                     n, alpha, x, x_offset, x_inc, y, y_offset, y_inc, a, a_offset, a_ld, queue,
                     event);
}

template <typename T>
StatusCode Her2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem a, size_t a_offset,
                size_t a_ld, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCher2, CLBlastZher2), layout, triangle, n, alpha, x,
                     x_offset, x_inc, y, y_offset, y_inc, a, a_offset, a_ld, queue, event);
}

template <typename T>
StatusCode Spr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem ap, size_t ap_offset,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSspr2, CLBlastDspr2, CLBlastHspr2), layout, triangle,
                     n, alpha, x, x_offset, x_inc, y, y_offset, y_inc, ap, ap_offset, queue, event);
}

template <typename T>
StatusCode Hpr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_offset,
                size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc, cl_mem ap, size_t ap_offset,
                cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastChpr2, CLBlastZhpr2), layout, triangle, n, alpha, x,
                     x_offset, x_inc, y, y_offset, y_inc, ap, ap_offset, queue, event);
}

// ---- Level 3

template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue *queue, cl_event *event = nullptr, cl_mem temp_buffer = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSgemmWithTempBuffer, CLBlastDgemmWithTempBuffer,
                                     CLBlastCgemmWithTempBuffer, CLBlastZgemmWithTempBuffer,
                                     CLBlastHgemmWithTempBuffer),
                     layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_ld, b,
                     b_offset, b_ld, beta, c, c_offset, c_ld, queue, event, temp_buffer);
}

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta,
                cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSsymm, CLBlastDsymm, CLBlastCsymm, CLBlastZsymm, CLBlastHsymm), layout,
      side, triangle, m, n, alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c, c_offset, c_ld,
      queue, event);
}

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta,
                cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastChemm, CLBlastZhemm), layout, side, triangle, m, n,
                     alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c, c_offset, c_ld, queue,
                     event);
}

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset,
                size_t c_ld, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSsyrk, CLBlastDsyrk, CLBlastCsyrk, CLBlastZsyrk, CLBlastHsyrk), layout,
      triangle, a_transpose, n, k, alpha, a, a_offset, a_ld, beta, c, c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset,
                size_t c_ld, cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastCherk, CLBlastZherk), layout, triangle, a_transpose, n,
                     k, alpha, a, a_offset, a_ld, beta, c, c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                 size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                 cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastSsyr2k, CLBlastDsyr2k, CLBlastCsyr2k, CLBlastZsyr2k, CLBlastHsyr2k),
      layout, triangle, ab_transpose, n, k, alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c,
      c_offset, c_ld, queue, event);
}

template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,
                 size_t b_ld, U beta, cl_mem c, size_t c_offset, size_t c_ld,
                 cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfComplex<T>(CLBlastCher2k, CLBlastZher2k), layout, triangle,
                     ab_transpose, n, k, alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c,
                     c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastStrmm, CLBlastDtrmm, CLBlastCtrmm, CLBlastZtrmm, CLBlastHtrmm), layout,
      side, triangle, a_transpose, diagonal, m, n, alpha, a, a_offset, a_ld, b, b_offset, b_ld,
      queue, event);
}

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, cl_command_queue *queue,
                cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastStrsm, CLBlastDtrsm, CLBlastCtrsm, CLBlastZtrsm),
                     layout, side, triangle, a_transpose, diagonal, m, n, alpha, a, a_offset, a_ld,
                     b, b_offset, b_ld, queue, event);
}

// ---- Beyond BLAS

template <typename T>
StatusCode Had(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y,
               size_t y_offset, size_t y_inc, T beta, cl_mem z, size_t z_offset, size_t z_inc,
               cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(
      c_api::OfAny<T>(CLBlastShad, CLBlastDhad, CLBlastChad, CLBlastZhad, CLBlastHhad), n, alpha, x,
      x_offset, x_inc, y, y_offset, y_inc, beta, z, z_offset, z_inc, queue, event);
}

template <typename T>
StatusCode Omatcopy(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a,
                    size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                    cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSomatcopy, CLBlastDomatcopy, CLBlastComatcopy,
                                     CLBlastZomatcopy, CLBlastHomatcopy),
                     layout, a_transpose, m, n, alpha, a, a_offset, a_ld, b, b_offset, b_ld, queue,
                     event);
}

template <typename T>
StatusCode Im2col(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem from,
                  size_t from_offset, cl_mem to, size_t to_offset, cl_command_queue *queue,
                  cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSim2col, CLBlastDim2col, CLBlastCim2col, CLBlastZim2col,
                                     CLBlastHim2col),
                     kernel_mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w,
                     stride_h, stride_w, dilation_h, dilation_w, from, from_offset, to, to_offset,
                     queue, event);
}

template <typename T>
StatusCode Col2im(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem from,
                  size_t from_offset, cl_mem to, size_t to_offset, cl_command_queue *queue,
                  cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastScol2im, CLBlastDcol2im, CLBlastCcol2im, CLBlastZcol2im,
                                     CLBlastHcol2im),
                     kernel_mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w,
                     stride_h, stride_w, dilation_h, dilation_w, from, from_offset, to, to_offset,
                     queue, event);
}

template <typename T>
StatusCode Convgemm(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                    size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                    size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels,
                    size_t batch_count, cl_mem im, size_t im_offset, cl_mem kernel,
                    size_t kernel_offset, cl_mem result, size_t result_offset,
                    cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfReal<T>(CLBlastSconvgemm, CLBlastDconvgemm, CLBlastHconvgemm),
                     kernel_mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w,
                     stride_h, stride_w, dilation_h, dilation_w, num_kernels, batch_count, im,
                     im_offset, kernel, kernel_offset, result, result_offset, queue, event);
}

template <typename T>
StatusCode AxpyBatched(size_t n, const T *alphas, cl_mem x, const size_t *x_offsets, size_t x_inc,
                       cl_mem y, const size_t *y_offsets, size_t y_inc, size_t batch_count,
                       cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSaxpyBatched, CLBlastDaxpyBatched, CLBlastCaxpyBatched,
                                     CLBlastZaxpyBatched, CLBlastHaxpyBatched),
                     n, alphas, x, x_offsets, x_inc, y, y_offsets, y_inc, batch_count, queue,
                     event);
}

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T *alphas, cl_mem a, const size_t *a_offsets,
                       size_t a_ld, cl_mem b, const size_t *b_offsets, size_t b_ld, const T *betas,
                       cl_mem c, const size_t *c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue *queue, cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSgemmBatched, CLBlastDgemmBatched, CLBlastCgemmBatched,
                                     CLBlastZgemmBatched, CLBlastHgemmBatched),
                     layout, a_transpose, b_transpose, m, n, k, alphas, a, a_offsets, a_ld, b,
                     b_offsets, b_ld, betas, c, c_offsets, c_ld, batch_count, queue, event);
}

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t b_ld,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                              size_t c_stride, size_t batch_count, cl_command_queue *queue,
                              cl_event *event = nullptr) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSgemmStridedBatched, CLBlastDgemmStridedBatched,
                                     CLBlastCgemmStridedBatched, CLBlastZgemmStridedBatched,
                                     CLBlastHgemmStridedBatched),
                     layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_ld, a_stride,
                     b, b_offset, b_ld, b_stride, beta, c, c_offset, c_ld, c_stride, batch_count,
                     queue, event);
}

template <typename T>
StatusCode GemmTempBufferSize(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset,
                              size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue *queue,
                              size_t &temp_buffer_size) {
  return c_api::Call(c_api::OfAny<T>(CLBlastSGemmTempBufferSize, CLBlastDGemmTempBufferSize,
                                     CLBlastCGemmTempBufferSize, CLBlastZGemmTempBufferSize,
                                     CLBlastHGemmTempBufferSize),
                     layout, a_transpose, b_transpose, m, n, k, a_offset, a_ld, b_offset, b_ld,
                     c_offset, c_ld, queue, &temp_buffer_size);
}

// ---- Programs and parameters

inline StatusCode FillCache(cl_device_id device) {
  return c_api::Call(CLBlastFillCache, device);
}

inline StatusCode ClearCache() {
  return c_api::Call(CLBlastClearCache);
}

inline StatusCode OverrideParameters(cl_device_id device, const std::string &kernel_name,
                                     Precision precision, const ParameterMap &parameters) {
  std::vector<const char *> names;
  std::vector<size_t> values;
  for (const auto &parameter : parameters) {
    names.push_back(parameter.first.c_str());
    values.push_back(parameter.second);
  }
  return c_api::Call(CLBlastOverrideParameters, device, kernel_name.c_str(), precision,
                     names.size(), names.data(), values.data());
}

// This and the tuners leave the map's other entries as they are.
inline StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel_name,
                                     Precision precision, ParameterMap &parameters) {
  return c_api::Collect(parameters, CLBlastRetrieveParameters, device, kernel_name.c_str(),
                        precision);
}

// An extension, which tunes any kernel by its name.
template <typename T>
StatusCode TuneKernel(cl_command_queue *queue, const std::string &kernel_name, size_t m, size_t n,
                      size_t k, double fraction, ParameterMap &parameters) {
  const Precision precision =
      c_api::OfAny<T>(Precision::kSingle, Precision::kDouble, Precision::kComplexSingle,
                      Precision::kComplexDouble, Precision::kHalf);
  return c_api::Collect(parameters, CLBlastTune, queue, kernel_name.c_str(), precision, m, n, k,
                        fraction);
}

template <typename T>
StatusCode TuneXaxpy(cl_command_queue *queue, size_t n, double fraction, ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Xaxpy", 0, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TuneXdot(cl_command_queue *queue, size_t n, double fraction, ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Xdot", 0, n, 0, fraction, parameters);
}

// Tunes Xgemv, XgemvFast and XgemvFastRot, whose parameters have distinct names.
template <typename T>
StatusCode TuneXgemv(cl_command_queue *queue, size_t m, size_t n, double fraction,
                     ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Xgemv", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TuneXger(cl_command_queue *queue, size_t m, size_t n, double fraction,
                    ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Xger", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TuneXgemm(cl_command_queue *queue, size_t m, size_t n, size_t k, double fraction,
                     ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Xgemm", m, n, k, fraction, parameters);
}

template <typename T>
StatusCode TuneXgemmDirect(cl_command_queue *queue, size_t m, size_t n, size_t k, double fraction,
                           ParameterMap &parameters) {
  return TuneKernel<T>(queue, "XgemmDirect", m, n, k, fraction, parameters);
}

template <typename T>
StatusCode TuneCopy(cl_command_queue *queue, size_t m, size_t n, double fraction,
                    ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Copy", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TunePad(cl_command_queue *queue, size_t m, size_t n, double fraction,
                   ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Pad", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TuneTranspose(cl_command_queue *queue, size_t m, size_t n, double fraction,
                         ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Transpose", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TunePadtranspose(cl_command_queue *queue, size_t m, size_t n, double fraction,
                            ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Padtranspose", m, n, 0, fraction, parameters);
}

template <typename T>
StatusCode TuneInvert(cl_command_queue *queue, size_t m, size_t n, size_t k, double fraction,
                      ParameterMap &parameters) {
  return TuneKernel<T>(queue, "Invert", m, n, k, fraction, parameters);
}

// ---- Extensions

inline StatusCode SetMath(MathMode math) {
  return c_api::Call(CLBlastSetMath, math);
}

inline StatusCode GetMath(MathMode &math) {
  CLBlastMath current = CLBlastMathAccurate;
  const StatusCode status = c_api::Call(CLBlastGetMath, &current);
  if (status == StatusCode::kSuccess) math = static_cast<MathMode>(current);
  return status;
}

inline std::string LastErrorMessage() {
  return CLBlastGetLastError();
}

}  // namespace clblast

#endif
