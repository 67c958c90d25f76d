// The hooks of a family that emulates float32 and float64 products on narrower matrix units, for
// any vendor's main loop. Its parameters are that loop's, and SCALED:
// - 0 splits float32 into bfloat16.
// - 1 scales each row of a and column of b. Then float32 splits into float16, and float64 becomes
//   residues of int8, wherever the guard allows.
// - 2 adds what only large products can afford: Strassen's method for the residues of float64, and
//   in single precision the balancing of data that spans nearly all exponents.
#pragma once

#include "ops/gemm/matrix/product.h"

enum { CLB_UNSCALED, CLB_SCALED, CLB_STRASSEN, CLB_BALANCED = CLB_STRASSEN };

#define CLB_SCALED_PARAMETER \
  { "SCALED", 0, 2, CLB_VALUES(0, 1, 2), .optional = true }

// What the main loop computes, with this value of SCALED.
clb_gemm_problem clb_narrow_product(const clb_gemm_problem *gemm, int scaled);

clb_parameters clb_emulated_defaults(const clb_mainloop *loop, const clb_device *device,
                                     const clb_gemm_problem *gemm);
const char *clb_emulated_violation(const clb_mainloop *loop, const clb_device *device,
                                   const clb_gemm_problem *gemm, const int *v);
bool clb_emulated_is_pointless(const clb_mainloop *loop, const clb_gemm_problem *gemm,
                               const int *v);
double clb_emulated_estimate(const clb_mainloop *loop, const clb_device *device,
                             const clb_gemm_problem *gemm, const int *v);
clb_status clb_emulated_run(const clb_mainloop *loop, clb_call *call, const clb_gemm_problem *gemm,
                            const int *v);

// The estimate with the defaults.
double clb_emulated_time(const clb_mainloop *loop, const clb_device *device,
                         const clb_gemm_problem *gemm);

// Defines those hooks for one loop, as functions whose names start with emulated_.
#define CLB_EMULATED_HOOKS(loop)                                                                  \
  static clb_parameters emulated_defaults(const clb_device *device, const clb_problem *problem) { \
    return clb_emulated_defaults(loop, device, clb_as_gemm(problem));                             \
  }                                                                                               \
  static const char *emulated_violation(const clb_device *device, const clb_problem *problem,     \
                                        const int *v) {                                           \
    return clb_emulated_violation(loop, device, clb_as_gemm(problem), v);                         \
  }                                                                                               \
  static bool emulated_is_pointless(const clb_problem *problem, const int *v) {                   \
    return clb_emulated_is_pointless(loop, clb_as_gemm(problem), v);                              \
  }                                                                                               \
  static double emulated_estimate(const clb_device *device, const clb_problem *problem,           \
                                  const int *v) {                                                 \
    return clb_emulated_estimate(loop, device, clb_as_gemm(problem), v);                          \
  }                                                                                               \
  static clb_status emulated_run(clb_call *call, const clb_problem *problem, const int *v) {      \
    return clb_emulated_run(loop, call, clb_as_gemm(problem), v);                                 \
  }

// Puts them in a family, beside its own emulated_fit.
#define CLB_EMULATED_TRAITS                                                            \
  .fit = emulated_fit, .defaults = emulated_defaults, .violation = emulated_violation, \
  .is_pointless = emulated_is_pointless, .estimate = emulated_estimate, .run = emulated_run
