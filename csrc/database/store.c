#include "database/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/embedded.h"

enum { MAX_STEM_SIZE = 200 };  // file systems allow names of 255 bytes

typedef struct {
  clb_table table;
  char path[CLB_PATH_SIZE];
  bool is_own;  // of the device that was last asked about
} volume;

typedef struct {
  volume *volumes;
  int count;
  bool is_loaded;
} shelf;

static shelf shipped, saved;

// Takes a table that was read with this outcome.
static void shelve(shelf *to, const char *path, clb_status status, const clb_table *table) {
  if (status != CLB_OK) {
    clb_warn("%s; the file is ignored", clb_last_error());
    return;
  }
  volume *volumes = realloc(to->volumes, (to->count + 1) * sizeof *volumes);
  if (volumes == NULL) {
    free(table->rows);
    clb_warn("there is no memory for the database's rows");
    return;
  }
  to->volumes = volumes;
  volumes[to->count].table = *table;
  (void)snprintf(volumes[to->count++].path, CLB_PATH_SIZE, "%s", path);
}

static bool find_folder(char folder[CLB_PATH_SIZE]) {
  return clb_user_folder(folder, "CLBLAST_DATABASE", "XDG_DATA_HOME", ".local/share");
}

static void name_file(const clb_heading *device, char name[CLB_NAME_SIZE]) {
  char facts[sizeof *device];
  (void)snprintf(facts, sizeof facts, "%s %s %s", device->vendor, device->architecture,
                 device->device);
  char stem[MAX_STEM_SIZE];
  clb_slug(clb_span_of(facts), stem, sizeof stem);
  (void)snprintf(name, CLB_NAME_SIZE, "%s.txt", stem);
}

clb_status clb_own_file(const clb_device *device, char path[CLB_PATH_SIZE]) {
  const clb_heading heading = clb_heading_of(device);
  char name[CLB_NAME_SIZE];
  name_file(&heading, name);
  char folder[CLB_PATH_SIZE];
  if (find_folder(folder) && clb_path_join(path, folder, name)) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "there is no folder to save in: set CLBLAST_DATABASE");
}

static void load_saved_file(void *to, const char *path) {
  clb_table table;
  shelve(to, path, clb_table_load(path, true, &table), &table);
}

static void load(void) {
  for (const clb_embedded_file *file = clb_database_files; !shipped.is_loaded && file->name;
       file++) {
    clb_table table;
    shelve(&shipped, file->name, clb_table_parse(file->name, file->text, true, &table), &table);
  }
  char folder[CLB_PATH_SIZE];
  if (find_folder(folder)) clb_folder_visit(folder, ".txt", load_saved_file, &saved);
  shipped.is_loaded = saved.is_loaded = true;
}

void clb_store_forget_saved(void) {
  for (int i = 0; i < saved.count; i++) free(saved.volumes[i].table.rows);
  free(saved.volumes);
  saved = (shelf){0};
}

static int compare(const void *a, const void *b) {
  const volume *x = a;
  const volume *y = b;
  return x->is_own != y->is_own ? x->is_own - y->is_own : strcmp(x->path, y->path);
}

static void shelve_own_file_last(const clb_heading *device) {
  char name[CLB_NAME_SIZE];
  name_file(device, name);
  for (volume *file = saved.volumes; file < saved.volumes + saved.count; file++) {
    file->is_own = strcmp(strrchr(file->path, '/') + 1, name) == 0;
  }
  qsort(saved.volumes, saved.count, sizeof *saved.volumes, compare);
}

static bool is_replaced_after(const volume *file, const clb_row *row, const clb_heading *device) {
  for (const volume *later = file + 1; later < saved.volumes + saved.count; later++) {
    if (clb_heading_match(&later->table.heading, device) != CLB_FROM_DEVICE) continue;
    for (int r = 0; r < later->table.row_count; r++) {
      if (clb_row_replaces(&later->table.rows[r], row)) return true;
    }
  }
  return false;
}

void clb_store_visit(const clb_device *device, clb_row_visitor *visit, void *context) {
  if (!saved.is_loaded) load();
  const clb_heading own = clb_heading_of(device);
  if (saved.count > 1) shelve_own_file_last(&own);
  for (int i = 0; i < saved.count + shipped.count; i++) {
    const bool is_saved = i < saved.count;
    const volume *file = is_saved ? &saved.volumes[i] : &shipped.volumes[i - saved.count];
    const clb_source match = clb_heading_match(&file->table.heading, &own);
    if (is_saved ? match != CLB_FROM_DEVICE : match == CLB_FROM_LIMITS) continue;
    for (int r = 0; r < file->table.row_count; r++) {
      const clb_row *row = &file->table.rows[r];
      if (is_saved && is_replaced_after(file, row, &own)) continue;
      visit(context, row, is_saved ? CLB_FROM_SAVED : match, file->path);
    }
  }
}
