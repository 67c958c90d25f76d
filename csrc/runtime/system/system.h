// All that the core asks of the operating system: locks, threads, memory, a clock and files.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/status.h"

typedef pthread_mutex_t clb_mutex;
#define CLB_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define clb_mutex_init(mutex) pthread_mutex_init(mutex, NULL)
#define clb_lock pthread_mutex_lock
#define clb_unlock pthread_mutex_unlock

// Calls work(context, i) for each i below count: 0 on this thread, and the others on threads of
// their own. Those that get none follow on this thread.
enum { CLB_MAX_THREADS = 8 };
void clb_in_parallel(int count, void (*work)(void *context, int index), void *context);
int clb_processor_count(void);
// The size of one core's level-1 or level-2 data cache, or a usual one if it is unknown.
int64_t clb_processor_cache_bytes(int level);

// Memory in huge pages where the system has them.
bool clb_has_huge_pages(void);
void *clb_allocate_pages(size_t bytes);
void clb_free_pages(void *memory);
// Whether a shared library is installed, and not yet loaded into this process.
bool clb_library_lies_unused(const char *name);

double clb_seconds(void);  // from a monotonic clock

enum { CLB_PATH_SIZE = 4096 };  // on Windows, paths are UTF-8
// The folder that `variable` names, else "clblast" under the XDG folder `xdg_variable`, whose
// default is `under_home`. False where there is none.
bool clb_user_folder(char path[CLB_PATH_SIZE], const char *variable, const char *xdg_variable,
                     const char *under_home);
bool clb_path_join(char path[CLB_PATH_SIZE], const char *folder, const char *name);
// Calls visit(context, path) for each file in the folder whose name ends in `suffix`.
void clb_folder_visit(const char *folder, const char *suffix,
                      void (*visit)(void *context, const char *path), void *context);
// Reads a whole file of at most `limit` bytes, and ends it with a zero. The caller frees *data.
// With `must_be_own`, it refuses a file that anyone but this user and root could have written.
clb_status clb_file_read(const char *path, size_t limit, bool must_be_own, char **data,
                         size_t *size);
// A file's size, and the second of its last change or clb_file_touch. False if it is no file.
bool clb_file_measure(const char *path, int64_t *bytes, int64_t *changed);
void clb_file_touch(const char *path);
void clb_file_remove(const char *path);
// Makes a folder as clb_file_write would, and says whether files may be written in it.
bool clb_folder_prepare(const char *folder);
// For a cache: atomically replaces whatever has the name, even a link, with a private file, or
// else changes nothing. It makes the folders, which only their owner may enter.
void clb_file_write(const char *path, const void *data, size_t size);
