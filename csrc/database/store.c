#include "database/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "database/memo.h"
#include "runtime/embedded.h"

enum { MAX_STEM_SIZE = 200 };  // file systems allow names of 255 bytes

typedef struct {
  clb_table *tables;
  int count;
  bool is_loaded;
} shelf;

static shelf shipped, saved;

static clb_status add_table(shelf *to, const char *path, const char *text) {
  clb_table *tables = realloc(to->tables, (to->count + 1) * sizeof *tables);
  if (tables == NULL) return clb_fail(CLB_NO_MEMORY, "no memory for the rows of %s", path);
  to->tables = tables;
  CLB_TRY(clb_table_parse(path, text, &tables[to->count]));
  to->count++;
  return CLB_OK;
}

static void warn_if_ignored(clb_status status) {
  if (status != CLB_OK) clb_warn("%s; the file is ignored", clb_last_error());
}

static void load_shipped(void) {
  for (const clb_embedded_file *file = clb_database_files; file->name != NULL; file++) {
    warn_if_ignored(add_table(&shipped, file->name, file->text));
  }
  shipped.is_loaded = true;
}

static bool find_saved_folder(char folder[CLB_PATH_SIZE]) {
  return clb_user_folder(folder, "CLBLAST_DATABASE", "XDG_DATA_HOME", ".local/share");
}

static clb_status read_text(const char *path, char **text) {
  size_t size = 0;
  CLB_TRY(clb_file_read(path, CLB_MAX_TABLE_BYTES, text, &size));
  if (strlen(*text) == size) return CLB_OK;
  free(*text);
  *text = NULL;
  return clb_fail(CLB_FILE_ERROR, "%s is not UTF-8 text", path);
}

static void load_saved_file(void *to, const char *path) {
  char *text = NULL;
  clb_status status = read_text(path, &text);
  if (status == CLB_OK) {
    if (!clb_span_is_blank(clb_span_of(text))) status = add_table(to, path, text);
    free(text);
  }
  warn_if_ignored(status);
}

static void load_saved(void) {
  char folder[CLB_PATH_SIZE];
  if (find_saved_folder(folder)) clb_folder_visit(folder, ".txt", load_saved_file, &saved);
  saved.is_loaded = true;
}

void clb_store_forget_saved(void) {
  for (int i = 0; i < saved.count; i++) free(saved.tables[i].rows);
  free(saved.tables);
  saved = (shelf){0};
}

void clb_store_visit(const clb_device *device,
                     void (*visit)(void *context, const clb_row *row, clb_source source),
                     void *context) {
  if (!shipped.is_loaded) load_shipped();
  if (!saved.is_loaded) load_saved();
  const clb_heading own = clb_heading_of(device);
  for (int i = 0; i < saved.count + shipped.count; i++) {
    const bool is_saved = i < saved.count;
    const clb_table *table = is_saved ? &saved.tables[i] : &shipped.tables[i - saved.count];
    clb_source source = clb_heading_match(&table->heading, &own);
    if (is_saved) source = source == CLB_FROM_DEVICE ? CLB_FROM_SAVED : CLB_FROM_LIMITS;
    if (source == CLB_FROM_LIMITS) continue;
    for (int row = 0; row < table->row_count; row++) visit(context, &table->rows[row], source);
  }
}

static clb_status find_saved_file(const clb_device *device, char path[CLB_PATH_SIZE]) {
  const clb_heading own = clb_heading_of(device);
  char facts[sizeof own];
  (void)snprintf(facts, sizeof facts, "%s %s %s", own.vendor, own.architecture, own.device);
  char stem[MAX_STEM_SIZE];
  clb_slug(clb_span_of(facts), stem, sizeof stem);
  char name[CLB_NAME_SIZE];
  (void)snprintf(name, sizeof name, "%s.txt", stem);

  char folder[CLB_PATH_SIZE];
  if (find_saved_folder(folder) && clb_path_join(path, folder, name)) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "there is no folder to save in: set CLBLAST_DATABASE");
}

static clb_status update_file(const char *path, const clb_device *device, const clb_row *row) {
  char *text = NULL;
  if (clb_file_exists(path)) CLB_TRY(read_text(path, &text));
  clb_text updated = {0};
  clb_status status = clb_table_update(path, text != NULL ? text : "", device, row, &updated);
  if (status == CLB_OK && updated.length > CLB_MAX_TABLE_BYTES) {
    status = clb_fail(CLB_FILE_ERROR, "%s would outgrow %d bytes", path, CLB_MAX_TABLE_BYTES);
  }
  if (status == CLB_OK) status = clb_file_write(path, updated.data, updated.length);
  clb_text_free(&updated);
  free(text);
  return status;
}

clb_status clb_store_save(const clb_device *device, const clb_row *row, char path[CLB_PATH_SIZE]) {
  CLB_TRY(find_saved_file(device, path));
  clb_lock(&clb_database_lock);
  const clb_status status = update_file(path, device, row);
  if (status == CLB_OK) {
    clb_store_forget_saved();
    clb_memo_clear();
  }
  clb_unlock(&clb_database_lock);
  return status;
}
