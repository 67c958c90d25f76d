// The part of system.h that is about files.

#include "runtime/system/posix.h"
#include "runtime/system/system.h"

static bool is_set(const char *value) {
  return value && *value;
}

static bool fits(int length) {
  return length >= 0 && length < CLB_PATH_SIZE;
}

bool clb_user_folder(char path[CLB_PATH_SIZE], const char *variable, const char *xdg_variable,
                     const char *under_home) {
  const char *named = clb_path_variable(variable);
  if (is_set(named)) return fits(snprintf(path, CLB_PATH_SIZE, "%s", named));
  const char *xdg = clb_path_variable(xdg_variable);
  if (is_set(xdg)) return clb_path_join(path, xdg, "clblast");
  const char *home = clb_path_variable(CLB_HOME_VARIABLE);
  return is_set(home) && fits(snprintf(path, CLB_PATH_SIZE, "%s/%s/clblast", home, under_home));
}

bool clb_path_join(char path[CLB_PATH_SIZE], const char *folder, const char *name) {
  return fits(snprintf(path, CLB_PATH_SIZE, "%s/%s", folder, name));
}

static bool ends_with(const char *text, const char *suffix) {
  const size_t length = strlen(text);
  return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

void clb_folder_visit(const char *folder, const char *suffix,
                      void (*visit)(void *context, const char *path), void *context) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
    char path[CLB_PATH_SIZE];
    const char *name = clb_entry_name(entry);
    if (ends_with(name, suffix) && clb_path_join(path, folder, name)) visit(context, path);
  }
  closedir(listing);
}

static clb_status read_error(const char *path) {
  return clb_fail(CLB_FILE_ERROR, "could not read %s: %s", path, strerror(errno));
}

// The open file is judged rather than its name, which another user might move meanwhile.
static clb_status check_file(int file, const char *path, size_t limit, bool must_be_own,
                             size_t *size) {
  struct stat facts;
  if (fstat(file, &facts) != 0) return read_error(path);
  if (!S_ISREG(facts.st_mode)) return clb_fail(CLB_FILE_ERROR, "%s is not a file", path);
  if ((uint64_t)facts.st_size > limit) {
    return clb_fail(CLB_FILE_ERROR, "%s is larger than the limit of %zu bytes", path, limit);
  }
  if (must_be_own && !clb_is_own(&facts)) {
    return clb_fail(CLB_FILE_ERROR, "another user can write %s", path);
  }
  *size = (size_t)facts.st_size;
  return CLB_OK;
}

static clb_status read_contents(int file, const char *path, char **data, size_t *size) {
  char *contents = malloc(*size + 1);
  if (!contents) return clb_fail(CLB_NO_MEMORY, "no memory to read %s", path);
  size_t done = 0;
  ssize_t count = 0;
  while (done < *size && (count = read(file, contents + done, *size - done)) > 0)
    done += (size_t)count;
  if (count < 0) {
    const clb_status status = read_error(path);
    free(contents);
    return status;
  }
  contents[done] = '\0';
  *data = contents;
  *size = done;
  return CLB_OK;
}

clb_status clb_file_read(const char *path, size_t limit, bool must_be_own, char **data,
                         size_t *size) {
  const int file = open(path, CLB_OPEN_TO_READ);
  if (file < 0) return read_error(path);
  clb_status status = check_file(file, path, limit, must_be_own, size);
  if (status == CLB_OK) status = read_contents(file, path, data, size);
  close(file);
  return status;
}

bool clb_file_measure(const char *path, int64_t *bytes, int64_t *changed) {
  struct stat facts;
  if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return false;
  *bytes = facts.st_size;
  *changed = facts.st_mtime;
  return true;
}

void clb_file_touch(const char *path) {
  utime(path, NULL);
}

void clb_file_remove(const char *path) {
  unlink(path);
}

// It goes on after a failure, since the start of a Windows path, such as a server, is no folder.
static void make_folders_above(char *path) {
  for (char *end = path; (end = strpbrk(end + 1, CLB_SEPARATORS));) {
    const char separator = *end;
    *end = '\0';
    (void)mkdir(path, S_IRWXU);
    *end = separator;
  }
}

bool clb_folder_prepare(const char *folder) {
  char inside[CLB_PATH_SIZE];
  if (!clb_path_join(inside, folder, ".")) return false;
  make_folders_above(inside);
  struct stat facts;
  return stat(inside, &facts) == 0 && S_ISDIR(facts.st_mode) && access(inside, W_OK) == 0;
}

void clb_file_write(const char *path, const void *data, size_t size) {
  char draft[CLB_PATH_SIZE];
  if (!fits(snprintf(draft, sizeof draft, "%s.XXXXXX", path))) return;
  make_folders_above(draft);
  const int file = mkstemp(draft);
  if (file < 0) return;
  const bool is_written = write(file, data, size) == (ssize_t)size;  // less, on a full disk
  if (close(file) != 0 || !is_written || rename(draft, path) != 0) unlink(draft);
}
