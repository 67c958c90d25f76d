#include "tuner/space.h"

#include <stdlib.h>

#include "runtime/system/random.h"

// A combination is a number whose digits are places in the parameters' lists, the first lowest.

bool clb_space_admits(const clb_space *space, const int *values) {
  const clb_family *family = space->family;
  if (family->violation(space->device, space->problem, values)) return false;
  return !family->is_pointless || !family->is_pointless(space->problem, values);
}

int clb_nearest_place(const clb_parameter *parameter, int value) {
  int nearest = 0;
  for (int i = 1; i < parameter->value_count; i++) {
    if (abs(parameter->values[i] - value) < abs(parameter->values[nearest] - value)) nearest = i;
  }
  return nearest;
}

bool clb_space_holds(const clb_space *space, const clb_parameters *parameters) {
  for (int i = 0; i < space->family->parameter_count; i++) {
    const clb_parameter *parameter = &space->family->parameters[i];
    const int value = parameters->values[i];
    if (parameter->values[clb_nearest_place(parameter, value)] != value) return false;
  }
  return clb_space_admits(space, parameters->values);
}

static int64_t combination_count(const clb_family *family) {
  int64_t count = 1;
  for (int i = 0; i < family->parameter_count; i++) count *= family->parameters[i].value_count;
  return count;
}

// Counts the ways to complete the values before `first`. It leaves the others at their first
// listed values, as it finds them, so a violation of the tightening ones holds for all of theirs.
static int64_t count_from(const clb_space *space, int *values, int first) {
  const clb_family *family = space->family;
  if (first == family->parameter_count) return clb_space_admits(space, values);
  if (first >= family->parameter_count - family->tightening_count &&
      family->violation(space->device, space->problem, values)) {
    return 0;
  }
  const clb_parameter *parameter = &family->parameters[first];
  int64_t count = 0;
  for (int place = parameter->value_count - 1; place >= 0; place--) {
    values[first] = parameter->values[place];
    count += count_from(space, values, first + 1);
  }
  return count;
}

// The lines cross at sets that are tried once.
static int64_t count_stages(const clb_space *space, int *values) {
  int64_t count = clb_space_admits(space, values);
  for (int i = 0; i < space->family->parameter_count; i++) {
    const clb_parameter *parameter = &space->family->parameters[i];
    for (int place = parameter->value_count - 1; place >= 0; place--) {
      values[i] = parameter->values[place];
      count += place > 0 && clb_space_admits(space, values);
    }
  }
  return count;
}

int64_t clb_space_size(const clb_space *space) {
  const clb_family *family = space->family;
  int values[CLB_MAX_PARAMETERS] = {0};
  for (int i = 0; i < family->parameter_count; i++) values[i] = family->parameters[i].values[0];
  return family->is_staged ? count_stages(space, values) : count_from(space, values, 0);
}

static bool are_coprime(int64_t a, int64_t b) {
  return b == 0 ? a == 1 : are_coprime(b, a % b);
}

static void split_digits(const clb_family *family, int64_t number, int *digits) {
  for (int i = 0; i < family->parameter_count; i++) {
    digits[i] = (int)(number % family->parameters[i].value_count);
    number /= family->parameters[i].value_count;
  }
}

// A stride that is coprime with the count reaches every combination before it repeats one.
clb_walk clb_walk_start(const clb_space *space, uint64_t seed) {
  const int64_t count = combination_count(space->family);
  int64_t stride = clb_random_below(&seed, count);
  while (!are_coprime(stride, count)) stride++;
  clb_walk walk = {.steps_left = count};
  split_digits(space->family, stride, walk.stride);
  split_digits(space->family, clb_random_below(&seed, count), walk.places);
  return walk;
}

bool clb_walk_next(clb_walk *walk, const clb_space *space, clb_parameters *parameters) {
  *parameters = (clb_parameters){0};
  while (walk->steps_left > 0) {
    walk->steps_left--;
    int carry = 0;
    for (int i = 0; i < space->family->parameter_count; i++) {
      const clb_parameter *parameter = &space->family->parameters[i];
      const int sum = walk->places[i] + walk->stride[i] + carry;
      carry = sum >= parameter->value_count;
      walk->places[i] = sum - carry * parameter->value_count;
      parameters->values[i] = parameter->values[walk->places[i]];
    }
    if (clb_space_admits(space, parameters->values)) return true;
  }
  return false;
}
