// The routines of level 1.
#include "python/call.h"

clbpy_routine *const clbpy_level1_routines[] = {NULL};
