#include "database/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 20 };  // for one file

static const char byte_order_mark[] = "\xef\xbb\xbf";

clb_heading clb_heading_of(const clb_device *device) {
  clb_heading heading;
  clb_slug(clb_span_of(device->name), heading.device, CLB_NAME_SIZE);
  // Some drivers give no name, and a heading without one would speak of other devices too.
  if (!heading.device[0]) clb_slug(clb_span_of("unnamed"), heading.device, CLB_NAME_SIZE);
  clb_slug(clb_span_of(device->architecture), heading.architecture, CLB_NAME_SIZE);
  clb_slug(clb_span_of(device->vendor), heading.vendor, CLB_NAME_SIZE);
  clb_slug(clb_span_of(clb_device_type_name(device->type)), heading.type, CLB_NAME_SIZE);
  return heading;
}

static bool allows(const char *wanted, const char *fact) {
  return wanted[0] == '\0' || strcmp(wanted, fact) == 0;
}

clb_source clb_heading_match(const clb_heading *file, const clb_heading *device) {
  if (!allows(file->type, device->type) || !allows(file->architecture, device->architecture)) {
    return CLB_FROM_LIMITS;
  }
  const bool allows_vendor = allows(file->vendor, device->vendor);
  if (allows_vendor && strcmp(file->device, device->device) == 0) return CLB_FROM_DEVICE;
  if (file->architecture[0] != '\0') return CLB_FROM_ARCHITECTURE;
  if (file->device[0] != '\0' || !allows_vendor) return CLB_FROM_LIMITS;
  return file->vendor[0] != '\0' ? CLB_FROM_VENDOR : CLB_FROM_TYPE;
}

typedef struct {
  const char *path;
  clb_span rest;
  int line_number;
} reader;

static reader start_reading(const char *path, const char *text) {
  const size_t mark = strlen(byte_order_mark);
  return (reader){path, clb_span_of(strncmp(text, byte_order_mark, mark) ? text : text + mark), 0};
}

// Takes the next line that has more than a comment, without that.
static bool next_line(reader *file, clb_span *line) {
  while (file->rest.start < file->rest.end) {
    clb_span whole = clb_take_line(&file->rest);
    *line = clb_take_until(&whole, '#');
    file->line_number++;
    if (!clb_span_is_blank(*line)) return true;
  }
  return false;
}

// Takes the next line if it is "key: value", where the key is one word.
static bool next_fact(reader *file, char key[CLB_WORD_SIZE], clb_span *value) {
  reader ahead = *file;
  if (!next_line(&ahead, value)) return false;
  clb_span before_colon = clb_take_until(value, ':');
  if (before_colon.end == value->end) return false;
  clb_take_word(&before_colon, key);
  if (!clb_span_is_blank(before_colon)) return false;
  *file = ahead;
  return true;
}

static clb_status read_format(reader *file) {
  char key[CLB_WORD_SIZE];
  char word[CLB_WORD_SIZE] = "";
  clb_span value;
  if (next_fact(file, key, &value) && clb_same_name(key, "format")) clb_take_word(&value, word);
  int64_t format = 0;
  if (clb_read_integer("format", word, &format) != CLB_OK || format < 1) {
    return clb_fail(CLB_FILE_ERROR, "%s does not begin with 'format: %d'", file->path,
                    CLB_TABLE_FORMAT);
  }
  if (format <= CLB_TABLE_FORMAT) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR,
                  "%s has format %" PRId64 ", from a newer version of clblast; this one reads %d",
                  file->path, format, CLB_TABLE_FORMAT);
}

static char *heading_field(clb_heading *heading, const char *key) {
  if (clb_same_name(key, "device")) return heading->device;
  if (clb_same_name(key, "architecture")) return heading->architecture;
  if (clb_same_name(key, "vendor")) return heading->vendor;
  if (clb_same_name(key, "type")) return heading->type;
  return NULL;
}

static clb_status read_heading(reader *file, clb_heading *heading) {
  *heading = (clb_heading){0};
  CLB_TRY(read_format(file));
  char key[CLB_WORD_SIZE];
  clb_span value;
  while (next_fact(file, key, &value)) {
    char *field = heading_field(heading, key);
    if (field != NULL) {
      clb_slug(value, field, CLB_NAME_SIZE);
    } else if (!clb_same_name(key, "driver")) {  // only a note: rows outlive a driver's updates
      return clb_fail(
          CLB_FILE_ERROR,
          "%s, line %d: '%s' is not one of device, vendor, architecture, type and driver",
          file->path, file->line_number, key);
    }
  }
  return CLB_OK;
}

clb_status clb_table_add(clb_table *table, const clb_row *row) {
  if (table->row_count == 0 || clb_is_power_of_two(table->row_count)) {
    clb_row *rows = realloc(table->rows, clb_max(1, 2 * (int64_t)table->row_count) * sizeof *rows);
    if (rows == NULL) {
      free(table->rows);
      table->rows = NULL;
      return clb_fail(CLB_NO_MEMORY, "no memory for the database's rows");
    }
    table->rows = rows;
  }
  table->rows[table->row_count++] = *row;
  return CLB_OK;
}

clb_status clb_table_parse(const char *path, const char *text, bool warns, clb_table *table) {
  *table = (clb_table){0};
  reader file = start_reading(path, text);
  CLB_TRY(read_heading(&file, &table->heading));
  int damaged = 0;
  for (clb_span line; next_line(&file, &line);) {
    clb_row row;
    if (clb_row_parse(line, &row) == CLB_OK) {
      CLB_TRY(clb_table_add(table, &row));
    } else if (warns && ++damaged <= MAX_WARNINGS) {
      clb_warn("%s, line %d: the row is skipped: %s", path, file.line_number, clb_last_error());
    }
  }
  if (damaged > MAX_WARNINGS)
    clb_warn("%s: %d more rows are skipped", path, damaged - MAX_WARNINGS);
  return CLB_OK;
}

clb_status clb_table_load(const char *path, bool warns, clb_table *table) {
  *table = (clb_table){0};
  char *text = NULL;
  size_t size = 0;
  CLB_TRY(clb_file_read(path, CLB_MAX_TABLE_BYTES, false, &text, &size));
  clb_status status = CLB_OK;
  if (strlen(text) != size) {
    status = clb_fail(CLB_FILE_ERROR, "%s is not UTF-8 text", path);
  } else if (!clb_span_is_blank(start_reading(path, text).rest)) {
    status = clb_table_parse(path, text, warns, table);
  }
  free(text);
  return status;
}
