// Products with a vector in which a team of work-items sums each result. See
// kernels/level2/teams.cl.
#pragma once

#include "families/level2/lines.h"

// The work-items of a team that sums about so many terms. It divides the group's size.
int clb_team_size(const clb_lines *lines, int64_t terms, int group_size);

// Xgemv's way with a structured matrix, under that family's parameters.
clb_status clb_run_structured_gemv(clb_call *call, const clb_problem *problem, int group_size,
                                   int turns, int in_flight);
