#include "ops/map/loops.h"

int clb_merge_axes(const clb_tensor *const tensors[CLB_PLACES], int leader, uint32_t axes,
                   clb_loop loops[CLB_MAX_AXES]) {
  clb_joined_axes joined[CLB_MAX_AXES];
  const int count = clb_join_axes(tensors, CLB_PLACES, leader, axes, joined);
  loops[0] = (clb_loop){.size = 1};
  for (int i = 0; i < count; i++) {
    loops[i].size = joined[i].size;
#pragma GCC unroll 4
    for (int t = 0; t < CLB_PLACES; t++)
      loops[i].strides[t] = clb_stride_along(tensors[t], joined[i].innermost);
  }
  return count;
}

void clb_set_loops(clb_loops *to, const clb_loop *loops, int count) {
  to->size = 1;
  for (to->count = 0; to->count < count; to->count++) {
    to->at[to->count] = loops[to->count];
    to->size *= loops[to->count].size;
  }
}

bool clb_is_aligned(const clb_view *line, const clb_loops *loops, int place, int width) {
  int64_t starts = line->offset;
  for (int i = 0; i < loops->count; i++) starts |= loops->at[i].strides[place];
  const uintptr_t host = (uintptr_t)line->buffer.host;
  return line->row_stride == 1 && (starts & (width - 1)) == 0 &&
         (!host || host % (width * clb_dtype_size(line->dtype)) == 0);
}

void clb_pass_steps(clb_kernel *kernel, const clb_view lines[CLB_PLACES]) {
  int conjugates = 0;
  int64_t offsets[CLB_PLACES];
  int64_t steps[CLB_PLACES];
  for (int t = 0; t < CLB_PLACES; t++) {
    conjugates |= lines[t].conjugate << t;
    offsets[t] = lines[t].offset;
    steps[t] = lines[t].row_stride;
  }
  clb_pass_int(kernel, conjugates);
  clb_pass_struct(kernel, offsets, sizeof offsets);
  clb_pass_struct(kernel, steps, sizeof steps);
}

int clb_team_for(int group_size, int64_t wanted) {
  const int64_t teams = clb_floor_power_of_two(group_size / clb_max(wanted, 1));
  return group_size / (int)clb_min(teams, clb_lowest_bit(group_size));
}
