#include "ops/lines/teams.h"

enum {
  TERMS_PER_LANE = 4,
  MOST_LANES = 32,
  LEAST_NEIGHBOURS = 16,  // results that share the reads of a line or a diagonal
};

int clb_team_size(const clb_lines *lines, int64_t terms, int group_size) {
  const bool reads_across = clb_lines_are_added(lines) || clb_lines_run_diagonally(lines);
  const int64_t most = reads_across ? group_size / LEAST_NEIGHBOURS : MOST_LANES;
  int lanes =
      (int)clb_floor_power_of_two(clb_min(terms / TERMS_PER_LANE, clb_min(most, MOST_LANES)));
  while (group_size % lanes != 0) lanes /= 2;
  return lanes;
}
