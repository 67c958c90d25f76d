// From a program's description to its kernel, by way of the disk cache.
#pragma once

#include "runtime/program/program.h"

// The caller releases *kernel. *was_cached says whether its program came from the disk.
clb_status clb_compile(clb_queue *queue, const clb_program *program, bool is_trial,
                       cl_kernel *kernel, bool *was_cached);
