// A tuning task: the problem that a search is about, and the families whose spaces it covers.
#pragma once

#include "tuner/space.h"
#include "tuner/tuning.h"

enum { CLB_MAX_TASK_FAMILIES = 32 };

typedef struct {
  clb_any_problem problem;
  const clb_family *named;                            // NULL if a routine was named
  const clb_family *families[CLB_MAX_TASK_FAMILIES];  // the best fit first
  int count;
} clb_task;

// Checks all that was asked for, and runs nothing.
clb_status clb_task_find(const clb_tuning *tuning, clb_task *task);
// The parameters in force for the family that was named, or the choice for the routine.
clb_status clb_task_in_force(const clb_device *device, const clb_task *task, clb_choice *choice);
// The number of sets that a search could try.
int64_t clb_task_size(const clb_device *device, const clb_task *task);

// A call's floating-point operations, or the bytes that it moves, in thousands of millions.
double clb_problem_work(const clb_problem *problem);
