// A family's search space: the combinations of its parameters' values that are valid for a problem
// and worth a trial. It is never stored.
#pragma once

#include "problem/family.h"

typedef struct {
  const clb_device *device;
  const clb_problem *problem;
  const clb_family *family;
} clb_space;

bool clb_space_holds(const clb_space *space, const clb_parameters *parameters);
// The same, and faster, for values that are all listed.
bool clb_space_admits(const clb_space *space, const int *values);
// The sets that an exhaustive search tries. For a staged family, that is one line through the
// space for each parameter.
int64_t clb_space_size(const clb_space *space);
// The place of the listed value that is nearest to this one.
int clb_nearest_place(const clb_parameter *parameter, int value);

// Visits all of a space once, in a scattered order.
typedef struct {
  int places[CLB_MAX_PARAMETERS];
  int stride[CLB_MAX_PARAMETERS];
  int64_t steps_left;
} clb_walk;

clb_walk clb_walk_start(const clb_space *space, uint64_t seed);
bool clb_walk_next(clb_walk *walk, const clb_space *space, clb_parameters *parameters);
