// The machine's OpenCL devices, and the facts about each. Devices live as long as the process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/device/dtype.h"
#include "runtime/system/opencl.h"
#include "runtime/system/status.h"

typedef enum { CLB_GPU, CLB_CPU, CLB_ACCELERATOR } clb_device_type;

enum { CLB_NAME_SIZE = 256 };

typedef struct {
  cl_device_id id;
  const char *why_unusable;  // NULL if it can build and run our kernels
  clb_device_type type;
  char name[CLB_NAME_SIZE];          // without the prefixes and suffixes that drivers add
  char vendor[CLB_NAME_SIZE];        // "NVIDIA", "AMD", "Intel", ..., else as the driver has it
  char architecture[CLB_NAME_SIZE];  // "sm_90", "gfx90a", "avx2", ..., or empty
  char driver[CLB_NAME_SIZE];        // the platform and its version

  int compute_units;
  int clock_mhz;
  int max_group_size;
  int vector_bytes;  // of a native vector of floats
  int nvidia_sm;     // ten times the compute capability under NVIDIA's driver, else 0
  int xmx_lanes;     // the sub-group size of Intel's matrix instructions, or 0 if it has none
  bool has_float64;
  bool has_fma;  // in hardware
  bool shares_host_memory;
  bool has_nvidia_watchdog;  // NVIDIA's driver says that it ends long launches
  int64_t local_bytes;
  _Atomic int64_t global_bytes;  // see clb_pool_limit
  int64_t max_buffer_bytes;
  int64_t level1_bytes, level2_bytes;  // a CPU core's data caches

  struct clb_queue *queue;  // private: see clb_device_queue
} clb_device;

// Lists every device, usable or not. With none, the error says what to install.
clb_status clb_devices(clb_device **devices, int *count);
// Finds a device by its index, "gpu", "cpu" or a part of its name.
clb_status clb_device_find(const char *description, clb_device **device);
// The device with this handle. One that is not listed, such as a sub-device, stays unlisted.
clb_status clb_device_of(cl_device_id id, clb_device **device);
// The one that was set, else CLBLAST_DEVICE, else the strongest GPU, else the CPU. It is usable.
clb_status clb_default_device(clb_device **device);
void clb_set_default_device(clb_device *device);

const char *clb_device_type_name(clb_device_type type);  // "gpu", "cpu" or "accelerator"
// Only these have fast float64 units, and 16-bit ones that make six products cheaper than one.
static inline bool clb_is_nvidia_for_data_centres(const clb_device *device) {
  return device->nvidia_sm == 80 || device->nvidia_sm == 90 || device->nvidia_sm == 100;
}

// NVIDIA's driver submits at once, so a flush would waste a microsecond.
static inline bool clb_needs_flushes(const clb_device *device) {
  return !device->nvidia_sm;
}

// What a kernel may declare. NVIDIA's driver reports 48 KiB and needs a little of that, but on an
// H100 it allows all that the hardware has.
static inline int64_t clb_usable_local_bytes(const clb_device *device) {
  if (device->nvidia_sm == 90) return 225 << 10;
  return device->local_bytes < 47 << 10 ? device->local_bytes : 47 << 10;
}

// Refuses a device that cannot build or run our kernels, with the reason.
clb_status clb_device_check_usable(const clb_device *device);

bool clb_device_supports(const clb_device *device, clb_dtype dtype);
// As clb_device_supports, but a refusal is an error that names both.
clb_status clb_device_require(const clb_device *device, clb_dtype dtype);
