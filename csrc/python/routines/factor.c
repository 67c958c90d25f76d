#include "python/routines/factor.h"

bool clbpy_find_factor(const clbpy_call *call, clb_view *factor) {
  PyObject *given = call->values[CLBPY_FACTOR];
  if (!given || !clbpy_is_array(given)) return false;
  const clbpy_array *array = (clbpy_array *)given;
  const clbpy_tensor *output = &call->operands[call->count - 1].tensor;
  // Only its value tells whether a complex one will do for real operands.
  if (array->queue != call->core->queue || clbpy_shape_size(&array->tensor.shape) != 1 ||
      clb_dtype_parts(array->tensor.dtype) > clb_dtype_parts(output->dtype)) {
    return false;
  }
  *factor = clbpy_tensor_span(&array->tensor);
  factor->conjugate = array->tensor.conjugate;
  // A batch may take several launches, of which the first could change it.
  if (output->shape.ndim < 2 || clbpy_shape_size(&output->shape) == 0) return true;
  const clb_view written = clbpy_tensor_span(output);
  return !clb_views_may_overlap(factor, &written);
}

bool clbpy_read_factor(clbpy_call *call) {
  clb_view factor;
  PyObject *given = call->values[CLBPY_FACTOR];
  if (clbpy_find_factor(call, &factor)) return clbpy_require_intact((clbpy_array *)given);
  return clbpy_read_scalar(given, "alpha", &call->alpha) &&
         clbpy_check_scalar(call, "alpha", call->alpha, 0);
}
