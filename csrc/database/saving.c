#include "database/saving.h"

#include <stdio.h>
#include <stdlib.h>

#include "database/memo.h"
#include "database/store.h"

enum { MAX_STEM_SIZE = 200 };  // file systems allow names of 255 bytes

static clb_status find_saved_file(const clb_device *device, char path[CLB_PATH_SIZE]) {
  const clb_heading own = clb_heading_of(device);
  char facts[sizeof own];
  (void)snprintf(facts, sizeof facts, "%s %s %s", own.vendor, own.architecture, own.device);
  char stem[MAX_STEM_SIZE];
  clb_slug(clb_span_of(facts), stem, sizeof stem);
  char name[CLB_NAME_SIZE];
  (void)snprintf(name, sizeof name, "%s.txt", stem);

  char folder[CLB_PATH_SIZE];
  if (clb_saved_folder(folder) && clb_path_join(path, folder, name)) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "there is no folder to save in: set CLBLAST_DATABASE");
}

static clb_status write_table(const char *path, const clb_text *text) {
  if (text->length > CLB_MAX_TABLE_BYTES) {
    return clb_fail(CLB_FILE_ERROR, "%s would outgrow %d bytes", path, CLB_MAX_TABLE_BYTES);
  }
  if (!clb_table_has_body(text->data) && remove(path) == 0) return CLB_OK;
  return clb_file_write(path, text->data, text->length);
}

static clb_status edit_file(const char *path, const clb_device *device, const clb_edit *edit) {
  int lock = 0;
  CLB_TRY(clb_file_lock(path, &lock));
  char *text = NULL;
  clb_text updated = {0};
  clb_status status = clb_table_read(path, &text);
  if (status == CLB_OK) status = clb_table_update(path, text, device, edit, &updated);
  if (status == CLB_OK) status = write_table(path, &updated);
  clb_file_unlock(lock);
  clb_text_free(&updated);
  free(text);

  clb_lock(&clb_database_lock);
  clb_store_forget_saved();
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
  return status;
}

clb_status clb_save_rows(const clb_device *device, const clb_row *rows, int count,
                         char path[CLB_PATH_SIZE]) {
  CLB_TRY(find_saved_file(device, path));
  return edit_file(path, device, &(clb_edit){.added = rows, .added_count = count});
}

typedef struct {
  const clb_device *device;
  clb_edit edit;
  clb_status status;
} purge;

static void purge_file(void *context, const char *path) {
  purge *job = context;
  if (job->status != CLB_OK) return;
  clb_table table;
  if (clb_table_load(path, &table) != CLB_OK) {
    clb_warn("%s; the file is left alone", clb_last_error());
    return;
  }
  free(table.rows);
  if (clb_table_is_of(&table, job->device)) job->status = edit_file(path, job->device, &job->edit);
}

clb_status clb_drop_rows(const clb_device *device, bool (*drops)(void *context, const clb_row *row),
                         void *context) {
  purge job = {.device = device, .edit = {.drops = drops, .context = context}};
  char folder[CLB_PATH_SIZE];
  if (clb_saved_folder(folder)) clb_folder_visit(folder, ".txt", purge_file, &job);
  return job.status;
}

typedef struct {
  clb_text *text;
  int count;
} listing;

static void list_row(void *context, const clb_row *row, clb_source source) {
  listing *list = context;
  if (source != CLB_FROM_SAVED) return;
  clb_row_print(list->text, row);
  list->count++;
}

int clb_print_saved(const clb_device *device, clb_text *text) {
  clb_heading_print(text, device);
  listing list = {.text = text};
  clb_lock(&clb_database_lock);
  clb_store_visit(device, list_row, &list);
  clb_unlock(&clb_database_lock);
  return list.count;
}
