// The routines of level 2.
#include "python/call.h"

clbpy_routine *const clbpy_level2_routines[] = {NULL};
