// What the products, axpy and scal need beyond the common path of a call.
#pragma once

#include "python/call.h"

// products.c

// Whether it is c = alpha a b + beta c, on matrices.
bool clbpy_is_product(const clbpy_routine *routine);

// streamed.c: for a call that has been checked, in the place of staging, running and delivering.

bool clbpy_should_stream(const clbpy_call *call);
PyObject *clbpy_stream(clbpy_call *call);

// factor.c: an alpha that may be an Array of one element.

enum { CLBPY_FACTOR = CLBPY_OWN };  // its place in a signature

// Reads it into the call's alpha, unless the device can read it.
bool clbpy_read_factor(clbpy_call *call);
// False where it has been read. Needs no GIL.
bool clbpy_find_factor(const clbpy_call *call, clb_view *factor);

// promotion.c

// Refuses a complex scalar where the operands are real, or the routine has `real_trait`.
bool clbpy_check_scalar(const clbpy_call *call, const char *name, clb_scalar value,
                        unsigned real_trait);
