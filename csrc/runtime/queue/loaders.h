// Sharing handles with another ICD loader in the process, such as the one in pyopencl's wheels.
//
// Under version 2 of cl_khr_icd, a loader gives a driver its dispatch data, which each object then
// inherits from its parent. An older loader gives none, and a newer one that starts later would
// crash on the objects that were made in the meantime.
#pragma once

#include "runtime/queue/queue.h"

// Gives the device's dispatch data to the queue, its context and a buffer, if they have none. The
// other loader must have started. `buffer` may be NULL.
clb_status clb_share_with_other_loader(const clb_queue *queue, cl_mem buffer);
