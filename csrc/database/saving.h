// Changes to the user's saved rows. Each is atomic, waits for those of other processes, and takes
// effect at the next call.
#pragma once

#include "database/table.h"

// Adds rows to the device's own file, whose path it gives.
clb_status clb_save_rows(const clb_device *device, const clb_row *rows, int count,
                         char path[CLB_PATH_SIZE]);
// Removes rows from that file, and from no other.
clb_status clb_drop_rows(const clb_device *device, bool (*drops)(void *context, const clb_row *row),
                         void *context);
// As clb_store_visit_saved, but takes the lock.
void clb_visit_saved_rows(const clb_device *device,
                          void (*visit)(void *context, const clb_row *row, const char *path),
                          void *context);
