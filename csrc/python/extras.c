// The routines that reference BLAS lacks.
#include "python/call.h"

clbpy_routine *const clbpy_extra_routines[] = {NULL};
