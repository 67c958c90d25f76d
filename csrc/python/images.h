// The routines on images, which extras.c lists.
#pragma once

#include "python/call.h"

extern clbpy_routine clbpy_im2col_routine, clbpy_col2im_routine, clbpy_convgemm_routine;
