// Hands tensors to the routines that take views: axes merge where they can, and a loop takes the
// rest.
// Nothing here needs the GIL.
#pragma once

#include "python/array/tensor.h"

#include "routines/blas/blas.h"

enum { CLBPY_MAX_OPERANDS = 3 };

// What one visit gets.
typedef enum {
  CLBPY_MATRICES,  // the last two axes as they are, and one batch
  CLBPY_BLOCKS,    // any three axes
  CLBPY_ELEMENTS,  // no views: one visit, which hands the tensors to a map
  CLBPY_WHOLE,     // the same, for tensors of any shapes
} clbpy_grain;

typedef struct {
  clbpy_grain grain;
  // The last is the output. All have its shape, but for the last two axes of matrices.
  int count;
  clb_tensor *tensors[CLBPY_MAX_OPERANDS];
  clb_status (*visit)(clb_call *core, const clb_view *views, const void *context);
  const void *context;
} clbpy_walk;

// An input that overlaps the output may be redirected to a copy, which lasts until the return.
clb_status clbpy_walk_run(clb_call *core, const clbpy_walk *walk);
// to = from, for tensors of one shape and any dtypes.
clb_status clbpy_tensor_copy(clb_call *core, clb_tensor from, clb_tensor to);
