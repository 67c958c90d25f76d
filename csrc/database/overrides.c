#include "database/overrides.h"

#include <stdlib.h>

#include "database/memo.h"
#include "database/sample.h"

// A slot stays once it is made, so that restoring what clb_override_set replaced cannot fail.
static clb_override *slots;
static int slot_count;
static int64_t latest_pin;

static clb_override *find_slot(const clb_device *device, const clb_family *family,
                               clb_dtype dtype) {
  for (int i = 0; i < slot_count; i++) {
    clb_override *slot = &slots[i];
    if (slot->device == device && slot->family == family && slot->dtype == dtype) return slot;
  }
  return NULL;
}

static clb_override *add_slot(const clb_device *device, const clb_family *family, clb_dtype dtype) {
  clb_override *grown = realloc(slots, (slot_count + 1) * sizeof *grown);
  if (grown == NULL) return NULL;
  slots = grown;
  slots[slot_count] = (clb_override){.device = device, .family = family, .dtype = dtype};
  return &slots[slot_count++];
}

clb_override *clb_override_find(const clb_device *device, const clb_family *family,
                                clb_dtype dtype) {
  clb_override *slot = find_slot(device, family, dtype);
  return slot != NULL && slot->is_set ? slot : NULL;
}

clb_status clb_override_set(const clb_device *device, const clb_family *family, clb_dtype dtype,
                            const clb_parameters *parameters, bool pin, clb_override *previous) {
  clb_problem problem;
  CLB_TRY(clb_sample_problem(device, family, &(clb_sample){.dtype = dtype}, &problem));
  CLB_TRY(clb_family_check(family, device, &problem, parameters));

  clb_lock(&clb_database_lock);
  clb_override *slot = find_slot(device, family, dtype);
  if (slot == NULL) slot = add_slot(device, family, dtype);
  if (slot != NULL) {
    *previous = *slot;
    slot->is_set = true;
    slot->parameters = *parameters;
    slot->pin = pin ? ++latest_pin : 0;
    slot->has_warned = false;
    clb_memo_clear();
  }
  clb_unlock(&clb_database_lock);
  return slot != NULL ? CLB_OK : clb_fail(CLB_NO_MEMORY, "no memory for an override");
}

void clb_override_restore(const clb_override *previous) {
  clb_lock(&clb_database_lock);
  clb_override *slot = find_slot(previous->device, previous->family, previous->dtype);
  if (slot == NULL) slot = add_slot(previous->device, previous->family, previous->dtype);
  if (slot != NULL) *slot = *previous;
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
}

void clb_overrides_clear(void) {
  clb_lock(&clb_database_lock);
  for (int i = 0; i < slot_count; i++) slots[i].is_set = false;
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
}
