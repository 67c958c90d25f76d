// Xconvgemm: a convolution in one launch and with no workspace. See kernels/convgemm.cl.

#include "families/convolution.h"
#include "families/registry.h"
#include "families/split_k.h"
#include "families/xgemm_direct.h"

enum {
  FEW_FILTERS = 32,      // which use an unfolded element too seldom to repay writing it
  SMALL_WORK = 1 << 27,  // multiply-adds that take no longer than another launch or two
  LONG_SUM = 1024,       // of so few results, is faster where gemm can split it
};

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_view *c = &problem->c;
  if (clb_view_size(c) > INT32_MAX || c->rows > CLB_MAX_SIDE) return CLB_DECLINES;
  if (problem->a.cols > clb_longest_sum(problem)) return CLB_DECLINES;
  const bool is_small = clb_view_size(c) * problem->a.cols <= SMALL_WORK;
  const bool is_narrow = clb_dtype_is_16_bit(c->dtype);  // and so cheap to unfold
  const bool suits = is_small ? problem->a.cols < LONG_SUM : c->rows <= FEW_FILTERS && !is_narrow;
  return suits && device->type != CLB_CPU ? CLB_GOOD_FIT : CLB_POOR_FIT;
}

static const char *objection(const clb_device *device, const clb_problem *problem, const int *v) {
  return clb_xgemm_direct.objection(device, problem, v);
}

// Where there are tiles to spare, a work-item's 4 x 4 results repay more of its loads than 2 x 2.
static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_parameters wide = {{[KWID] = 8,
                                [MDIMAD] = 8,
                                [MDIMCD] = 8,
                                [NDIMBD] = 32,
                                [NDIMCD] = 8,
                                [PADA] = 1,
                                [VWMD] = 4,
                                [VWND] = 1,
                                [WGD] = 32}};
  const bool is_busy = clb_tile_count(&problem->c, 32, 32) >= 8L * device->compute_units;
  if (is_busy && !objection(device, problem, wide.values)) return wide;
  return clb_xgemm_direct.defaults(device, problem);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_tiling tiling = clb_direct_tiling(v);
  const clb_window window = clb_convolution_window(problem);
  clb_problem product = *problem;
  product.operation = CLB_GEMM;
  clb_kernel kernel;
  clb_tiling_start(&kernel, "convgemm.cl", &product, &tiling);
  kernel.program.entry = "convgemm";
  clb_define(&kernel, "TILE_K", tiling.depth);
  clb_define(&kernel, "UNROLL_K", tiling.unroll);
  clb_define(&kernel, "A_LOADERS", tiling.m.loaders);
  clb_define(&kernel, "B_LOADERS", tiling.n.loaders);
  clb_define(&kernel, "A_PAD", tiling.m.pad);
  clb_define(&kernel, "B_PAD", tiling.n.pad);
  clb_pass_int(&kernel, problem->a.conjugate);
  clb_pass_int(&kernel, problem->b.conjugate);
  clb_pass_int(&kernel, clb_view_rows_are_aligned(&problem->c, tiling.n.width));
  clb_pass_window(&kernel, &window);
  return clb_launch(&call->stream, &kernel, clb_tile_count(&problem->c, v[WGD], v[WGD]),
                    v[MDIMCD] * v[NDIMCD]);
}

const clb_family clb_xconvgemm = {
    .name = "Xconvgemm",
    .operation = CLB_CONVOLUTION,
    .parameters = clb_direct_parameters,
    .parameter_count = CLB_DIRECT_COUNT,
    .tuning_shape = CLB_CONVOLUTION_SHAPE,
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .objection = objection,
    .run = run,
};
