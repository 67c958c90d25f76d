// Small blobs that outlive the process, in the folder CLBLAST_CACHE. Every failure is a miss.
// The folder is bounded in size: what has long gone unused makes room.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/device/device.h"
#include "runtime/system/system.h"

bool clb_disk_cache_folder(char folder[CLB_PATH_SIZE]);  // false where there is none
bool clb_disk_cache_is_writable(void);

// An entry belongs to one device, driver and key text. The caller frees *data.
bool clb_disk_cache_load(const clb_device *device, const char *key, char **data, size_t *size);
void clb_disk_cache_store(const clb_device *device, const char *key, const void *data, size_t size);
void clb_disk_cache_clear(void);
