// The checks that every routine makes before it changes anything.
#pragma once

#include "families/problem.h"
#include "runtime/device.h"

// Checks the dtypes, the shapes, and that the output's elements are distinct.
clb_status clb_check_problem(const clb_device *device, const clb_problem *problem);

// Parts of that, for routines that check their own shapes.
clb_status clb_check_scalars(const char *routine, const clb_problem *problem);
clb_status clb_check_writable(const char *routine, const char *name, const clb_view *output);
