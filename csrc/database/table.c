#include "database/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 20 };  // for one file

static const char byte_order_mark[] = "\xef\xbb\xbf";

// Some drivers give no name, and a heading without one would speak of other devices too.
static const char *name_of(const clb_device *device) {
  char slug[CLB_NAME_SIZE];
  clb_slug(clb_span_of(device->name), slug, CLB_NAME_SIZE);
  return slug[0] != '\0' ? device->name : "unnamed";
}

clb_heading clb_heading_of(const clb_device *device) {
  clb_heading heading;
  clb_slug(clb_span_of(name_of(device)), heading.device, CLB_NAME_SIZE);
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

static clb_span without_comment(clb_span line) {
  return clb_span_trim(clb_take_until(&line, '#'));
}

// Takes the next line that is neither blank nor a comment.
static bool next_line(reader *file, clb_span *line) {
  while (clb_span_length(file->rest) > 0) {
    *line = clb_take_line(&file->rest);
    file->line_number++;
    if (!clb_span_is_blank(without_comment(*line))) return true;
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
  *value = without_comment(*value);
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

static clb_status add_row(clb_table *table, const clb_row *row) {
  if (table->row_count == 0 || clb_is_power_of_two(table->row_count)) {
    clb_row *rows = realloc(table->rows, clb_max(1, 2 * (int64_t)table->row_count) * sizeof *rows);
    if (rows == NULL) {
      free(table->rows);
      return clb_fail(CLB_NO_MEMORY, "no memory for the database's rows");
    }
    table->rows = rows;
  }
  table->rows[table->row_count++] = *row;
  return CLB_OK;
}

clb_status clb_table_parse(const char *path, const char *text, clb_table *table) {
  *table = (clb_table){0};
  reader file = start_reading(path, text);
  CLB_TRY(read_heading(&file, &table->heading));
  int damaged = 0;
  for (clb_span line; next_line(&file, &line);) {
    clb_row row;
    if (clb_row_parse(without_comment(line), &row) == CLB_OK) {
      CLB_TRY(add_row(table, &row));
    } else if (++damaged <= MAX_WARNINGS) {
      clb_warn("%s, line %d: the row is skipped: %s", path, file.line_number, clb_last_error());
    }
  }
  if (damaged > MAX_WARNINGS)
    clb_warn("%s: %d more rows are skipped", path, damaged - MAX_WARNINGS);
  return CLB_OK;
}

clb_status clb_table_read(const char *path, char **text) {
  size_t size = 0;
  CLB_TRY(clb_file_read(path, CLB_MAX_TABLE_BYTES, text, &size));
  if (strlen(*text) == size) return CLB_OK;
  free(*text);
  *text = NULL;
  return clb_fail(CLB_FILE_ERROR, "%s is not UTF-8 text", path);
}

clb_status clb_table_load(const char *path, clb_table *table) {
  *table = (clb_table){0};
  char *text = NULL;
  CLB_TRY(clb_table_read(path, &text));
  const bool is_blank = clb_span_is_blank(start_reading(path, text).rest);
  const clb_status status = is_blank ? CLB_OK : clb_table_parse(path, text, table);
  free(text);
  return status;
}

bool clb_table_is_of(const clb_table *table, const clb_device *device) {
  const clb_heading own = clb_heading_of(device);
  return clb_heading_match(&table->heading, &own) == CLB_FROM_DEVICE;
}

// A driver's text must not end the line, or start a comment.
static void print_fact(clb_text *text, const char *key, const char *value) {
  if (value[0] == '\0') return;
  clb_text_add(text, "%s: ", key);
  for (; *value != '\0'; value++) clb_text_add(text, "%c", strchr("#\r\n", *value) ? ' ' : *value);
  clb_text_add(text, "\n");
}

void clb_heading_print(clb_text *text, const clb_device *device) {
  clb_text_add(text, "format: %d\n", CLB_TABLE_FORMAT);
  print_fact(text, "device", name_of(device));
  print_fact(text, "vendor", device->vendor);
  print_fact(text, "architecture", device->architecture);
  print_fact(text, "type", clb_device_type_name(device->type));
  print_fact(text, "driver", device->driver);
  clb_text_add(text, "\n");
}

static clb_status check_heading(reader file, const clb_device *device) {
  clb_table table = {0};
  CLB_TRY(read_heading(&file, &table.heading));
  if (clb_table_is_of(&table, device)) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "%s speaks of another device than %s", file.path, device->name);
}

static bool is_removed(clb_span line, const clb_edit *edit) {
  clb_row old;
  if (clb_row_parse(without_comment(line), &old) != CLB_OK) return false;
  for (int i = 0; i < edit->added_count; i++) {
    if (clb_row_replaces(&edit->added[i], &old)) return true;
  }
  return edit->drops && edit->drops(edit->context, &old);
}

static bool is_fact(clb_span line) {
  char key[CLB_WORD_SIZE];
  clb_span value;
  return next_fact(&(reader){.rest = line}, key, &value);
}

// A stray "key: value" among the rows could join the heading once those above it are gone, and
// spoil the whole file. So it becomes a comment.
static void copy_other_lines(clb_span text, const clb_edit *edit, clb_text *copy) {
  bool has_removed = false;
  while (clb_span_length(text) > 0) {
    const clb_span line = clb_take_line(&text);
    if (is_removed(line, edit)) {
      has_removed = true;
      continue;
    }
    if (has_removed && is_fact(line)) clb_text_add(copy, "# ");
    const bool is_ended = line.end[-1] == '\n' || line.end[-1] == '\r';
    clb_text_add(copy, "%.*s%s", clb_span_length(line), line.start, is_ended ? "" : "\n");
  }
}

clb_status clb_table_update(const char *path, const char *text, const clb_device *device,
                            const clb_edit *edit, clb_text *updated) {
  const reader file = start_reading(path, text);
  if (clb_span_is_blank(file.rest)) {
    clb_heading_print(updated, device);
  } else {
    CLB_TRY(check_heading(file, device));
    copy_other_lines(file.rest, edit, updated);
  }
  for (int i = 0; i < edit->added_count; i++) clb_row_print(updated, &edit->added[i]);
  return clb_text_status(updated);
}

bool clb_table_has_body(const char *text) {
  reader file = start_reading("", text);
  clb_heading heading;
  return strchr(text, '#') || read_heading(&file, &heading) != CLB_OK ||
         !clb_span_is_blank(file.rest);
}
