#include "database/saving.h"

#include <stdio.h>
#include <stdlib.h>

#include "database/memo.h"
#include "database/store.h"

static clb_status write_table(const char *path, const clb_text *text) {
  if (text->length > CLB_MAX_TABLE_BYTES) {
    return clb_fail(CLB_FILE_ERROR, "%s would outgrow %d bytes", path, CLB_MAX_TABLE_BYTES);
  }
  const bool is_needed = clb_table_has_body(text->data) || clb_file_is_link(path);
  if (!is_needed && remove(path) == 0) return CLB_OK;
  return clb_file_save(path, text->data, text->length);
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
  CLB_TRY(clb_own_file(device, path));
  return edit_file(path, device, &(clb_edit){.added = rows, .added_count = count});
}

clb_status clb_drop_rows(const clb_device *device, bool (*drops)(void *context, const clb_row *row),
                         void *context) {
  char path[CLB_PATH_SIZE];
  CLB_TRY(clb_own_file(device, path));
  int64_t bytes = 0;
  int64_t changed = 0;
  if (!clb_file_measure(path, &bytes, &changed)) return CLB_OK;
  return edit_file(path, device, &(clb_edit){.drops = drops, .context = context});
}

void clb_visit_saved_rows(const clb_device *device,
                          void (*visit)(void *context, const clb_row *row, const char *path),
                          void *context) {
  clb_lock(&clb_database_lock);
  clb_store_visit_saved(device, visit, context);
  clb_unlock(&clb_database_lock);
}
