#include "ops/gemm/portable/tiling.h"

#include "ops/gemm/split_k.h"

static int64_t staged_elements(const clb_tile_side *side) {
  return side->is_staged ? side->tile + side->pad : 0;
}

int64_t clb_tiling_bytes(const clb_tiling *tiling, const clb_gemm_problem *gemm) {
  const int64_t per_k = staged_elements(&tiling->m) + staged_elements(&tiling->n);
  return per_k * tiling->depth * clb_accumulator_size(gemm);
}

int64_t clb_tile_count(const clb_view *c, int tile_m, int tile_n) {
  return clb_ceil_div(c->rows, tile_m) * clb_ceil_div(c->cols, tile_n) * c->batch;
}

bool clb_loads_evenly(int group_size, int loaders, int lines) {
  return clb_divides(loaders, group_size) && clb_divides(group_size / loaders, lines);
}

bool clb_runs_along_k(const clb_view *operand) {
  return !clb_view_is_column_major(operand);
}

bool clb_reads_in_vectors(const clb_view *operand, int width) {
  return clb_runs_along_k(operand) ? clb_view_rows_are_aligned(operand, width)
                                   : clb_view_cols_are_aligned(operand, width);
}

void clb_tiling_start(clb_kernel *kernel, const char *file, const clb_gemm_problem *gemm,
                      const clb_tiling *tiling) {
  const clb_tile_side *m = &tiling->m;
  const clb_tile_side *n = &tiling->n;
  clb_product_kernel_init(kernel, file, "gemm", gemm);
  clb_define(kernel, "TILE_M", m->tile);
  clb_define(kernel, "TILE_N", n->tile);
  clb_define(kernel, "ITEMS_M", m->items);
  clb_define(kernel, "ITEMS_N", n->items);
  clb_define(kernel, "WIDTH_M", m->width);
  clb_define(kernel, "WIDTH_N", n->width);
  clb_define(kernel, "SPREAD_M", m->is_spread);
  clb_define(kernel, "SPREAD_N", n->is_spread);
  // Left alone, NVIDIA's compiler takes a few registers too many for two such groups on one unit.
  const bool is_large = m->tile == 128 && n->tile == 128 && m->items * n->items == 256;
  const bool holds_little = m->is_staged && n->is_staged && tiling->depth <= 8;
  if (is_large && holds_little && clb_accumulator_size(gemm) == 4)
    clb_define(kernel, "MAX_REGISTERS", 128);
  clb_pass_gemm(kernel, gemm);
}

enum { STAGED, ALONG_K, ALIGNED, LOADERS, WIDTH, PAD, NAME_COUNT };

static void define_operand(clb_kernel *kernel, const char *const names[NAME_COUNT],
                           const clb_view *operand, const clb_tile_side *side, bool has_edges) {
  clb_define(kernel, names[STAGED], side->is_staged);
  clb_define(kernel, names[ALONG_K], has_edges && clb_runs_along_k(operand));
  clb_define(kernel, names[ALIGNED], !has_edges || clb_reads_in_vectors(operand, side->load_width));
  clb_define(kernel, names[LOADERS], side->loaders);
  clb_define(kernel, names[WIDTH], side->load_width);
  clb_define(kernel, names[PAD], side->pad);
}

static void define_triangle(clb_kernel *kernel, const clb_gemm_problem *gemm) {
  if (gemm->triangle == CLB_OUTPUT_TRIANGLE) clb_define(kernel, "C_TRIANGLE", gemm->c.triangle);
  if (!clb_has_mirrored_input(gemm)) return;
  clb_define(kernel, "MIRROR", gemm->a.triangle ? gemm->a.triangle : -gemm->b.triangle);
  clb_define(kernel, "MIRRORS_B", !gemm->a.triangle);
  clb_define(kernel, "HERMITIAN", gemm->triangle == CLB_HERMITIAN_INPUT);
}

clb_status clb_tiling_run(clb_call *call, const clb_gemm_problem *whole, const clb_tiling *tiling,
                          int64_t slice_depth) {
  static const char *const a_names[] = {"A_STAGED",  "A_ALONG_K", "A_ALIGNED",
                                        "A_LOADERS", "A_WIDTH",   "A_PAD"};
  static const char *const b_names[] = {"B_STAGED",  "B_ALONG_K", "B_ALIGNED",
                                        "B_LOADERS", "B_WIDTH",   "B_PAD"};
  slice_depth = clb_shorten_slices(slice_depth, clb_longest_sum(whole), tiling->depth);
  clb_gemm_problem gemm;
  const int64_t slices = clb_ceil_div(whole->a.cols, slice_depth);
  CLB_TRY(clb_slices_begin(call, whole, tiling->merges ? 1 : slices, &gemm));
  const clb_view b_turned = clb_view_transpose(gemm.b);
  const int64_t local_bytes = call->queue->device->local_bytes;

  clb_kernel kernel;
  clb_tiling_start(&kernel, "gemm/portable/tiling.cl", &gemm, tiling);
  clb_define(&kernel, "TILE_K", tiling->depth);
  clb_define(&kernel, "UNROLL_K", tiling->unroll);
  clb_define(&kernel, "STAGES", 2 * clb_tiling_bytes(tiling, &gemm) < local_bytes ? 2 : 1);
  clb_define(&kernel, "EDGES", tiling->has_edges);
  define_triangle(&kernel, whole);
  define_operand(&kernel, a_names, &gemm.a, &tiling->m, tiling->has_edges);
  define_operand(&kernel, b_names, &b_turned, &tiling->n, tiling->has_edges);
  clb_pass_int(&kernel, gemm.a.conjugate);
  clb_pass_int(&kernel, gemm.b.conjugate);
  clb_pass_int(&kernel, clb_view_rows_are_aligned(&gemm.c, tiling->n.width));
  clb_pass_int(&kernel, slice_depth);
  const int64_t tasks = slices * clb_tile_count(&whole->c, tiling->m.tile, tiling->n.tile);
  const int64_t task_bytes = clb_accumulator_size(whole) * tiling->m.tile * tiling->n.tile;
  CLB_TRY(clb_pass_merging(call, &kernel, tiling->merges ? tasks * task_bytes : 0));
  CLB_TRY(clb_launch(call, &kernel, tasks, tiling->m.items * tiling->n.items));
  return clb_slices_end(call, whole, &gemm);
}
