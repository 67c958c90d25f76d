// Parameters that a program sets for the rest of its run.
#pragma once

#include "families/family.h"

typedef struct {
  const clb_device *device;
  const clb_family *family;
  clb_dtype dtype;

  bool is_set;
  clb_parameters parameters;
  int64_t pin;  // 0 if it does not pin the family; of two pins, the greater is the later
  bool has_warned;
} clb_override;

// Checks the parameters and puts them in force. `previous` gets what clb_override_restore takes.
clb_status clb_override_set(const clb_device *device, const clb_family *family, clb_dtype dtype,
                            const clb_parameters *parameters, bool pin, clb_override *previous);
void clb_override_restore(const clb_override *previous);
void clb_overrides_clear(void);

// The one in force, or NULL. Needs clb_database_lock.
clb_override *clb_override_find(const clb_device *device, const clb_family *family,
                                clb_dtype dtype);
