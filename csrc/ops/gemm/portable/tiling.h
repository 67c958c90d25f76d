// Launching kernels/gemm/portable/tiling.cl, of which Xgemm, XgemmDirect and GemmTiled are three
// shapes.
#pragma once

#include "ops/gemm/gemm.h"

// One side of a tile of c, and the operand that goes with it: m and a, or n and b.
typedef struct {
  int tile, items, width;
  bool is_spread, is_staged;
  int loaders, load_width, pad;
} clb_tile_side;

typedef struct {
  clb_tile_side m, n;
  int depth, unroll;
  bool has_edges;
  bool merges;  // its slices of k, within the launch
} clb_tiling;

// The local memory of one stage. A second is used where it fits.
int64_t clb_tiling_bytes(const clb_tiling *tiling, const clb_gemm_problem *gemm);
int64_t clb_tile_count(const clb_view *c, int tile_m, int tile_n);

// Whether a work-group covers `lines` evenly with `loaders` of its work-items along each.
bool clb_loads_evenly(int group_size, int loaders, int lines);

// Whether a, or the transpose of b, is contiguous along k; and whether vectors can be read there.
bool clb_runs_along_k(const clb_view *operand);
bool clb_reads_in_vectors(const clb_view *operand, int width);

// Starts a kernel that includes items.cl, up to the problem's arguments.
void clb_tiling_start(clb_kernel *kernel, const char *file, const clb_gemm_problem *gemm,
                      const clb_tiling *tiling);
// Slices of k are `slice_depth` deep.
clb_status clb_tiling_run(clb_call *call, const clb_gemm_problem *whole, const clb_tiling *tiling,
                          int64_t slice_depth);
