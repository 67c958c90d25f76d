// For libFuzzer: an entry of the disk cache is damaged in any way. A hit must give exactly what was
// stored, since it goes to the driver. Any bytes are also read as the driver's PTX text.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/program/disk_cache.h"
#include "runtime/program/ptx.h"
#include "runtime/system/system.h"

static const clb_device device = {.name = "A device", .architecture = "sm_90", .driver = "1.0"};
static const char key[] = "kernel void nothing() {}";
static const char binary[] = "a program's\0binary";

// The entry as it was stored.
static char entry_path[CLB_PATH_SIZE];
static char *entry;
static size_t entry_size;

static void keep_entry(void *unused, const char *path) {
  (void)unused;
  (void)snprintf(entry_path, sizeof entry_path, "%s", path);
  assert(clb_file_read(path, SIZE_MAX, false, &entry, &entry_size) == CLB_OK);
}

static void store_entry(void) {
  const char *folder = getenv("CLBLAST_CACHE");
  assert(folder && "the user's own cache must not be cleared");
  clb_disk_cache_clear();
  clb_disk_cache_store(&device, key, binary, sizeof binary);
  clb_folder_visit(folder, ".clblast", keep_entry, NULL);
  assert(entry);
}

// The first byte says how much of the entry is kept, and the second where the rest is written.
static void load_damaged(const uint8_t *data, size_t size) {
  const size_t kept = data[0] % (entry_size + 1);
  const size_t place = data[1] % (kept + 1);
  (void)remove(entry_path);  // some file systems flush a file that is overwritten
  FILE *file = fopen(entry_path, "w+b");
  assert(file && fwrite(entry, 1, kept, file) == kept && fseek(file, (long)place, SEEK_SET) == 0);
  assert(fwrite(data + 2, 1, size - 2, file) == size - 2 && fclose(file) == 0);

  char *loaded = NULL;
  size_t loaded_size = 0;
  const bool is_hit = clb_disk_cache_load(&device, key, &loaded, &loaded_size);
  assert(is_hit || kept < entry_size || size > 2);
  assert(!is_hit || (loaded_size == sizeof binary && memcmp(loaded, binary, sizeof binary) == 0));
  free(loaded);
}

static void rewrite_ptx(const uint8_t *data, size_t size) {
  char *ptx = strndup((const char *)data, size);
  clb_text rewritten = {0};
  (void)clb_ptx_rewrite(ptx, &rewritten);
  clb_text_free(&rewritten);
  free(ptx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!entry) store_entry();
  if (size >= 2) load_damaged(data, size);
  rewrite_ptx(data, size);
  return 0;
}
