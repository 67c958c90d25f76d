// An entry is a file: a line with the format's version and a checksum of the data, then the whole
// identity (device, driver and key), then the data. Anything else under its name is a miss.

#include "runtime/disk_cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system.h"
#include "runtime/text.h"

#define SUFFIX ".clblast"
#define HEADER_FORMAT "clblast cache 1 %016" PRIx64 "\n"
enum { HEADER_SIZE = 33, MAX_ENTRY_BYTES = 64 << 20 };

static bool find_folder(char folder[CLB_PATH_SIZE]) {
  return clb_user_folder(folder, "CLBLAST_CACHE", "XDG_CACHE_HOME", ".cache");
}

// The caller frees the identity.
static bool locate(const clb_device *device, const char *key, clb_text *identity,
                   char path[CLB_PATH_SIZE]) {
  clb_text_add(identity, "%s\n%s\n%s\n%s\n", device->name, device->architecture, device->driver,
               key);
  char folder[CLB_PATH_SIZE];
  if (identity->failed || !find_folder(folder)) return false;
  char name[32];
  (void)snprintf(name, sizeof name, "%016" PRIx64 SUFFIX,
                 clb_hash(CLB_HASH_START, identity->data, identity->length));
  return clb_path_join(path, folder, name);
}

static void make_header(char header[HEADER_SIZE + 1], const void *data, size_t size) {
  (void)snprintf(header, HEADER_SIZE + 1, HEADER_FORMAT, clb_hash(CLB_HASH_START, data, size));
}

// Leaves only the data in `entry`, if the entry is whole and has this identity.
static bool unwrap(char *entry, size_t *size, const clb_text *identity) {
  const size_t start = HEADER_SIZE + identity->length;
  if (*size < start || memcmp(entry + HEADER_SIZE, identity->data, identity->length) != 0) {
    return false;
  }
  char header[HEADER_SIZE + 1];
  *size -= start;
  make_header(header, entry + start, *size);
  if (memcmp(entry, header, HEADER_SIZE) != 0) return false;
  memmove(entry, entry + start, *size + 1);
  return true;
}

bool clb_disk_cache_load(const clb_device *device, const char *key, char **data, size_t *size) {
  clb_text identity = {0};
  char path[CLB_PATH_SIZE];
  char *entry = NULL;
  const bool hit = locate(device, key, &identity, path) &&
                   clb_file_read(path, MAX_ENTRY_BYTES, &entry, size) == CLB_OK &&
                   unwrap(entry, size, &identity);
  clb_text_free(&identity);
  if (!hit) free(entry);
  *data = hit ? entry : NULL;
  return hit;
}

void clb_disk_cache_store(const clb_device *device, const char *key, const void *data,
                          size_t size) {
  clb_text identity = {0};
  char path[CLB_PATH_SIZE];
  const bool located = locate(device, key, &identity, path);
  const size_t start = HEADER_SIZE + identity.length;
  char *entry = located ? malloc(start + size) : NULL;
  if (entry) {
    make_header(entry, data, size);
    memcpy(entry + HEADER_SIZE, identity.data, identity.length);
    memcpy(entry + start, data, size);
    (void)clb_file_write(path, entry, start + size);
  }
  free(entry);
  clb_text_free(&identity);
}

static void remove_entry(void *unused, const char *path) {
  (void)unused;
  (void)remove(path);
}

void clb_disk_cache_clear(void) {
  char folder[CLB_PATH_SIZE];
  if (find_folder(folder)) clb_folder_visit(folder, SUFFIX, remove_entry, NULL);
}
