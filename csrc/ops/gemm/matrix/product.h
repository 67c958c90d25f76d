// What the families for matrix units (tensor cores) share: the products that they serve, and the
// launch.
#pragma once

#include "ops/gemm/matrix/estimate.h"

// Whether matrix units may take the operands' own dtype, or tf32.
bool clb_allows_direct(const clb_gemm_problem *gemm);
// Whether they may emulate it.
bool clb_allows_emulation(const clb_gemm_problem *gemm);

// Whether a main loop must gather a, or b, from a convolution's images.
bool clb_is_gathered(const clb_gemm_problem *gemm, bool is_b);

// One launch of a kernel that takes GEMM_ARGUMENTS.
typedef struct {
  const clb_gemm_problem *whole;
  clb_gemm_problem sliced;  // see clb_slices_begin
  clb_slicing slicing;
  clb_packed packed;
  bool splits_in_loop;  // so nothing is packed
  clb_guard guard;
  // For int8 products: how many of their batch emulate one, whether that is complex, and whether
  // they are Strassen's.
  int products_each;
  bool is_gaussian, is_strassen;
} clb_matrix_job;

// A vendor's kernel: the loop that feeds its instructions.
typedef struct clb_mainloop {
  const char *file;
  const clb_family *family;  // for direct products. Its hooks serve a problem of any method
  int tile_n, stages, slices, scaled;      // the places of these parameters
  const struct clb_mainloop *for_doubles;  // on the units' own float64

  clb_schedule (*schedule)(const clb_device *device, const clb_gemm_problem *gemm, const int *v);
  // Adds its own defines and arguments, and launches.
  clb_status (*launch)(clb_call *call, clb_kernel *kernel, const clb_matrix_job *job, int64_t tasks,
                       const int *v);
} clb_mainloop;

// Settles a job's slices, and takes room for them and for its packed operands.
clb_status clb_matrix_prepare(clb_call *call, const clb_mainloop *loop, clb_matrix_job *job,
                              const int *v);
// Packs what has such room, and multiplies.
clb_status clb_matrix_launch(clb_call *call, const clb_mainloop *loop, clb_matrix_job *job,
                             const int *v);
// A product that takes one method: a direct one, or a bfloat16 split.
clb_status clb_matrix_multiply(clb_call *call, const clb_mainloop *loop,
                               const clb_gemm_problem *gemm, const int *v);
