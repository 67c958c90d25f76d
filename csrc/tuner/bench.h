// A problem with its operands on the device, on which choices are checked and timed. They take the
// path that a user's call takes.
#pragma once

#include "database/choice.h"
#include "tuner/example.h"

typedef struct {
  clb_queue *queue;
  clb_problem problem;
  clb_example *example;
  clb_pattern a, b, c_before, c_after;
} clb_bench;

// The problem is from clb_problem_make. The caller closes the bench, even after a failure.
clb_status clb_bench_open(clb_bench *bench, clb_queue *queue, const clb_problem *problem);
void clb_bench_close(clb_bench *bench);

// Builds a choice, checks its result, and gives the seconds of a call. It takes less care over one
// that is far slower than `to_beat`, which may be infinite.
clb_status clb_bench_try(clb_bench *bench, const clb_choice *choice, double to_beat,
                         double *seconds);
// One more timing of a choice that passed. *seconds comes in as an estimate.
clb_status clb_bench_time(clb_bench *bench, const clb_choice *choice, double *seconds);
// About how long that takes.
double clb_bench_timing_cost(double seconds);
