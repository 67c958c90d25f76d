// An entry is a file: a line with the format's version and a checksum of the data, then the whole
// identity (device, driver and key), then the data. Anything else under its name is a miss.
// So is a file that another user could have written, since a CPU's driver would run its code.

#include "runtime/program/disk_cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/integers.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define SUFFIX ".clblast"
#define HEADER_FORMAT "clblast cache 1 %016" PRIx64 "\n"
enum { NAME_DIGITS = 16, HEADER_SIZE = 33 };
enum { MAX_ENTRY_BYTES = 64 << 20, MAX_CACHE_BYTES = 512 << 20 };

bool clb_disk_cache_folder(char folder[CLB_PATH_SIZE]) {
  return clb_user_folder(folder, "CLBLAST_CACHE", "XDG_CACHE_HOME", ".cache");
}

bool clb_disk_cache_is_writable(void) {
  char folder[CLB_PATH_SIZE];
  return clb_disk_cache_folder(folder) && clb_folder_prepare(folder);
}

// The caller frees the identity.
static bool locate(const clb_device *device, const char *key, clb_text *identity,
                   char path[CLB_PATH_SIZE]) {
  clb_text_add(identity, "%s\n%s\n%s\n%s\n", device->name, device->architecture, device->driver,
               key);
  char folder[CLB_PATH_SIZE];
  if (identity->failed || !clb_disk_cache_folder(folder)) return false;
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
                   clb_file_read(path, MAX_ENTRY_BYTES, true, &entry, size) == CLB_OK &&
                   unwrap(entry, size, &identity);
  clb_text_free(&identity);
  if (hit) clb_file_touch(path);
  if (!hit) free(entry);
  *data = hit ? entry : NULL;
  return hit;
}

// Entries, and the drafts of them that a killed process leaves. The folder may hold other files.
static bool is_ours(const char *path) {
  const char *name = strrchr(path, '/') + 1;
  const size_t digits = strspn(name, "0123456789abcdef");
  return digits == NAME_DIGITS && strncmp(name + digits, SUFFIX, strlen(SUFFIX)) == 0;
}

// One pass over the folder. It removes the files that were last used before `earliest`, and
// measures the rest.
typedef struct {
  int64_t earliest;
  int64_t bytes, oldest, newest;
} sweep;

static void sweep_file(void *context, const char *path) {
  sweep *pass = context;
  int64_t bytes = 0;
  int64_t used = 0;
  if (!is_ours(path) || !clb_file_measure(path, &bytes, &used)) return;
  if (used < pass->earliest) {
    clb_file_remove(path);
    return;
  }
  pass->bytes += bytes;
  pass->oldest = clb_min(pass->oldest, used);
  pass->newest = clb_max(pass->newest, used);
}

static sweep remove_before(int64_t earliest) {
  sweep pass = {earliest, .oldest = INT64_MAX, .newest = INT64_MIN};
  char folder[CLB_PATH_SIZE];
  if (clb_disk_cache_folder(folder)) clb_folder_visit(folder, "", sweep_file, &pass);
  return pass;
}

// Each pass gives up the older half of the time that the entries span.
static void make_room(size_t bytes) {
  sweep pass = remove_before(INT64_MIN);
  while (pass.bytes + (int64_t)bytes > MAX_CACHE_BYTES) {
    pass = remove_before(pass.oldest + (pass.newest - pass.oldest) / 2 + 1);
  }
}

void clb_disk_cache_store(const clb_device *device, const char *key, const void *data,
                          size_t size) {
  clb_text identity = {0};
  char path[CLB_PATH_SIZE];
  const bool located = locate(device, key, &identity, path);
  const size_t start = HEADER_SIZE + identity.length;
  char *entry = located && start + size <= MAX_ENTRY_BYTES ? malloc(start + size) : NULL;
  if (entry) {
    make_room(start + size);
    make_header(entry, data, size);
    memcpy(entry + HEADER_SIZE, identity.data, identity.length);
    memcpy(entry + start, data, size);
    clb_file_write(path, entry, start + size);
  }
  free(entry);
  clb_text_free(&identity);
}

void clb_disk_cache_clear(void) {
  remove_before(INT64_MAX);
}
