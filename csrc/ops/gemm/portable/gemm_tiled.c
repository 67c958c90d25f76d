// GemmTiled: products that a large square tile serves badly. The tile is any rectangle, the
// operands are read as they are, and k is split until each compute unit has GROUPS_PER_UNIT groups.

#include "ops/gemm/portable/gemm_tiled.h"

#include "ops/gemm/gemm.h"
#include "ops/gemm/portable/tiling.h"
#include "ops/gemm/split_k.h"

enum { TILE_M, TILE_N, TILE_K, ITEMS_M, ITEMS_N, GROUPS_PER_UNIT };
// One work-group merges all of a tile's slices. Past these bounds, a second launch is quicker.
enum { MOST_MERGED_BYTES = 256 << 10, LONGEST_MERGED_SLICE = 384 };

static const clb_parameter parameters[] = {
    [TILE_M] = {"TILE_M", 1, 256, CLB_VALUES(16, 32, 48, 64, 128, 256)},
    [TILE_N] = {"TILE_N", 1, 256, CLB_VALUES(16, 32, 48, 64, 128, 256)},
    [TILE_K] = {"TILE_K", 1, 64, CLB_VALUES(8, 16, 32)},
    [ITEMS_M] = {"ITEMS_M", 1, 64, CLB_VALUES(4, 8, 16, 32)},
    [ITEMS_N] = {"ITEMS_N", 1, 64, CLB_VALUES(4, 8, 16, 32)},
    [GROUPS_PER_UNIT] = {"GROUPS_PER_UNIT", 0, 64, CLB_VALUES(0, 1, 2, 4, 8)},
};

// The largest power of two that divides a length, up to `most`.
static int even_share(int length, int most) {
  return (int)clb_min(clb_lowest_bit(length), most);
}

static clb_tile_side side_of(const clb_view *operand, int tile, int items, const int *v) {
  const int group_size = v[ITEMS_M] * v[ITEMS_N];
  const int widest = clb_vector_width(clb_dtype_widened(operand->dtype));
  const bool along_k = clb_runs_along_k(operand);
  const int line = along_k ? v[TILE_K] : tile;
  // Where vectors cannot be read, neighbouring work-items take neighbouring elements.
  const int load_width = clb_reads_in_vectors(operand, widest) ? even_share(line, widest) : 1;
  return (clb_tile_side){.tile = tile,
                         .items = items,
                         .width = even_share(tile / items, widest),
                         .is_spread = true,
                         .is_staged = true,
                         .loaders = even_share(line / load_width, group_size),
                         .load_width = load_width,
                         .pad = widest};
}

static clb_tiling tiling_of(const clb_gemm_problem *gemm, const int *v) {
  const clb_view b_turned = clb_view_transpose(gemm->b);
  clb_tiling tiling = {.m = side_of(&gemm->a, v[TILE_M], v[ITEMS_M], v),
                       .n = side_of(&b_turned, v[TILE_N], v[ITEMS_N], v),
                       .depth = v[TILE_K],
                       .unroll = (int)clb_min(v[TILE_K], 16),
                       .has_edges = true};
  // After a short sum the stores count most. Where they cannot be vectors, neighbouring work-items
  // should hold neighbouring columns.
  if (gemm->a.cols < CLB_TILED_LEAST_SPLIT_K &&
      !clb_view_rows_are_aligned(&gemm->c, tiling.n.width)) {
    tiling.n.width = 1;
  }
  return tiling;
}

static int64_t sum_bytes(const clb_gemm_problem *gemm, const int *v) {
  return clb_accumulator_size(gemm) * (v[TILE_M] / v[ITEMS_M]) * (v[TILE_N] / v[ITEMS_N]);
}

static clb_fit fit(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (device->type == CLB_CPU) return CLB_POOR_FIT;
  // Packing pays only where each packed element is used often, by enough tiles to fill the device.
  const clb_view *c = &gemm->c;
  const bool is_large = clb_min(clb_min(c->rows, c->cols), gemm->a.cols) >= 1024 &&
                        clb_tile_count(c, 128, 128) >= device->compute_units;
  return is_large ? CLB_POOR_FIT : CLB_GOOD_FIT;
}

static const char *violation(const clb_device *device, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  if (!clb_is_power_of_two((int64_t)v[ITEMS_M] * v[ITEMS_N] * v[TILE_K])) {
    return "ITEMS_M, ITEMS_N and TILE_K must be powers of two";
  }
  if (!clb_divides(v[ITEMS_M], v[TILE_M])) return "ITEMS_M must divide TILE_M";
  if (!clb_divides(v[ITEMS_N], v[TILE_N])) return "ITEMS_N must divide TILE_N";
  if (v[ITEMS_M] * v[ITEMS_N] > device->max_group_size) {
    return "ITEMS_M x ITEMS_N exceeds the device's work-group size";
  }
  if (sum_bytes(gemm, v) > 512) {
    return "TILE_M / ITEMS_M x TILE_N / ITEMS_N results exceed 512 bytes for a work-item";
  }
  const clb_tiling tiling = tiling_of(gemm, v);
  if (clb_tiling_bytes(&tiling, gemm) <= device->local_bytes) return NULL;
  return "TILE_K x (TILE_M + TILE_N) elements exceed the device's local memory";
}

static bool is_pointless(const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const int group_size = v[ITEMS_M] * v[ITEMS_N];
  const int64_t fetched = (int64_t)(v[TILE_M] + v[TILE_N]) * v[TILE_K] / group_size;
  return group_size < 64 || group_size > 512 || fetched * clb_accumulator_size(gemm) > 192 ||
         v[TILE_M] > clb_max(16, 2 * gemm->c.rows) || v[TILE_N] > clb_max(16, 2 * gemm->c.cols);
}

