// The element-wise product and scaled copies, which reference BLAS lacks.
#include "python/routines/call.h"

#include "routines/blas/blas.h"

static bool check_had(clbpy_call *call) {
  const clbpy_operand *x = &call->operands[0];
  const clbpy_operand *y = &call->operands[1];
  return clbpy_expect_vectors(x) && clbpy_expect_same_shape(x, y) &&
         clbpy_expect_output(call, &x->tensor.shape);
}

static clb_status run_had(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  const clbpy_operand *of = call->operands;
  return clb_had(core, call->alpha, &of[0].tensor, &of[1].tensor, call->beta, &of[2].tensor);
}

static clbpy_routine had_routine = {
    {"had", 2, 3,
     .names = {"x", "y",
               "z", [CLBPY_ALPHA] = "alpha", [CLBPY_BETA] = "beta", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_ELEMENTS,
    .check = check_had,
    .run = run_had,
    .tuned_as = "axpy",
    .doc =
        "had(x, y, z=None, *, alpha=1, beta=0, device=None)\n--\n\n"
        "z = alpha x * y + beta z, element by element. Updates and returns z, or makes it.\n\n"
        "All three have one shape.\n\n"
        ">>> had([1, 2], [3, 4], alpha=2).tolist()\n"
        "[6.0, 16.0]",
};

static bool check_omatcopy(clbpy_call *call) {
  const clbpy_operand *a = &call->operands[0];
  return clbpy_expect_matrices(a) && clbpy_expect_output(call, &a->tensor.shape);
}

static clb_status run_omatcopy(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_omatcopy(core, call->alpha, v[0], v[1]);
}

static clbpy_routine omatcopy_routine = {
    {"omatcopy", 1, 2,
     .names = {"a",
               "b", [CLBPY_ALPHA] = "alpha", [CLBPY_TRANS] = "trans", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_BLOCKS,
    .traits = CLBPY_OVERWRITES,
    .check = check_omatcopy,
    .run = run_omatcopy,
    .tuned_as = "Copy",
    .doc =
        "omatcopy(a, b=None, *, alpha=1, trans=False, device=None)\n--\n\n"
        "b = alpha op(a). Fills and returns b, or makes it.\n\n"
        "Leading axes are a batch. trans is False, True, 'N', 'T' or 'C' (the conjugate\n"
        "transpose).\n\n"
        ">>> omatcopy([[1, 2], [3, 4]], alpha=2, trans=True).tolist()\n"
        "[[2.0, 6.0], [4.0, 8.0]]",
};

clbpy_routine *const clbpy_extra_routines[] = {&had_routine, &omatcopy_routine, NULL};
