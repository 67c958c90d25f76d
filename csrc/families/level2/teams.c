#include "families/level2/teams.h"

#include "families/split_k.h"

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

clb_status clb_run_structured_gemv(clb_call *call, const clb_problem *problem, int group_size,
                                   int turns, int in_flight) {
  const clb_lines lines = clb_lines_of(&problem->a, &problem->structure);
  const bool has_teams =
      group_size * clb_number_size(problem) <= call->stream.queue->device->local_bytes;
  const int64_t terms = clb_min(problem->a.cols, lines.before + 1 + lines.after);
  const int lanes = has_teams ? clb_team_size(&lines, terms, group_size) : 1;

  clb_kernel kernel;
  clb_kernel_init(&kernel, "level2/gemv.cl", "gemv", problem->a.dtype, problem->c.dtype);
  clb_define(&kernel, "WGS1", group_size);
  clb_define(&kernel, "WPT1", turns);
  clb_define(&kernel, "UNROLL1", in_flight);
  clb_define(&kernel, "HAS_TEAMS", has_teams);
  clb_define(&kernel, "HAS_LONG_SUMS", terms / lanes > clb_longest_sum(problem));
  clb_pass_lines(&kernel, &lines);
  clb_pass_column(&kernel, &problem->b);
  clb_pass_view(&kernel, &problem->c);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->alpha);
  clb_pass_scalar(&kernel, problem->a.dtype, problem->beta);
  clb_pass_int(&kernel, problem->a.rows);
  clb_pass_int(&kernel, problem->a.cols);
  clb_pass_int(&kernel, lanes);
  clb_pass_int(&kernel, clb_lines_run_diagonally(&lines));
  const int64_t groups = clb_ceil_div(problem->a.rows, (int64_t)group_size / lanes * turns);
  return clb_launch(&call->stream, &kernel, groups, group_size);
}
