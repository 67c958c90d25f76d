#define _GNU_SOURCE  // NOLINT: for sched_getaffinity
#include "runtime/system/system.h"

#include <sched.h>

#include "runtime/system/posix.h"

typedef struct {
  void (*work)(void *context, int index);
  void *context;
  int index;
  bool has_thread;
  pthread_t thread;
} task;

static void *run_task(void *argument) {
  const task *mine = argument;
  mine->work(mine->context, mine->index);
  return NULL;
}

void clb_in_parallel(int count, void (*work)(void *context, int index), void *context) {
  task tasks[CLB_MAX_THREADS];
  for (int i = 0; i < count; i++) {
    tasks[i] = (task){.work = work, .context = context, .index = i};
    tasks[i].has_thread = i > 0 && pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) == 0;
  }
  for (int i = 0; i < count; i++) {
    if (tasks[i].has_thread) {
      pthread_join(tasks[i].thread, NULL);
    } else {
      run_task(&tasks[i]);
    }
  }
}

double clb_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef _WIN32

static int64_t reported_cache_bytes(int level) {
  DWORD size = 0;
  GetLogicalProcessorInformation(NULL, &size);
  SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
  if (!parts || !GetLogicalProcessorInformation(parts, &size)) size = 0;
  int64_t bytes = 0;
  for (size_t i = 0; i < size / sizeof *parts && bytes == 0; i++) {
    const CACHE_DESCRIPTOR *cache = &parts[i].Cache;
    const bool is_data = parts[i].Relationship == RelationCache && cache->Type != CacheInstruction;
    if (is_data && cache->Level == level) bytes = cache->Size;
  }
  free(parts);
  return bytes;
}

int clb_processor_count(void) {
  return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

bool clb_has_huge_pages(void) {
  return false;  // they need a privilege
}

void *clb_allocate_pages(size_t bytes) {
  return _aligned_malloc(bytes, 4096);
}

void clb_free_pages(void *memory) {
  _aligned_free(memory);
}

bool clb_library_lies_unused(const char *name) {
  return !GetModuleHandleA(name) && SearchPathA(NULL, name, NULL, 0, NULL, NULL) > 0;
}

#else

static int64_t reported_cache_bytes(int level) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  return sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
#else
  return (void)level, 0;
#endif
}

int clb_processor_count(void) {
#ifdef CPU_COUNT
  cpu_set_t allowed;  // a container or a batch system may give few of many
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (int)count : 1;
}

bool clb_has_huge_pages(void) {
  return true;
}

void *clb_allocate_pages(size_t bytes) {
  const size_t huge_page = (size_t)2 << 20;
  void *memory = NULL;
  if (posix_memalign(&memory, huge_page, bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void clb_free_pages(void *memory) {
  free(memory);
}

bool clb_library_lies_unused(const char *name) {
  void *loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  void *library = loaded ? loaded : dlopen(name, RTLD_LAZY);
  if (library) dlclose(library);
  return library && !loaded;
}

#endif

int64_t clb_processor_cache_bytes(int level) {
  const int64_t bytes = reported_cache_bytes(level);
  if (bytes > 0) return bytes;
  return level == 1 ? 32 << 10 : 512 << 10;
}
