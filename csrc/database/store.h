// The tables that are shipped, and those that the user has in the folder CLBLAST_DATABASE. There,
// each device has a file of its own, which clblast/_saved_rows.py writes. Any other file is the
// user's, such as a backup, and is only read.
#pragma once

#include "database/table.h"

// The path of the device's own file, which need not exist.
clb_status clb_own_file(const clb_device *device, char path[CLB_PATH_SIZE]);

// The rest needs clb_database_lock.

// Visits the rows that speak of the device, in the order of their files' names. Of the saved files,
// the device's own comes last, and a row that a later file replaces is left out.
typedef void clb_row_visitor(void *context, const clb_row *row, clb_source source,
                             const char *path);
void clb_store_visit(const clb_device *device, clb_row_visitor *visit, void *context);
// The next visit reads the saved files again.
void clb_store_forget_saved(void);
