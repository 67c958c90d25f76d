// A problem with its operands on the device, on which choices are checked and timed. They take the
// path that a user's call takes.
#pragma once

#include "database/choice.h"
#include "tuner/pattern.h"

enum { CLB_REMEMBERED_CHECKS = 8 };

typedef struct {
  clb_queue *queue;
  clb_any_problem problem;
  clb_example *example;
  clb_pattern a, b, c_before, c_after;
  clb_choice passed[CLB_REMEMBERED_CHECKS];  // the latest choices to give a right result
  int64_t pass_count;
} clb_bench;

// The problem is from clb_problem_make. The caller closes the bench, even after a failure.
clb_status clb_bench_open(clb_bench *bench, clb_queue *queue, const clb_problem *problem);
// Leaves it as {0}, which may be closed again.
void clb_bench_close(clb_bench *bench);
// Writes the inputs afresh, after a kernel that cannot be trusted.
clb_status clb_bench_restore(clb_bench *bench);

// Does as much of a choice's compiling as can be done without disturbing another's timing.
clb_status clb_bench_prepare(clb_bench *bench, const clb_choice *choice);
// Checks a choice's result, and gives the seconds of a call. It takes less care over one that is
// far slower than `to_beat`, which may be infinite.
clb_status clb_bench_try(clb_bench *bench, const clb_choice *choice, double to_beat,
                         double *seconds);
// The same with a single timing. *seconds comes in as an estimate.
clb_status clb_bench_time_again(clb_bench *bench, const clb_choice *choice, double *seconds);
// About how long that timing takes.
double clb_bench_timing_cost(double seconds);
