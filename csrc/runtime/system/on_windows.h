// POSIX's calls in Windows' terms, for posix.h. The core's paths are UTF-8, and only Windows' wide
// functions take every letter.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <direct.h>
#include <malloc.h>
#include <windows.h>

#include "runtime/system/system.h"

#define CLB_HOME_VARIABLE "USERPROFILE"
#define CLB_SEPARATORS "/\\"
#define CLB_OPEN_TO_READ (O_RDONLY | O_BINARY | O_NOINHERIT)
#define clb_is_own(file) true  // stat does not tell; a user's profile is private

// A path that cannot be converted becomes the empty one, which names no file.
static inline wchar_t *clb_widen(const char *path, wchar_t wide[CLB_PATH_SIZE]) {
  if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, CLB_PATH_SIZE)) *wide = 0;
  for (wchar_t *slash = wide; (slash = wcschr(slash, L'/'));) *slash = L'\\';
  return wide;
}

static inline char *clb_narrow(const wchar_t *wide, char path[CLB_PATH_SIZE]) {
  if (!wide || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, CLB_PATH_SIZE, NULL, NULL))
    *path = 0;
  return path;
}

// Each result lasts until the end of the caller's block.
#define CLB_WIDE(path) clb_widen(path, (wchar_t[CLB_PATH_SIZE]){0})
#define CLB_NARROW(wide) clb_narrow(wide, (char[CLB_PATH_SIZE]){0})

#define clb_path_variable(name) CLB_NARROW(_wgetenv(CLB_WIDE(name)))
#define clb_entry_name(entry) CLB_NARROW((entry)->d_name)

#define DIR _WDIR
#define dirent _wdirent
#define opendir(path) _wopendir(CLB_WIDE(path))
#define readdir _wreaddir
#define closedir _wclosedir

#undef stat
#undef fstat
#define stat _stat64  // the structure, whose sizes then pass 2 GiB
#define _stat64(path, facts) _wstat64(CLB_WIDE(path), facts)
#define fstat _fstat64

#define access(path, mode) _waccess(CLB_WIDE(path), mode)
#define mkdir(path, mode) _wmkdir(CLB_WIDE(path))
#define open(path, flags) _wopen(CLB_WIDE(path), flags)
#define unlink(path) _wunlink(CLB_WIDE(path))
#define utime(path, times) _wutime(CLB_WIDE(path), times)
#define rename(from, to) \
  (MoveFileExW(CLB_WIDE(from), CLB_WIDE(to), MOVEFILE_REPLACE_EXISTING) ? 0 : -1)

// No two threads of the whole system have the same number.
static inline int clb_mkstemp(char *path) {
  enum { DIGITS = 6 };
  const unsigned thread = GetCurrentThreadId() & 0xffffff;
  (void)snprintf(path + strlen(path) - DIGITS, DIGITS + 1, "%06x", thread);
  const int flags = O_WRONLY | O_CREAT | O_EXCL | O_BINARY | O_NOINHERIT;
  return _wopen(CLB_WIDE(path), flags, S_IREAD | S_IWRITE);
}
#define mkstemp clb_mkstemp

// A library that is named by its path finds those that it needs beside it.
static inline void *clb_dlopen(const char *name) {
  const DWORD flags = strchr(name, '/') ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
  return LoadLibraryExW(CLB_WIDE(name), NULL, flags);
}
#define dlopen(name, mode) clb_dlopen(name)
#define dlsym(library, name) (void *)GetProcAddress(library, name)

#define nanosleep(time, left) Sleep(1)  // the shortest; MinGW's own would round down, and spin
#undef pthread_atfork
#define pthread_atfork(prepare, parent, child) ((void)(child))
