#include "database/store.h"

#include <stdlib.h>

#include "runtime/embedded.h"

typedef struct {
  clb_table *tables;
  int count;
  bool is_loaded;
} shelf;

static shelf shipped, saved;

// Takes a table that was read with this outcome.
static void shelve(shelf *to, clb_status status, const clb_table *table) {
  if (status != CLB_OK) {
    clb_warn("%s; the file is ignored", clb_last_error());
    return;
  }
  clb_table *tables = realloc(to->tables, (to->count + 1) * sizeof *tables);
  if (tables == NULL) {
    free(table->rows);
    clb_warn("there is no memory for the database's rows");
    return;
  }
  to->tables = tables;
  tables[to->count++] = *table;
}

static void load_shipped(void) {
  for (const clb_embedded_file *file = clb_database_files; file->name != NULL; file++) {
    clb_table table;
    shelve(&shipped, clb_table_parse(file->name, file->text, &table), &table);
  }
  shipped.is_loaded = true;
}

bool clb_saved_folder(char folder[CLB_PATH_SIZE]) {
  return clb_user_folder(folder, "CLBLAST_DATABASE", "XDG_DATA_HOME", ".local/share");
}

static void load_saved_file(void *to, const char *path) {
  clb_table table;
  shelve(to, clb_table_load(path, &table), &table);
}

static void load_saved(void) {
  char folder[CLB_PATH_SIZE];
  if (clb_saved_folder(folder)) clb_folder_visit(folder, ".txt", load_saved_file, &saved);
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
