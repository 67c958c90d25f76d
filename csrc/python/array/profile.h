// What profile() hears of each call.
#pragma once

#include "python/array/array.h"

#include "runtime/queue/record.h"

typedef struct {
  bool is_open;  // false if nobody listens, and within another call
  double start;
  const char *kernel;  // the family that served, which the caller may set
  int64_t depth;       // the length of a product's sums, likewise
  clb_record steps;
} clbpy_record;

// Every begin has its end, which is told whether the call succeeded, and returns whether it still
// has. The operands are three, the output last; any but one may be NULL.
void clbpy_begin_record(clbpy_record *record);
bool clbpy_end_record(clbpy_record *record, bool ok, const char *name,
                      const clbpy_array *const operands[3]);
