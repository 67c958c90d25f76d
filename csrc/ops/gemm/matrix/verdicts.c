#include "ops/gemm/matrix/verdicts.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device/units.h"
#include "runtime/program/disk_cache.h"
#include "runtime/system/embedded.h"

typedef struct entry {
  struct entry *next;
  clb_subject subject;
  clb_verdict verdict;
} entry;

static entry *entries;
static clb_mutex list_lock = CLB_MUTEX_INIT;

clb_verdict clb_verdict_of(clb_status status) {
  clb_verdict verdict = {.status = status};
  if (status != CLB_OK) {
    (void)snprintf(verdict.finding, sizeof verdict.finding, "%s", clb_last_error());
  }
  return verdict;
}

clb_status clb_pronounce(const clb_verdict *verdict) {
  return verdict->status == CLB_OK ? CLB_OK : clb_fail(verdict->status, "%s", verdict->finding);
}

static bool is_same_subject(const clb_subject *x, const clb_subject *y) {
  return x->device == y->device && x->family == y->family && x->dtype == y->dtype &&
         x->math == y->math && x->is_race == y->is_race && x->b_dtype == y->b_dtype &&
         x->output == y->output && x->trans_a == y->trans_a && x->trans_b == y->trans_b &&
         x->has_odd_lines == y->has_odd_lines && x->option == y->option &&
         x->is_disguised == y->is_disguised;
}

// Needs the lock.
static const entry *find_entry(const clb_subject *subject) {
  const entry *each = entries;
  while (each && !is_same_subject(&each->subject, subject)) each = each->next;
  return each;
}

bool clb_is_known_to_pass(const clb_subject *subject) {
  clb_lock(&list_lock);
  const entry *found = find_entry(subject);
  const bool has_passed = found && found->verdict.status == CLB_OK;
  clb_unlock(&list_lock);
  return has_passed;
}

static bool recall(const clb_subject *subject, clb_verdict *verdict) {
  clb_lock(&list_lock);
  const entry *found = find_entry(subject);
  if (found) *verdict = found->verdict;
  clb_unlock(&list_lock);
  return found != NULL;
}

// False if there is one already, which then replaces this one.
static bool remember(const clb_subject *subject, clb_verdict *verdict) {
  clb_lock(&list_lock);
  const entry *found = find_entry(subject);
  entry *added = found ? NULL : malloc(sizeof *added);
  if (found) *verdict = found->verdict;
  if (added) {
    *added = (entry){entries, *subject, *verdict};
    entries = added;
  }
  clb_unlock(&list_lock);
  return found == NULL;
}

static uint64_t hash_of_kernels(void) {
  static atomic_uint_least64_t known;
  uint64_t hash = atomic_load(&known);
  if (hash) return hash;
  hash = CLB_HASH_START;
  for (const clb_embedded_file *file = clb_kernel_files; file->name; file++) {
    hash = clb_hash(hash, file->text, strlen(file->text));
  }
  atomic_store(&known, hash);
  return hash;
}

static void make_key(char key[CLB_NAME_SIZE], const clb_subject *of) {
  (void)snprintf(key, CLB_NAME_SIZE, "verdict %s %s %s %d %s %s %d %d %d %d %d %d %d %016" PRIx64,
                 of->family->name, clb_dtype_name(of->dtype), clb_math_name(of->math), of->is_race,
                 clb_dtype_name(of->b_dtype), clb_dtype_name(of->output), of->trans_a, of->trans_b,
                 of->has_odd_lines, of->option, of->is_disguised, of->device->nvidia_sm,
                 clb_units_of(of->device), hash_of_kernels());
}

static bool load(const clb_subject *subject, clb_verdict *verdict) {
  char key[CLB_NAME_SIZE];
  make_key(key, subject);
  char *stored = NULL;
  size_t size = 0;
  const bool is_whole =
      clb_disk_cache_load(subject->device, key, &stored, &size) && size == sizeof *verdict;
  if (is_whole) memcpy(verdict, stored, size);
  free(stored);
  return is_whole;
}

bool clb_verdict_find(const clb_subject *subject, clb_verdict *verdict) {
  if (recall(subject, verdict)) return true;
  if (!load(subject, verdict)) return false;
  remember(subject, verdict);
  return true;
}

void clb_verdict_keep(const clb_subject *subject, clb_verdict *verdict) {
  if (clb_verdict_find(subject, verdict) || !remember(subject, verdict)) return;
  char key[CLB_NAME_SIZE];
  make_key(key, subject);
  clb_disk_cache_store(subject->device, key, verdict, sizeof *verdict);
}

void clb_verdicts_forget(void) {
  clb_lock(&list_lock);
  while (entries) {
    entry *first = entries;
    entries = first->next;
    free(first);
  }
  clb_unlock(&list_lock);
}
