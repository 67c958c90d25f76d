// From a program's description to a built program, by way of the disk cache.
#pragma once

#include "runtime/program.h"

// The caller releases *built. *was_cached says whether it came from the disk.
clb_status clb_compile(clb_queue *queue, const clb_program *program, bool is_trial,
                       cl_program *built, bool *was_cached);
