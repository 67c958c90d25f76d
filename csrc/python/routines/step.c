#include "python/routines/step.h"

bool clbpy_begin_step(clbpy_step *work) {
  const clbpy_array *output = work->arrays[CLBPY_STEP_ARRAYS - 1];
  if (output->is_read_only) return clbpy_require_writable(output, "the array");
  for (int i = 0; i < CLBPY_STEP_ARRAYS; i++) {
    const clbpy_array *each = work->arrays[i];
    if (each && each->queue != output->queue) {
      return clbpy_fail(PyExc_ValueError,
                        "the operands are on different devices; move one with to_device()");
    }
    if (each && !clbpy_require_intact(each)) return false;
  }
  work->core.queue = output->queue;
  work->losses_before = clb_loss_count();
  clbpy_begin_record(&work->record);
  return true;
}

PyObject *clbpy_end_step(clbpy_step *work, const char *name, bool ok) {
  clbpy_array *output = work->arrays[CLBPY_STEP_ARRAYS - 1];
  if (ok) clbpy_array_mark_written(output, work->losses_before);
  if (work->core.served.family) work->record.kernel = work->core.served.family->name;
  ok = clbpy_end_record(&work->record, ok, name, (const clbpy_array *const *)work->arrays);
  return ok ? Py_NewRef((PyObject *)output) : NULL;
}
