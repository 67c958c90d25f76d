// Updates of a batch whose members each have their own offsets and scalars.
#pragma once

#include "runtime/call/launch.h"

// y = alpha x + beta y, where a zero scalar keeps its operand from being read.
typedef struct {
  int64_t x_offset, y_offset;  // beyond the views' own
  clb_scalar alpha, beta;
} clb_listed_entry;

// Entries on the device, with scalars for inputs of one dtype.
typedef struct {
  clb_buffer buffer;
  int64_t entry_words;  // of 64 bits
} clb_listed_table;

// Makes a temporary of the entries, which it overwrites on the host. Waits for the queue.
clb_status clb_listed_upload(clb_call *call, clb_dtype input, clb_listed_entry *entries,
                             int64_t count, clb_listed_table *table);
// Carries out `count` entries from `first` on. x and y are single matrices of one shape, not empty.
// y has x's dtype, or is 16-bit with a float32 x. No member of y overlaps another, or one of x.
clb_status clb_listed_update(clb_call *call, const clb_listed_table *table, int64_t first,
                             int64_t count, clb_view x, clb_view y);
