// From a checked problem to its launches: choosing a family, proving it, falling back from it, and
// cutting the problem into panels where its workspace would be too large, or its launch too long.
#pragma once

#include "blas/blas.h"

// The problem must be as families/problem.h says, but that of a basic operation may be of any size.
clb_status clb_dispatch(clb_request *request, const clb_problem *problem);
// The bytes of temporary memory that a call on these operands may take.
int64_t clb_workspace_limit(const clb_device *device, const clb_problem *problem);
