// One file of the database: a heading that says which devices it speaks of, and then rows.
#pragma once

#include "database/row.h"

enum { CLB_TABLE_FORMAT = 1, CLB_MAX_TABLE_BYTES = 4 << 20 };

// As slugs. What is empty matches every device.
typedef struct {
  char device[CLB_NAME_SIZE];
  char architecture[CLB_NAME_SIZE];
  char vendor[CLB_NAME_SIZE];
  char type[CLB_NAME_SIZE];
} clb_heading;

typedef struct {
  clb_heading heading;
  clb_row *rows;
  int row_count;
} clb_table;

clb_heading clb_heading_of(const clb_device *device);
// How closely a file's heading speaks of a device's: CLB_FROM_LIMITS if not at all.
clb_source clb_heading_match(const clb_heading *file, const clb_heading *device);

// A failure frees the rows.
clb_status clb_table_add(clb_table *table, const clb_row *row);
// Skips damaged rows, and if it `warns`, quotes `path`. Fails if the heading is damaged or the
// format is newer. The caller frees the rows, unless it fails.
clb_status clb_table_parse(const char *path, const char *text, bool warns, clb_table *table);
// Reads and parses a file. A blank one has no heading and no rows.
clb_status clb_table_load(const char *path, bool warns, clb_table *table);
