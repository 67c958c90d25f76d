// The part of system.h that is about files.

#include "runtime/system/posix.h"
#include "runtime/system/system.h"

static const char *environment(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

static bool fits(int length) {
  return length >= 0 && length < CLB_PATH_SIZE;
}

bool clb_user_folder(char path[CLB_PATH_SIZE], const char *variable, const char *xdg_variable,
                     const char *under_home) {
  const char *named = environment(variable);
  if (named) return fits(snprintf(path, CLB_PATH_SIZE, "%s", named));
  const char *xdg = environment(xdg_variable);
  if (xdg) return clb_path_join(path, xdg, "clblast");
  const char *home = environment(CLB_HOME_VARIABLE);
  return home && fits(snprintf(path, CLB_PATH_SIZE, "%s/%s/clblast", home, under_home));
}

bool clb_path_join(char path[CLB_PATH_SIZE], const char *folder, const char *name) {
  return fits(snprintf(path, CLB_PATH_SIZE, "%s/%s", folder, name));
}

static bool exists(const char *path) {
  return access(path, F_OK) == 0;
}

static bool ends_with(const char *text, const char *suffix) {
  const size_t length = strlen(text);
  return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

void clb_folder_visit(const char *folder, const char *suffix,
                      void (*visit)(void *context, const char *path), void *context) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    char path[CLB_PATH_SIZE];
    const char *name = entries[i]->d_name;
    if (ends_with(name, suffix) && clb_path_join(path, folder, name)) visit(context, path);
    free(entries[i]);
  }
  free((void *)entries);
}

static clb_status file_error(const char *action, const char *path) {
  return clb_fail(CLB_FILE_ERROR, "could not %s %s: %s", action, path, strerror(errno));
}

// The open file is judged rather than its name, which another user might move meanwhile.
static clb_status check_file(int file, const char *path, size_t limit, bool must_be_own,
                             size_t *size) {
  struct stat facts;
  if (fstat(file, &facts) != 0) return file_error("read", path);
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
    const clb_status status = file_error("read", path);
    free(contents);
    return status;
  }
  contents[done] = '\0';
  *data = contents;
  *size = done;
  return CLB_OK;
}

static clb_status read_file(const char *path, size_t limit, bool must_be_own, char **data,
                            size_t *size) {
  const int file = open(path, CLB_OPEN_TO_READ);
  if (file < 0) return file_error("read", path);
  clb_status status = check_file(file, path, limit, must_be_own, size);
  if (status == CLB_OK) status = read_contents(file, path, data, size);
  close(file);
  return status;
}

clb_status clb_file_read(const char *path, size_t limit, char **data, size_t *size) {
  return read_file(path, limit, false, data, size);
}

clb_status clb_file_read_own(const char *path, size_t limit, char **data, size_t *size) {
  return read_file(path, limit, true, data, size);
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

static clb_status make_folders_above(char *path) {
  for (char *slash = path; (slash = strpbrk(slash + 1, CLB_SEPARATORS));) {
    *slash = '\0';
    if (mkdir(path, S_IRWXU) != 0 && !exists(path)) {
      return file_error("make the folder", path);
    }
    *slash = '/';
  }
  return CLB_OK;
}

bool clb_folder_prepare(const char *folder) {
  char inside[CLB_PATH_SIZE];  // which a plain file does not have
  return clb_path_join(inside, folder, ".") && make_folders_above(inside) == CLB_OK &&
         access(inside, W_OK) == 0;
}

static bool write_all(int file, const char *data, size_t size) {
  while (size > 0) {
    const ssize_t count = write(file, data, size);
    if (count < 0) return false;
    data += count;
    size -= (size_t)count;
  }
  return true;
}

// Few users may give a file away, and some file systems have no modes. The data matter more.
static void inherit_access(int file, const struct stat *old) {
  (void)(fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, -1, old->st_gid) == 0);
  (void)fchmod(file, old->st_mode & ~S_IFMT);
}

// Writes a draft, and renames it. With an `old` file to succeed, it gets that one's owner and
// mode, and reaches the disk first.
static clb_status replace(const char *path, const struct stat *old, const void *data, size_t size) {
  char draft[CLB_PATH_SIZE];
  if (!fits(snprintf(draft, sizeof draft, "%s.XXXXXX", path))) {
    return clb_fail(CLB_FILE_ERROR, "the path %s is too long", path);
  }
  CLB_TRY(make_folders_above(draft));
  const int file = mkstemp(draft);
  if (file < 0) return file_error("write in the folder of", path);

  if (old) inherit_access(file, old);
  const bool written = write_all(file, data, size) && (!old || fsync(file) == 0);
  if (close(file) == 0 && written && rename(draft, path) == 0) return CLB_OK;
  const clb_status status = file_error("write", path);
  unlink(draft);
  return status;
}

clb_status clb_file_write(const char *path, const void *data, size_t size) {
  return replace(path, NULL, data, size);
}

// Opening the file first lets the system follow links, even dangling ones, and judge permissions.
clb_status clb_file_save(const char *path, const void *data, size_t size) {
  const bool is_new = !exists(path);
  const int file = open(path, CLB_OPEN_TO_WRITE, 0666);
  if (file < 0) return file_error("write", path);
  struct stat old;
  char target[CLB_PATH_SIZE];
  const bool is_known = fstat(file, &old) == 0;
  if (is_known && (!S_ISREG(old.st_mode) || old.st_nlink == 0)) {  // such as a pipe
    const clb_status status = write_all(file, data, size) ? CLB_OK : file_error("write", path);
    close(file);
    return status;
  }
  close(file);
  if (!is_known || !realpath(path, target)) return file_error("write", path);
  const clb_status status = replace(target, &old, data, size);
  if (status != CLB_OK && is_new) unlink(target);
  return status;
}

bool clb_file_is_link(const char *path) {
  struct stat facts;
  return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

#ifdef _WIN32

// An open file cannot be replaced here. So the lock is another file, which only one can open.
clb_status clb_file_lock(const char *path, int *lock) {
  char beside[CLB_PATH_SIZE];
  (void)snprintf(beside, sizeof beside, "%s.lock", path);
  CLB_TRY(make_folders_above(beside));
  for (;; Sleep(10)) {
    HANDLE file = CreateFileA(beside, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, 0, NULL);
    *lock = HandleToLong(file);
    if (file != INVALID_HANDLE_VALUE) break;
    if (GetLastError() != ERROR_SHARING_VIOLATION) return errno = EACCES, file_error("write", path);
  }
  const clb_status status = exists(path) ? CLB_OK : clb_file_write(path, "", 0);
  if (status != CLB_OK) clb_file_unlock(*lock);
  return status;
}

void clb_file_unlock(int lock) {
  CloseHandle(LongToHandle(lock));
}

#else

static bool is_still_named(int file, const char *path) {
  struct stat held;
  struct stat named;
  return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

clb_status clb_file_lock(const char *path, int *lock) {
  char folders[CLB_PATH_SIZE];
  (void)snprintf(folders, sizeof folders, "%s", path);
  CLB_TRY(make_folders_above(folders));
  for (;;) {
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (*lock < 0) return file_error("write", path);
    // A file system that has no locks is still worth writing to.
    const bool was_interrupted = flock(*lock, LOCK_EX) != 0 && errno == EINTR;
    // The last holder may have put another file in this one's place.
    if (!was_interrupted && is_still_named(*lock, path)) return CLB_OK;
    close(*lock);
  }
}

void clb_file_unlock(int lock) {
  flock(lock, LOCK_UN);  // closing is not enough if a forked child shares the descriptor
  close(lock);
}

#endif