static int64_t most_slices(const clb_gemm_problem *gemm) {
  return gemm->a.cols < CLB_TILED_LEAST_SPLIT_K ? 1 : gemm->a.cols / CLB_TILED_LEAST_SLICE;
}

// The largest tile that the shape fills and that still gives every compute unit work.
static void choose_tile(const clb_device *device, const clb_gemm_problem *gemm, int *v) {
  const clb_view *c = &gemm->c;
  // After a short sum, smaller tiles overlap more of their stores with others' work.
  const int largest =
      clb_accumulator_size(gemm) == 4 && gemm->a.cols >= CLB_TILED_LEAST_SLICE ? 128 : 64;
  v[TILE_M] = (int)clb_clamp(clb_ceil_power_of_two(c->rows), 16, largest);
  v[TILE_N] = (int)clb_clamp(clb_ceil_power_of_two(c->cols), 16, largest);
  while (clb_max(v[TILE_M], v[TILE_N]) > 32) {
    const int64_t tiles = clb_tile_count(c, v[TILE_M], v[TILE_N]);
    const bool is_wasteful = 4 * tiles * v[TILE_M] * v[TILE_N] > 5 * clb_view_size(c) &&
                             clb_max(v[TILE_M], v[TILE_N]) > 64;
    // Fewer slices leave less to add up, so a large tile must need few.
    const int64_t slices =
        clb_min(most_slices(gemm), clb_max(4, gemm->a.cols / CLB_TILED_LEAST_SPLIT_K));
    if (!is_wasteful && tiles * slices >= 3L * device->compute_units / 2) break;
    v[v[TILE_M] >= v[TILE_N] ? TILE_M : TILE_N] /= 2;
  }
}

// A tile of 64 rows would waste up to half of its work.
static bool suits_48_rows(const clb_device *device, const clb_gemm_problem *gemm) {
  const clb_view *c = &gemm->c;
  return c->rows > 32 && c->rows <= 48 && clb_accumulator_size(gemm) == 4 &&
         device->max_group_size >= 128 &&
         clb_tile_count(c, 48, 128) * most_slices(gemm) >= 4L * device->compute_units;
}

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  clb_parameters chosen = {0};
  int *v = chosen.values;
  choose_tile(device, gemm, v);
  // Up to 8 x 8 results for a work-item, in groups of 128 where that is enough.
  const int area = v[TILE_M] * v[TILE_N];
  const bool is_largest = area * clb_accumulator_size(gemm) > 32 << 10;
  v[ITEMS_M] = is_largest || v[TILE_M] > v[TILE_N] || area == 64 * 64 ? 16 : 8;
  v[ITEMS_N] = is_largest || (v[ITEMS_M] == 8 && v[TILE_N] > 16) ? 16 : 8;
  // A small tile's steps wait for memory, so they are longer.
  v[TILE_K] = is_largest ? 8 : area * clb_accumulator_size(gemm) <= 4 << 10 ? 32 : 16;
  v[GROUPS_PER_UNIT] = area > 64 * 64 ? 2 : area == 64 * 64 ? 3 : 4;
  if (suits_48_rows(device, gemm)) chosen = (clb_parameters){{48, 128, 16, 4, 32, 4}};
  while (violation(device, problem, v) && v[TILE_M] * v[TILE_N] * v[TILE_K] > 1) {
    for (int i = TILE_M; i <= ITEMS_N; i++) v[i] = (int)clb_max(1, v[i] / 2);
  }
  return chosen;
}

static int64_t most_merged_slices(const clb_device *device, const clb_gemm_problem *gemm,
                                  const int *v) {
  const int64_t tiles = clb_tile_count(&gemm->c, v[TILE_M], v[TILE_N]);
  if (!clb_can_merge(device, tiles * v[ITEMS_M] * v[ITEMS_N])) return 0;
  return clb_min(CLB_TILED_MOST_MERGED,
                 MOST_MERGED_BYTES / (clb_accumulator_size(gemm) * v[TILE_M] * v[TILE_N]));
}

// A triangle of c cannot be summed from slices.
static bool accepts(const clb_problem *problem) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  return clb_has_mirrored_input(gemm) ||
         (gemm->triangle == CLB_OUTPUT_TRIANGLE && most_slices(gemm) == 1);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *v) {
  const clb_gemm_problem *gemm = clb_as_gemm(problem);
  const clb_device *device = call->queue->device;
  const int64_t k = gemm->a.cols;
  const int64_t tiles = clb_tile_count(&gemm->c, v[TILE_M], v[TILE_N]);
  int64_t slices =
      clb_min(most_slices(gemm), (int64_t)device->compute_units * v[GROUPS_PER_UNIT] / tiles);
  const int64_t most_merged = slices > 1 ? most_merged_slices(device, gemm, v) : 0;
  if (k <= most_merged * LONGEST_MERGED_SLICE) slices = clb_min(slices, most_merged);

  clb_tiling tiling = tiling_of(gemm, v);
  const int64_t depth = clb_round_up(clb_ceil_div(k, clb_max(1, slices)), v[TILE_K]);
  tiling.merges = slices > 1 && slices <= most_merged && depth <= clb_longest_sum(gemm);
  return clb_tiling_run(call, gemm, &tiling, depth);
}

const clb_family clb_gemm_tiled = {
    .name = "GemmTiled",
    .operation = &clb_gemm_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 256, .n = 256, .k = 2048, .batch = 1},
    .follows_shape = true,
    .fit = fit,
    .defaults = defaults,
    .violation = violation,
    .is_pointless = is_pointless,
    .accepts = accepts,
    .run = run,
};
