// The routines that reference BLAS lacks.
#include "python/images.h"

static bool check_omatcopy(clbpy_call *call) {
  const clbpy_operand *a = &call->operands[0];
  return clbpy_expect_axes(a, 2, CLBPY_MAX_AXES, "a matrix or a batch of them") &&
         clbpy_expect_output(call, &a->tensor.shape);
}

static clb_status run_omatcopy(clb_request *request, const clb_view *v, const clbpy_call *call) {
  return clb_solve(request, &(clb_problem){CLB_COPY, .a = v[0], .c = v[1], .alpha = call->alpha});
}

static clbpy_routine omatcopy_routine = {
    {"omatcopy", 1, 2,
     .names = {"a",
               "b", [CLBPY_ALPHA] = "alpha", [CLBPY_TRANS] = "trans", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_BLOCKS,
    .traits = CLBPY_OVERWRITES,
    .check = check_omatcopy,
    .run = run_omatcopy,
    .doc =
        "omatcopy(a, b=None, *, alpha=1, trans=False, device=None)\n--\n\n"
        "b = alpha op(a). Fills and returns b, or makes it.\n\n"
        "Leading axes are a batch. trans is False, True, 'N', 'T' or 'C' (the conjugate\n"
        "transpose).\n\n"
        ">>> omatcopy([[1, 2], [3, 4]], alpha=2, trans=True).tolist()\n"
        "[[2.0, 6.0], [4.0, 8.0]]",
};

clbpy_routine *const clbpy_extra_routines[] = {
    &omatcopy_routine,
    &clbpy_im2col_routine,
    &clbpy_col2im_routine,
    NULL,
};
