#include "runtime/device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device/driver_cache.h"
#include "runtime/device/facts.h"
#include "runtime/system/fork.h"
#include "runtime/system/integers.h"
#include "runtime/system/loader.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

static clb_mutex lock = CLB_MUTEX_INIT;
static bool has_searched;
static _Atomic bool has_found;  // from then on, the list stays as it is
static clb_device found[MAX_DEVICES];
static int found_count;
static clb_device *_Atomic default_device;

typedef struct unlisted {
  struct unlisted *next;
  clb_device device;
} unlisted;
static unlisted *unlisted_devices;

static char idle_driver[CLB_NAME_SIZE];  // the name of one that offers no device

static void add_devices_of(cl_platform_id platform) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
    if (clb_is_pocl(idle_driver)) return;  // which has a cause to name
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof idle_driver - 1, idle_driver, NULL);
    return;
  }
  for (int i = 0; i < clb_min(count, MAX_DEVICES) && found_count < MAX_DEVICES; i++) {
    found_count += clb_device_describe(ids[i], &found[found_count]);
  }
}

// Containers often get NVIDIA's libraries without the file that names them to the loader.
static void warn_of_unregistered_nvidia_driver(void) {
  for (int i = 0; i < found_count; i++) {
    if (found[i].nvidia_sm) return;
  }
  if (!clb_library_lies_unused(NVIDIA_LIBRARY)) return;
  clb_warn(
      "an NVIDIA driver is installed but not registered with the OpenCL loader, so its GPU is not "
      "used. Run `sudo mkdir -p /etc/OpenCL/vendors && echo " NVIDIA_LIBRARY
      " | sudo tee /etc/OpenCL/vendors/nvidia.icd`, or set OCL_ICD_FILENAMES=" NVIDIA_LIBRARY
      " (OCL_ICD_VENDORS with Debian's and Ubuntu's loader)");
}

static void search(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) count = 0;
  for (int i = 0; i < clb_min(count, MAX_PLATFORMS); i++) add_devices_of(platforms[i]);
  cl_platform_id spare = found_count == 0 ? clb_spare_platform() : NULL;
  if (spare) add_devices_of(spare);
  if (!has_searched) warn_of_unregistered_nvidia_driver();
  has_searched = true;
  has_found = found_count > 0;
}

static clb_status explain_absence(void) {
  CLB_TRY(clb_check_driver_cache(idle_driver, CL_DEVICE_NOT_FOUND));
  if (*idle_driver) {
    return clb_fail(CL_DEVICE_NOT_FOUND,
                    "no OpenCL device was found: the driver '%s' is installed, but offers none. "
                    "Check that it is the one for your device, and that you may use the device",
                    idle_driver);
  }
  return clb_refuse_without_driver();
}

// A search that finds nothing is made again, since the driver may only have lacked memory.
static clb_status find_some(void) {
  if (clb_is_forked) return clb_refuse_forked();
  clb_watch_for_fork();
  CLB_TRY(clb_open_loader());
  clb_lock(&lock);
  if (!has_found) search();
  const clb_status status = has_found ? CLB_OK : explain_absence();
  clb_unlock(&lock);
  return status;
}

clb_status clb_devices(clb_device **devices, int *count) {
  if (!has_found) CLB_TRY(find_some());
  *devices = found;
  *count = found_count;
  return CLB_OK;
}

// Compute units do not compare across vendors, so a GPU with memory of its own goes first.
static bool is_stronger(const clb_device *a, const clb_device *b) {
  if (!a->why_unusable != !b->why_unusable) return !a->why_unusable;
  if (a->type != b->type) return a->type < b->type;
  if (a->shares_host_memory != b->shares_host_memory) return b->shares_host_memory;
  return (int64_t)a->compute_units * a->clock_mhz > (int64_t)b->compute_units * b->clock_mhz;
}

