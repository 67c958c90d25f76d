// Xdot: reductions in two passes. See kernels/reduce/xdot.cl.

#include "ops/reduce/reduce.h"

enum { WGS1, WGS2 };

static const clb_parameter parameters[] = {
    [WGS1] = {"WGS1", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024)},
    [WGS2] = {"WGS2", 1, 8192, CLB_VALUES(32, 64, 128, 256, 512, 1024)},
};

enum {
  PIECE_BYTES = 16,
  MAX_PIECE = 8,          // elements
  PIECES = 4,             // that a work-item loads at once
  ITEMS_PER_UNIT = 1024,  // what a unit holds at once. More would add a wave, and partial results
  MOST_TILES = 1024,      // for one work-group, as long sums lose digits
  FEW_TILES = 4,          // take one work-group less time than a second launch would
  NEIGHBOURS = 256,       // results that share the reads of lines with gaps
};

static clb_parameters defaults(const clb_device *device, const clb_problem *problem) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int64_t room = device->local_bytes / clb_partial_bytes(reduce);
  const int first =
      clb_group_size(device, (int)clb_min(clb_reads_across(reduce) ? 512 : 256, room));
  return (clb_parameters){{[WGS1] = first, [WGS2] = (int)clb_min(first, 256)}};
}

static const char *violation(const clb_device *device, const clb_problem *problem,
                             const int *values) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  if (values[WGS1] > device->max_group_size) return "WGS1 exceeds the device's work-group size";
  if (values[WGS2] > device->max_group_size) return "WGS2 exceeds the device's work-group size";
  if (clb_max(values[WGS1], values[WGS2]) * clb_partial_bytes(reduce) > device->local_bytes) {
    return "the partial results of WGS1 or WGS2 work-items exceed the device's local memory";
  }
  return NULL;
}

static int piece_size(const clb_reduce_problem *reduce) {
  return (int)clb_min(MAX_PIECE, PIECE_BYTES / (int)clb_dtype_size(clb_dtype_of(&reduce->base)));
}

// As in kernels/reduce/xdot.cl.
typedef enum { ALONG, IN_VECTORS, ACROSS, OF_PARTIALS } reading;

static reading reading_of(const clb_reduce_problem *reduce) {
  if (clb_reads_across(reduce)) return ACROSS;
  const int width = piece_size(reduce);
  for (int t = 0; t < reduce->row->arity; t++) {
    if (t == CLB_Y && !reduce->is_flat && reduce->lines[t].row_stride == 0) continue;
    if (!clb_is_aligned(&reduce->lines[t], &reduce->reduced, t, width) ||
        !clb_is_aligned(&reduce->lines[t], &reduce->kept, t, width)) {
      return ALONG;
    }
  }
  return IN_VECTORS;
}

typedef struct {
  reading reads;
  int group_size, team_size;
  int64_t blocks;  // of as many results as a work-group has teams
} pass;

static pass plan_pass(const clb_reduce_problem *reduce, reading reads, int group_size,
                      int64_t items) {
  if (reads == ACROSS)
    items = clb_min(items, group_size / clb_min(reduce->kept.at->size, NEIGHBOURS));
  const int team_size = reduce->is_flat ? group_size : clb_team_for(group_size, items);
  return (pass){reads, group_size, team_size,
                clb_ceil_div(reduce->kept.size, group_size / team_size)};
}

// Every part of a result gets the same number of tiles, or one fewer.
static int64_t count_parts(const clb_device *device, const clb_reduce_problem *reduce, pass first,
                           int64_t items) {
  const int64_t tiles = reduce->reduced.size * clb_ceil_div(items, first.team_size);
  if (tiles <= FEW_TILES) return 1;
  const int64_t groups = (int64_t)device->compute_units * (ITEMS_PER_UNIT / first.group_size);
  // The second pass must not have long sums either.
  const int64_t wanted =
      clb_clamp(groups / first.blocks, 1, (int64_t)MOST_TILES * first.group_size);
  return clb_ceil_div(tiles, clb_min(clb_ceil_div(tiles, wanted), MOST_TILES));
}

static clb_status launch(clb_call *call, const clb_reduce_problem *reduce, pass plan,
                         clb_buffer partials, int64_t parts) {
  clb_kernel kernel;
  clb_reduce_kernel_init(&kernel, "reduce/xdot.cl", reduce, partials, parts);
  clb_define(&kernel, "WGS", plan.group_size);
  clb_define(&kernel, "PIECES", PIECES);
  clb_define(&kernel, "VW", piece_size(reduce));
  clb_pass_int_pair(&kernel, (int)plan.reads, plan.team_size);
  return clb_launch(call, &kernel, plan.blocks * (plan.reads == OF_PARTIALS ? 1 : parts),
                    plan.group_size);
}

static clb_status run(clb_call *call, const clb_problem *problem, const int *values) {
  const clb_reduce_problem *reduce = clb_as_reduce(problem);
  const int64_t items = clb_ceil_div(reduce->lines[CLB_X].rows, PIECES * piece_size(reduce));
  const pass first = plan_pass(reduce, reading_of(reduce), values[WGS1], items);
  const int64_t parts = count_parts(call->queue->device, reduce, first, items);
  clb_buffer partials;
  CLB_TRY(clb_take_partials(call, reduce, parts, &partials));
  CLB_TRY(launch(call, reduce, first, partials, parts));
  if (parts == 1) return CLB_OK;
  return launch(call, reduce, plan_pass(reduce, OF_PARTIALS, values[WGS2], parts), partials, parts);
}

const clb_family clb_xdot = {
    .name = "Xdot",
    .operation = &clb_reduce_operation,
    .parameters = parameters,
    .parameter_count = CLB_COUNT(parameters),
    .tuning_shape = {.m = 1, .n = 1 << 21, .k = 1, .batch = 1},
    .is_staged = true,
    .fit = clb_fair_fit,
    .defaults = defaults,
    .violation = violation,
    .run = run,
};
