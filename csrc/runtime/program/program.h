// Compiled kernels, cached in memory for each context and device, and on disk for each device.
#pragma once

#include "runtime/queue/queue.h"
#include "runtime/system/text.h"

enum { CLB_MAX_DEFINES = 48, CLB_MAX_TEXTS = 4, CLB_MAX_ARGUMENTS = 44 };

// Names and texts are string constants: the cache compares their addresses, and formats nothing on
// a hit. A define named MAX_REGISTERS gives each work-item so many on NVIDIA's cards, where a
// work-group must then keep within 65,536. On Intel's, 256 asks for the large register file.
typedef struct {
  const char *file;   // under kernels/
  const char *entry;  // the kernel function
  int define_count, text_count;
  unsigned hash;  // of the values
  const char *names[CLB_MAX_DEFINES];
  int values[CLB_MAX_DEFINES];
  const char *texts[CLB_MAX_TEXTS][2];  // defines that are not numbers: a name and its text
} clb_program;

// A kernel's arguments other than buffers, end to end.
typedef struct {
  size_t size;
  char bytes[1024];  // as many as OpenCL promises
} clb_kernel_values;

typedef struct {
  cl_kernel handle;
  _Atomic int group_limit;   // its registers may allow fewer work-items than the device does
  clb_kernel_values values;  // as last set, under the launch lock; empty if unknown
  _Atomic int owners;
} clb_built;

typedef struct clb_programs clb_programs;
clb_programs *clb_programs_create(void);
// Each owner releases them, and the last one frees them. Releasing NULL does nothing.
clb_programs *clb_programs_share(clb_programs *programs);
void clb_programs_release(clb_programs *programs);
// A kernel's arguments are shared state until it is enqueued.
clb_mutex *clb_launch_lock(clb_queue *queue);

// The program's whole source, as the device's compiler gets it.
clb_status clb_program_source(const clb_device *device, const clb_program *program,
                              clb_text *source);
// Builds the kernel unless it is cached. The caller releases it. A trial's program stays off the
// disk, which a search would fill.
clb_status clb_program_kernel(clb_queue *queue, const clb_program *program, bool is_trial,
                              clb_built **kernel);
void clb_built_release(clb_built *kernel);

// The handler hears of each build but a trial's, before it starts and under no lock.
void clb_set_build_handler(void (*handler)(void));

typedef struct {
  int64_t compiled;  // from source
  int64_t loaded;    // from the disk cache
} clb_program_counts;
clb_program_counts clb_programs_count(clb_queue *queue);

// Forgets the programs in memory; clb_disk_cache_clear forgets those on disk.
void clb_programs_clear(clb_queue *queue);