static bool is_described_by(int index, const char *description) {
  const clb_device *device = &found[index];
  if (*description && description[strspn(description, "0123456789")] == '\0' &&
      strlen(description) <= 2) {  // a longer number is part of a name, as in "4090"
    return strtol(description, NULL, 10) == index;
  }
  if (clb_same_name(description, "gpu")) return device->type == CLB_GPU;
  if (clb_same_name(description, "cpu")) return device->type == CLB_CPU;
  char full_name[2 * CLB_NAME_SIZE];
  (void)snprintf(full_name, sizeof full_name, "%s %s", device->vendor, device->name);
  return clb_contains(full_name, description);
}

static clb_status refuse(const char *description) {
  clb_set_error("no device matches '%.100s'; the devices are", description);
  for (int i = 0; i < found_count; i++) {
    clb_extend_error("%s %d: %s (%s)", i ? "," : "", i, found[i].name,
                     clb_device_type_name(found[i].type));
  }
  return CLB_BAD_VALUE;
}

clb_status clb_device_find(const char *description, clb_device **device) {
  if (!has_found) CLB_TRY(find_some());
  char wanted[CLB_NAME_SIZE];
  clb_set_name(wanted, description);

  int best = -1;
  for (int i = 0; i < found_count; i++) {
    if (!is_described_by(i, wanted)) continue;
    if (best < 0 || is_stronger(&found[i], &found[best])) best = i;
  }
  if (best < 0) return refuse(wanted);
  *device = &found[best];
  return CLB_OK;
}

static clb_status find_or_add_unlisted(cl_device_id id, clb_device **device) {
  unlisted *entry = unlisted_devices;
  while (entry && entry->device.id != id) entry = entry->next;
  if (!entry) {
    clb_device described;
    if (!clb_device_describe(id, &described)) {
      return clb_fail(CL_INVALID_DEVICE, "the driver could not describe the given device");
    }
    entry = malloc(sizeof *entry);
    if (!entry) return clb_no_host_memory();
    *entry = (unlisted){unlisted_devices, described};
    unlisted_devices = entry;
    clRetainDevice(id);  // so that no other device gets its address
  }
  *device = &entry->device;
  return CLB_OK;
}

clb_status clb_device_of(cl_device_id id, clb_device **device) {
  if (clb_is_forked) return clb_refuse_forked();
  if (!has_found) CLB_TRY(find_some());
  for (int i = 0; i < found_count; i++) {
    *device = &found[i];
    if (found[i].id == id) return CLB_OK;
  }
  clb_lock(&lock);
  const clb_status status = find_or_add_unlisted(id, device);
  clb_unlock(&lock);
  return status;
}

clb_status clb_default_device(clb_device **device) {
  *device = default_device;
  if (*device) return CLB_OK;

  const char *named = getenv("CLBLAST_DEVICE");
  clb_device *chosen = NULL;
  const clb_status status = clb_device_find(named ? named : "", &chosen);
  if (status == CLB_BAD_VALUE) clb_set_error("CLBLAST_DEVICE: %s", clb_last_error());
  if (!chosen) return status;
  CLB_TRY(clb_device_check_usable(chosen));
  default_device = *device = chosen;
  return CLB_OK;
}

void clb_set_default_device(clb_device *device) {
  default_device = device;
}

const char *clb_device_type_name(clb_device_type type) {
  return type == CLB_GPU ? "gpu" : type == CLB_CPU ? "cpu" : "accelerator";
}

clb_status clb_device_check_usable(const clb_device *device) {
  if (!device->why_unusable) return CLB_OK;
  return clb_fail(CL_DEVICE_NOT_AVAILABLE, "the device '%s' cannot be used: %s", device->name,
                  device->why_unusable);
}

bool clb_device_supports(const clb_device *device, clb_dtype dtype) {
  if (device->why_unusable) return false;
  return device->has_float64 || clb_dtype_real(dtype) != CLB_FLOAT64;
}

clb_status clb_device_require(const clb_device *device, clb_dtype dtype) {
  if (clb_device_supports(device, dtype)) return CLB_OK;
  CLB_TRY(clb_device_check_usable(device));
  return clb_fail(CLB_BAD_TYPE, "the device '%s' does not support %s: it has no double precision",
                  device->name, clb_dtype_name(dtype));
}
