// Products with a vector in which a team of work-items sums each result. See
// kernels/lines/teams.cl.
#pragma once

#include "ops/lines/lines.h"

// The work-items of a team that sums about so many terms. It divides the group's size.
int clb_team_size(const clb_lines *lines, int64_t terms, int group_size);
