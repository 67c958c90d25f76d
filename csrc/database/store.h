// The tables that are shipped, and those that the user has in the folder CLBLAST_DATABASE. There,
// each device has a file of its own, which saving writes. Any other file is the user's, such as a
// backup, and is only read.
#pragma once

#include "database/table.h"

// The path of the device's own file, which need not exist.
clb_status clb_own_file(const clb_device *device, char path[CLB_PATH_SIZE]);

// The rest needs clb_database_lock.

// Visits the rows that speak of the device, in their files' order. Of the saved files, the device's
// own comes last, and a row that a later file replaces is left out.
void clb_store_visit(const clb_device *device,
                     void (*visit)(void *context, const clb_row *row, clb_source source),
                     void *context);
// Visits the saved rows alone, each with its file's path.
void clb_store_visit_saved(const clb_device *device,
                           void (*visit)(void *context, const clb_row *row, const char *path),
                           void *context);
// The next visit reads the saved files again.
void clb_store_forget_saved(void);
