// From a problem to its launches: choosing a family, falling back from it, and cutting the problem
// into panels where its workspace would be too large, or its launch too long.
#pragma once

#include "problem/family.h"

// Checks a problem, lowers it and enqueues its work. It changes the descriptor, and if it refuses
// the problem, nothing else. The output may overlap the inputs.
clb_status clb_solve(clb_call *call, clb_problem *problem);

// The rest take a problem in the form that its operation's families do, but of any size.
clb_status clb_dispatch(clb_call *call, const clb_problem *problem);
// The same for a family's own step, such as packing an operand.
clb_status clb_dispatch_step(clb_call *call, const clb_problem *problem);
// For a problem that few families serve, and that cannot be cut. It is left undone unless the
// chosen family `accepts` it, and it fits the workspace and the time of a launch.
clb_status clb_try_dispatch(clb_call *call, const clb_problem *problem, bool *is_done);

// The bytes of temporary memory that a call may take for a problem.
int64_t clb_workspace_limit(const clb_device *device, const clb_problem *problem);
