// The routines of level 3.
#include "python/call.h"

clbpy_routine *const clbpy_level3_routines[] = {NULL};
