// The checks that every routine makes before it changes anything.
#pragma once

#include "families/problem.h"
#include "runtime/device.h"

// Checks the dtypes, the shapes, and that the output's elements are distinct.
clb_status clb_check_problem(const clb_device *device, const clb_problem *problem);
