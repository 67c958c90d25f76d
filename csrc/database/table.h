// One file of the database: a heading that says which devices it speaks of, and then rows.
#pragma once

#include "database/choice.h"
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

// Skips damaged rows, with warnings that quote `path`. Fails if the heading is damaged or the
// format is newer. The caller frees the rows, unless it fails.
clb_status clb_table_parse(const char *path, const char *text, clb_table *table);

// Adds a file's new text to `updated`: every line of the old one as it is, but for those that the
// row replaces, and then the row. Blank old text gets a heading; another device's is refused.
clb_status clb_table_update(const char *path, const char *text, const clb_device *device,
                            const clb_row *row, clb_text *updated);
