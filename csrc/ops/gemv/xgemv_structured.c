#include "ops/gemv/xgemv_structured.h"

#include "ops/gemm/split_k.h"
#include "ops/lines/teams.h"

clb_status clb_run_structured_gemv(clb_call *call, const clb_gemv_problem *gemv, int group_size,
                                   int turns, int in_flight) {
  const clb_gemm_problem *product = &gemv->product;
  const clb_lines lines = clb_lines_of(&product->a, &gemv->structure);
  const bool has_teams =
      group_size * clb_accumulator_size(product) <= call->queue->device->local_bytes;
  const int64_t terms = clb_min(product->a.cols, lines.before + 1 + lines.after);
  const int lanes = has_teams ? clb_team_size(&lines, terms, group_size) : 1;

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "gemv/xgemv_structured.cl", "gemv", product);
  clb_define(&kernel, "WGS1", group_size);
  clb_define(&kernel, "WPT1", turns);
  clb_define(&kernel, "UNROLL1", in_flight);
  clb_define(&kernel, "HAS_TEAMS", has_teams);
  clb_define(&kernel, "HAS_LONG_SUMS", terms / lanes > clb_longest_sum(product));
  clb_pass_lines(&kernel, &lines);
  clb_pass_column(&kernel, &product->b);
  clb_pass_view(&kernel, &product->c);
  clb_pass_epilogue(&kernel, product);
  clb_pass_int(&kernel, product->a.rows);
  clb_pass_int(&kernel, product->a.cols);
  clb_pass_int(&kernel, lanes);
  clb_pass_int(&kernel, clb_lines_run_diagonally(&lines));
  const int64_t groups = clb_ceil_div(product->a.rows, (int64_t)group_size / lanes * turns);
  return clb_launch(call, &kernel, groups, group_size);
}
