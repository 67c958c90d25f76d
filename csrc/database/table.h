// One file of the database: a heading that says which devices it speaks of, and then rows.
#pragma once

#include "database/row.h"
#include "problem/family.h"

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

// Reads and parses a file, as above. A blank one has no heading and no rows.
clb_status clb_table_load(const char *path, clb_table *table);
// Reads a file's text, which the caller frees.
clb_status clb_table_read(const char *path, char **text);
bool clb_table_is_of(const clb_table *table, const clb_device *device);
void clb_heading_print(clb_text *text, const clb_device *device);

typedef struct {
  const clb_row *added;
  int added_count;
  bool (*drops)(void *context, const clb_row *row);  // may be NULL
  void *context;
} clb_edit;

// Adds a file's new text to `updated`: every line of the old one as it is, but for the rows that
// are dropped or replaced, and then the added rows. Blank old text gets a heading; another device's
// is refused.
clb_status clb_table_update(const char *path, const char *text, const clb_device *device,
                            const clb_edit *edit, clb_text *updated);
// Whether a file's text has more than a heading, if only a comment.
bool clb_table_has_body(const char *text);
