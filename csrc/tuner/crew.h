// The workers that run a search's trials. Many compile at once, and one at a time uses the device.
// One that crashes or overruns its time limit fails its trial, and is replaced.
#pragma once

#include "tuner/worker.h"

typedef struct clb_crew clb_crew;

typedef struct {
  clb_choice choice;  // has no family if there is no outcome
  clb_reply reply;
  double cost;  // the seconds that it kept a worker busy
} clb_outcome;

// `command` starts a program that calls clb_serve. A size of 0 suits the machine, and a time limit
// of 0 the problem. Workers start when they are needed, and serve any number of searches on one
// device.
clb_status clb_crew_of_processes(const char *const *command, int size, double time_limit,
                                 clb_crew **crew);
// One worker, which is the calling thread. Nothing protects it.
clb_status clb_crew_of_one(clb_queue *queue, clb_crew **crew);
void clb_crew_free(clb_crew *crew);

// Roughly, the seconds that each trial adds to a search by a crew of this size.
double clb_crew_pace(const clb_device *device, const clb_problem *problem, int size);

// Sets the problem of the jobs that follow. None may be under way.
void clb_crew_begin(clb_crew *crew, const clb_device *device, const clb_problem *problem);
// Whether a worker is free. If not, gets more ready, until there are as many as wanted.
bool clb_crew_has_room(clb_crew *crew, int64_t wanted);
// Follows a yes from that. Jobs that are given one at a time go to the same worker.
void clb_crew_give(clb_crew *crew, const clb_job *job);
// Waits for one step of one worker, or this long. Fails only if no worker can make the operands.
clb_status clb_crew_wait(clb_crew *crew, double seconds, clb_outcome *outcome);
// Gives up the jobs that are under way.
void clb_crew_abandon(clb_crew *crew);
