#include "ops/gemm/matrix/emulated/halves.h"

#include <string.h>

#include "ops/gemm/split_k.h"

// The steps stay, as both splits fill the same slices. A third plane takes half as much room again.
clb_parameters clb_fallback_parameters(const clb_mainloop *loop, const int *v) {
  clb_parameters fallback;
  memcpy(fallback.values, v, sizeof fallback.values);
  fallback.values[loop->tile_n] = (int)clb_min(v[loop->tile_n], 128);
  fallback.values[loop->stages] =
      (int)clb_max(loop->family->parameters[loop->stages].least, v[loop->stages] * 2 / 3);
  return fallback;
}

clb_status clb_multiply_halves(clb_call *call, const clb_mainloop *loop,
                               const clb_gemm_problem *gemm, const int *v, bool balances) {
  clb_matrix_job job = {.whole = gemm};
  CLB_TRY(clb_guard_cells(call, gemm, &job.guard));
  if (balances) CLB_TRY(clb_guard_balance(call, gemm, &job.guard));
  CLB_TRY(clb_matrix_prepare(call, loop, &job, v));
  CLB_TRY(clb_matrix_launch(call, loop, &job, v));
  call->has_written = call->mode == CLB_RUN;

  clb_gemm_problem fallback = *gemm;
  fallback.method = CLB_BFLOAT16_SPLIT;
  job.whole = &fallback;
  CLB_TRY(clb_matrix_launch(call, loop, &job, clb_fallback_parameters(loop, v).values));
  return clb_slices_end(call, gemm, &job.sliced);
}
