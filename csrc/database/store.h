// The tables that are shipped, and those that the user has saved in the folder CLBLAST_DATABASE.
#pragma once

#include "database/table.h"

bool clb_saved_folder(char folder[CLB_PATH_SIZE]);  // false if there is none

// The rest needs clb_database_lock.

// Visits the rows that speak of the device, in their files' order.
void clb_store_visit(const clb_device *device,
                     void (*visit)(void *context, const clb_row *row, clb_source source),
                     void *context);
// The next visit reads the saved files again.
void clb_store_forget_saved(void);
