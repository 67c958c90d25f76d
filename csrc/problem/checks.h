// The checks that routines make before they change anything. Errors start with the routine's name,
// unless that is NULL.
#pragma once

#include "problem/problem.h"
#include "runtime/device/device.h"

// Refuses a dtype that the device cannot compute in.
clb_status clb_check_arithmetic(const clb_device *device, const char *routine, clb_dtype dtype);
// Refuses complex scalars for real operands.
clb_status clb_check_scalars(const char *routine, clb_dtype dtype, clb_scalar alpha,
                             clb_scalar beta);
// Refuses a view whose dtype or shape is not that of `like`, or of one column.
clb_status clb_check_like(const char *routine, const char *name, const clb_view *view,
                          clb_view like);
clb_status clb_check_vector(const char *routine, const char *name, const clb_view *vector,
                            int64_t length, clb_dtype dtype);
// Refuses an output whose elements are not distinct.
clb_status clb_check_writable(const char *routine, const char *name, const clb_view *output);
