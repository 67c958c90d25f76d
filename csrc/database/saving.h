// Changes to the user's saved rows. Each is atomic, waits for those of other processes, and takes
// effect at the next call.
#pragma once

#include "database/table.h"

// Adds rows to the device's file, whose path it gives.
clb_status clb_save_rows(const clb_device *device, const clb_row *rows, int count,
                         char path[CLB_PATH_SIZE]);
// Removes rows from every file of the device. A file that cannot be read stays, with a warning.
clb_status clb_drop_rows(const clb_device *device, bool (*drops)(void *context, const clb_row *row),
                         void *context);
// Adds the text of one file with all of the device's saved rows, and returns their count.
int clb_print_saved(const clb_device *device, clb_text *text);
