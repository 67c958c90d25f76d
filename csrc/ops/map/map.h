// The operation map: a formula on the elements of single columns.
#pragma once

#include "problem/family.h"

// kernels/map/map.cl numbers them alike.
typedef enum {
  CLB_MAP_ADD,       // z += alpha x
  CLB_MAP_SCALE,     // z *= alpha; x is the same view
  CLB_MAP_COPY,      // z = x
  CLB_MAP_MULTIPLY,  // z = alpha x y + beta z, where a zero beta never reads z
  CLB_MAP_SWAP,      // (x, z) = (z, x)
  CLB_MAP_ROTATE,    // (x, z) = (alpha x + beta z, alpha z - conj(beta) x)
} clb_formula;

// The columns have n elements of one dtype. Those that are written may be conjugated. A family may
// assume that each input is apart from z, or that very view.
typedef struct {
  clb_problem base;
  clb_view x, y, z;
  clb_scalar alpha, beta;
  // If not empty, these on the device take the scalars' place: an alpha in the type that x is
  // computed in, or the five reals of rotm.
  clb_view factors;
  clb_formula formula;
} clb_map_problem;

extern const clb_operation clb_map_operation;

static inline const clb_map_problem *clb_as_map(const clb_problem *problem) {
  return (const clb_map_problem *)problem;
}

static inline clb_map_problem clb_map_problem_of(clb_formula formula, clb_scalar alpha, clb_view x,
                                                 clb_view z) {
  return (clb_map_problem){
      {.operation = &clb_map_operation}, x, .z = z, .alpha = alpha, .formula = formula};
}

// Starts a launch of the file's `map`, with the arguments that kernels/map/map.cl lists.
void clb_map_kernel_init(clb_kernel *kernel, const char *file, const clb_map_problem *map);
