// What the trials of a family on a device found. Verdicts are kept in memory, and on disk for the
// device's driver and these very kernels.
#pragma once

#include "problem/family.h"

typedef struct {
  const clb_device *device;
  const clb_family *family;
  clb_dtype dtype;
  clb_math math;
  bool is_race;
  // The rest is for a self-test. An optional parameter brings other kernels, and so may a disguise.
  clb_dtype b_dtype, output;
  bool trans_a, trans_b, has_odd_lines, is_disguised;
  int option;
} clb_subject;

typedef struct {
  clb_status status;
  char finding[2 * CLB_NAME_SIZE];
} clb_verdict;

// The status with the thread's message.
clb_verdict clb_verdict_of(clb_status status);
// The verdict's status. If that is a failure, its finding becomes the thread's message.
clb_status clb_pronounce(const clb_verdict *verdict);

// Quick enough for every call.
bool clb_is_known_to_pass(const clb_subject *subject);
bool clb_verdict_find(const clb_subject *subject, clb_verdict *verdict);
// Where another thread or process was first, its verdict stands, and replaces this one.
void clb_verdict_keep(const clb_subject *subject, clb_verdict *verdict);
// Those in memory.
void clb_verdicts_forget(void);
