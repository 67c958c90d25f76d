// Parameters as people give them: by name, and in any order.
#pragma once

#include "problem/family.h"

// Start it as {.family = family}.
typedef struct {
  const clb_family *family;
  bool is_lenient;  // as CLBlast is: other names are ignored, and of equal ones the last counts
  clb_parameters parameters;
  bool given[CLB_MAX_PARAMETERS];
  const char *misspelt[CLB_MAX_PARAMETERS];  // an ignored name that is close to the parameter's
} clb_named;

// Ignores letter case and underscores. Refuses an unknown or repeated name, and a value out of
// range.
clb_status clb_named_set(clb_named *named, const char *name, int64_t value);
// Fills in the optional parameters. The error lists the others that are missing, and then any
// `advice`, unless one was mistyped.
clb_status clb_named_finish(clb_named *named, const char *advice, clb_parameters *parameters);
