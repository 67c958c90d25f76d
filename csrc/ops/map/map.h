// The operation map: a function from the table, on each element of some tensors.
#pragma once

#include "ops/map/functions.h"
#include "ops/map/loops.h"

// z = function(x, y, w). The inputs have z's shape, any strides and any dtypes. The first that is
// NULL stands for alpha, and any other for beta.
typedef struct {
  clb_function function;
  clb_dtype dtype;  // what it computes in; a 16-bit one means float32
  const clb_tensor *operands[CLB_PLACES];
  clb_scalar alpha, beta;
} clb_mapping;

// Outputs may overlap inputs. An element that is in two outputs gets z's value.
clb_status clb_map(clb_call *call, const clb_mapping *mapping);
// The same, for a call that does nothing else. Its request states every field of the mapping.
clb_status clb_map_or_replay(clb_call *call, const clb_mapping *mapping);
// Refuses what those would, and does nothing.
clb_status clb_check_mapping(const clb_device *device, const clb_mapping *mapping);
// Refuses an output whose elements are not distinct.
clb_status clb_check_distinct(const char *name, const clb_tensor *output);
// Gives a packed tensor a temporary, which the caller releases, and fills it.
clb_status clb_copy_to_temporary(clb_call *call, const clb_tensor *from, clb_tensor *to);
// Moves a tensor to such a temporary, where the data that it repeats is held once.
clb_status clb_set_aside(clb_call *call, clb_tensor *tensor);

// A mapping whose axes are merged. Any operand may be conjugated. A family may assume that each
// input is apart from the outputs, or is one of them.
typedef struct {
  clb_problem base;
  const clb_function_row *function;
  clb_dtype dtype;
  clb_scalar alpha, beta;
  clb_view lines[CLB_PLACES];  // each operand's first, as a column; empty if there is no operand
  clb_loops outer;
} clb_map_problem;

extern const clb_operation clb_map_operation;

static inline const clb_map_problem *clb_as_map(const clb_problem *problem) {
  return (const clb_map_problem *)problem;
}

static inline int64_t clb_map_size(const clb_map_problem *map) {
  return map->lines[CLB_Z].rows * map->outer.size;
}

// Whether its program goes without loops.
static inline bool clb_map_is_flat(const clb_map_problem *map) {
  return map->function->traits & CLB_MOSTLY_FLAT && map->outer.count == 0;
}

// Starts a launch of the file's `map`, with the arguments that kernels/map/map.cl lists.
void clb_map_kernel_init(clb_kernel *kernel, const char *file, const clb_map_problem *map);
