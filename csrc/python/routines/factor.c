#include "python/routines/factor.h"

static const clb_tensor *find_factor(const clbpy_call *call) {
  PyObject *given = call->values[CLBPY_FACTOR];
  if (!given || !clbpy_is_array(given)) return NULL;
  const clbpy_array *array = (clbpy_array *)given;
  const clb_tensor *output = &call->operands[call->count - 1].tensor;
  // Only its value tells whether a complex one will do for real operands.
  const bool is_readable = array->queue == call->core->queue &&
                           clb_extents_size(&array->tensor.shape) == 1 &&
                           clb_dtype_parts(array->tensor.dtype) <= clb_dtype_parts(output->dtype);
  return is_readable ? &array->tensor : NULL;
}

bool clbpy_read_factor(clbpy_call *call) {
  PyObject *given = call->values[CLBPY_FACTOR];
  call->factor = find_factor(call);
  if (call->factor) return clbpy_require_intact((clbpy_array *)given);
  return clbpy_read_scalar(given, "alpha", &call->alpha) &&
         clbpy_check_scalar(call, "alpha", call->alpha, 0);
}
