#include "runtime/program/program.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/program/compiler.h"
#include "runtime/system/integers.h"

// The buckets are prime in number, since most defines are powers of two. Only a long search
// reaches the limit on programs; the table then starts afresh.
enum { BUCKETS = 251, MAX_PROGRAMS = 2048 };

typedef struct entry {
  struct entry *next;
  clb_program program;
  clb_built *kernel;
} entry;

struct clb_programs {
  clb_mutex table_lock;
  clb_mutex build_lock;  // apart from the table's, so that a build does not stall cached calls
  clb_mutex launch_lock;
  _Atomic int owners;
  entry *buckets[BUCKETS];
  int count;
  clb_program_counts counts;
};

static void (*build_handler)(void);

void clb_set_build_handler(void (*handler)(void)) {
  build_handler = handler;
}

clb_programs *clb_programs_create(void) {
  clb_programs *programs = calloc(1, sizeof *programs);
  if (!programs) return NULL;
  clb_mutex_init(&programs->table_lock);
  clb_mutex_init(&programs->build_lock);
  clb_mutex_init(&programs->launch_lock);
  return clb_programs_share(programs);
}

clb_programs *clb_programs_share(clb_programs *programs) {
  programs->owners++;
  return programs;
}

clb_mutex *clb_launch_lock(clb_queue *queue) {
  return &queue->programs->launch_lock;
}

static entry **bucket_of(clb_programs *programs, const clb_program *program) {
  const char *source = program->text_count ? program->texts[0][1] : program->file;
  return &programs->buckets[((uintptr_t)source + program->hash) % BUCKETS];
}

static bool same_program(const clb_program *a, const clb_program *b) {
  const size_t count = (size_t)a->define_count;
  if (a->text_count != b->text_count) return false;
  for (int i = 0; i < a->text_count; i++) {
    if (a->texts[i][0] != b->texts[i][0] || a->texts[i][1] != b->texts[i][1]) return false;
  }
  return a->file == b->file && a->entry == b->entry && a->define_count == b->define_count &&
         memcmp(a->values, b->values, count * sizeof a->values[0]) == 0 &&
         memcmp((const void *)a->names, (const void *)b->names, count * sizeof a->names[0]) == 0;
}

static clb_built *find_and_retain(clb_programs *programs, const clb_program *program) {
  clb_lock(&programs->table_lock);
  const entry *found = *bucket_of(programs, program);
  while (found && !same_program(&found->program, program)) found = found->next;
  clb_built *kernel = found ? found->kernel : NULL;
  if (kernel) kernel->owners++;
  clb_unlock(&programs->table_lock);
  return kernel;
}

void clb_built_release(clb_built *kernel) {
  if (--kernel->owners > 0) return;
  clReleaseKernel(kernel->handle);
  free(kernel);
}

static void empty_table(clb_programs *programs) {
  for (int i = 0; i < BUCKETS; i++) {
    while (programs->buckets[i]) {
      entry *first = programs->buckets[i];
      programs->buckets[i] = first->next;
      clb_built_release(first->kernel);
      free(first);
    }
  }
  programs->count = 0;
}

void clb_programs_release(clb_programs *programs) {
  if (!programs || --programs->owners > 0) return;
  empty_table(programs);
  free(programs);
}

// Without memory for an entry, the kernel is merely built again next time.
static void insert(clb_programs *programs, const clb_program *program, clb_built *kernel,
                   bool was_cached) {
  entry *added = malloc(sizeof *added);
  if (!added) return;
  kernel->owners++;
  clb_lock(&programs->table_lock);
  if (programs->count == MAX_PROGRAMS) empty_table(programs);
  entry **bucket = bucket_of(programs, program);
  *added = (entry){*bucket, *program, kernel};
  *bucket = added;
  programs->count++;
  programs->counts.loaded += was_cached;
  programs->counts.compiled += !was_cached;
  clb_unlock(&programs->table_lock);
}

// NVIDIA's driver answers 256 whatever the kernel, and fits the registers to the group's size, or
// to MAX_REGISTERS.
static int group_limit_of(const clb_device *device, cl_kernel kernel) {
  size_t limit = (size_t)device->max_group_size;
  if (clb_contains(device->driver, "NVIDIA CUDA")) return (int)limit;
  clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                           NULL);
  return (int)clb_clamp((int64_t)limit, 1, INT32_MAX);
}

static clb_status build_kernel(clb_queue *queue, const clb_program *program, bool is_trial,
                               clb_built **kernel) {
  cl_kernel handle = NULL;
  bool was_cached = false;
  CLB_TRY(clb_compile(queue, program, is_trial, &handle, &was_cached));
  *kernel = malloc(sizeof **kernel);
  if (!*kernel) {
    clReleaseKernel(handle);
    return clb_no_host_memory();
  }
  **kernel = (clb_built){
      .handle = handle, .group_limit = group_limit_of(queue->device, handle), .owners = 1};
  insert(queue->programs, program, *kernel, was_cached);
  return CLB_OK;
}

clb_status clb_program_kernel(clb_queue *queue, const clb_program *program, bool is_trial,
                              clb_built **kernel) {
  clb_programs *programs = queue->programs;
  *kernel = find_and_retain(programs, program);
  if (*kernel) return CLB_OK;

  if (build_handler && !is_trial) build_handler();
  clb_lock(&programs->build_lock);
  *kernel = find_and_retain(programs, program);  // another thread may have just built it
  const clb_status status = *kernel ? CLB_OK : build_kernel(queue, program, is_trial, kernel);
  clb_unlock(&programs->build_lock);
  return status;
}

clb_program_counts clb_programs_count(clb_queue *queue) {
  clb_lock(&queue->programs->table_lock);
  const clb_program_counts counts = queue->programs->counts;
  clb_unlock(&queue->programs->table_lock);
  return counts;
}

void clb_programs_clear(clb_queue *queue) {
  clb_lock(&queue->programs->table_lock);
  empty_table(queue->programs);
  clb_unlock(&queue->programs->table_lock);
}
