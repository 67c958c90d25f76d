// The POSIX calls that this folder makes.
#pragma once

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#ifdef _WIN32
#include "runtime/system/on_windows.h"
#else

#include <dlfcn.h>
#include <sys/mman.h>

#define CLB_HOME_VARIABLE "HOME"
#define CLB_SEPARATORS "/"
#define CLB_OPEN_TO_READ (O_RDONLY | O_CLOEXEC | O_NONBLOCK)  // a pipe would wait for a writer
#define clb_path_variable(name) getenv(name)
#define clb_entry_name(entry) (entry)->d_name

static inline bool clb_is_own(const struct stat *file) {
  return (file->st_uid == geteuid() || file->st_uid == 0) && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

#endif
