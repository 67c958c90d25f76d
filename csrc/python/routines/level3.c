// The routines of level 3.
#include "python/routines/call.h"

#include "routines/blas/blas.h"

static clb_structure structure_of(const clbpy_call *call) {
  return (clb_structure){call->routine->form, .lower = call->lower,
                         .unit_diagonal = call->unit_diagonal};
}

static clb_side side_of(const clbpy_call *call) {
  return call->is_right ? CLB_RIGHT : CLB_LEFT;
}

// A square a times b, on either side.
static bool check_product(clbpy_call *call) {
  const clbpy_operand *a = &call->operands[0];
  const clbpy_operand *b = &call->operands[1];
  if (!clbpy_expect_axes(a, 2, 2, "a square matrix") || !clbpy_expect_matrix(b)) {
    return false;
  }
  const int64_t n = clbpy_from_end(&a->tensor.shape, 1);
  if (clbpy_from_end(&a->tensor.shape, 2) != n) return clbpy_refuse_shape(a, "a square matrix");
  const clb_extents shape = b->tensor.shape;
  if (clbpy_from_end(&shape, call->is_right ? 1 : 2) == n) return clbpy_expect_output(call, &shape);
  return clbpy_refuse_pair(a, b,
                           call->is_right ? "with side='right', b must have as many columns as a"
                                          : "with side='left', b must have as many rows as a");
}

static clb_status run_symm(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_symm(core, call->alpha, v[0], structure_of(call), side_of(call), v[1], call->beta,
                  v[2], call->math);
}

// A replayed call may differ in its operand's `is_transposed`, but not in `trans`.
static clb_structure triangle_of(const clbpy_call *call) {
  const clb_structure given = structure_of(call);
  return call->trans == CLBPY_PLAIN ? given : clb_structure_transpose(given);
}

static clb_status run_trmm(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_trmm(core, call->alpha, v[0], triangle_of(call), side_of(call), v[1], v[2],
                  call->math);
}

static clb_status run_trsm(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_trsm(core, call->alpha, v[0], triangle_of(call), side_of(call), v[1], v[2],
                  call->math);
}

// As in BLAS, a complex update has only one transposition. True means that one.
static bool settle_trans(const clbpy_call *call, clbpy_trans *trans) {
  *trans = call->trans;
  if (*trans == CLBPY_PLAIN || !clb_dtype_is_complex(call->input_dtype)) return true;
  const bool is_hermitian = call->routine->form == CLB_HERMITIAN;
  *trans = is_hermitian ? CLBPY_ADJOINT : CLBPY_TRANSPOSE;
  PyObject *given = call->values[CLBPY_TRANS];
  const bool is_true = call->trans == CLBPY_TRANSPOSE && !PyUnicode_Check(given);
  if (*trans == call->trans || is_true) return true;
  return clbpy_fail(PyExc_ValueError,
                    "trans is %R, but for complex data %s takes False, True, 'N' or '%c'", given,
                    call->routine->signature.function, is_hermitian ? 'C' : 'T');
}

// One or two inputs of one shape, and a square output.
static bool check_update(clbpy_call *call) {
  clbpy_operand *a = &call->operands[0];
  clbpy_operand *last = &call->operands[call->count - 2];
  clbpy_trans trans;
  if (!clbpy_expect_matrix(a) || !settle_trans(call, &trans)) return false;
  if (!clbpy_expect_same_shape(a, last)) return false;
  for (clbpy_operand *input = a; input <= last; input++) clbpy_apply_trans(input, trans);
  const int64_t n = clbpy_from_end(&a->tensor.shape, 2);
  call->terms = clbpy_from_end(&a->tensor.shape, 1) * (call->count - 1);
  return clbpy_expect_output(call, &(clb_extents){2, {n, n}});
}

static clb_status run_syrk(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_syrk(core, call->alpha, v[0], call->beta, v[1], structure_of(call), call->math);
}

static clb_status run_syr2k(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_syr2k(core, call->alpha, v[0], v[1], call->beta, v[2], structure_of(call), call->math);
}

#define COMMON_OPTIONS \
  [CLBPY_ALPHA] = "alpha", [CLBPY_LOWER] = "lower", [CLBPY_MATH] = "math", [CLBPY_DEVICE] = "device"
#define SYMM_OPTIONS COMMON_OPTIONS, [CLBPY_BETA] = "beta", [CLBPY_SIDE] = "side"
#define UPDATE_OPTIONS COMMON_OPTIONS, [CLBPY_BETA] = "beta", [CLBPY_TRANS] = "trans"
#define TRIANGLE_OPTIONS                                          \
  COMMON_OPTIONS, [CLBPY_SIDE] = "side", [CLBPY_TRANS] = "trans", \
                  [CLBPY_UNIT_DIAGONAL] = "unit_diagonal"

enum { UPDATES = CLBPY_WRITES_PART | CLBPY_OWN_TRANS | CLBPY_SQUARES };

static clbpy_routine symm_routine = {
    {"symm", 2, 3, .names = {"a", "b", "c", SYMM_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .check = check_product,
    .run = run_symm,
    .tuned_as = "gemm",
    .form = CLB_SYMMETRIC,
    .doc =
        "symm(a, b, c=None, *, alpha=1, beta=0, side='left', lower=False, "
        "math=None, device=None)\n--\n\n"
        "c = alpha a @ b + beta c, for a symmetric a. Updates and returns c, or makes it.\n\n"
        "With side='right' the product is b @ a. Only a's upper triangle is read, or with lower\n"
        "its lower one.\n\n"
        ">>> symm([[1, 2], [0, 3]], [[1, 0], [0, 1]]).tolist()\n"
        "[[1.0, 2.0], [2.0, 3.0]]",
};

static clbpy_routine hemm_routine = {
    {"hemm", 2, 3, .names = {"a", "b", "c", SYMM_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .check = check_product,
    .run = run_symm,
    .tuned_as = "gemm",
    .form = CLB_HERMITIAN,
    .doc =
        "hemm(a, b, c=None, *, alpha=1, beta=0, side='left', lower=False, "
        "math=None, device=None)\n--\n\n"
        "c = alpha a @ b + beta c, for a Hermitian a. Updates and returns c, or makes it.\n\n"
        "With side='right' the product is b @ a. Only a's upper triangle is read, or with lower\n"
        "its lower one, and its diagonal counts as real.\n\n"
        ">>> hemm([[1, 2j], [0, 3]], [[1], [1]]).tolist()\n"
        "[[(1+2j)], [(3-2j)]]",
};

static clbpy_routine syrk_routine = {
    {"syrk", 1, 2, .names = {"a", "c", UPDATE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = UPDATES,
    .check = check_update,
    .run = run_syrk,
    .tuned_as = "gemm",
    .form = CLB_SYMMETRIC,
    .doc =
        "syrk(a, c=None, *, alpha=1, beta=0, lower=False, trans=False, "
        "math=None, device=None)\n--\n\n"
        "c = alpha a @ a.T + beta c, or with trans, alpha a.T @ a + beta c.\n\n"
        "Updates and returns c, or makes it. Only c's upper triangle is read and written, or\n"
        "with lower its lower one.\n\n"
        ">>> syrk([[1, 2], [3, 4]]).tolist()\n"
        "[[5.0, 11.0], [0.0, 25.0]]",
};

static clbpy_routine herk_routine = {
    {"herk", 1, 2, .names = {"a", "c", UPDATE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = UPDATES | CLBPY_REAL_ALPHA | CLBPY_REAL_BETA,
    .check = check_update,
    .run = run_syrk,
    .tuned_as = "gemm",
    .form = CLB_HERMITIAN,
    .doc =
        "herk(a, c=None, *, alpha=1, beta=0, lower=False, trans=False, "
        "math=None, device=None)\n--\n\n"
        "c = alpha a @ a^H + beta c, or with trans, alpha a^H @ a + beta c.\n\n"
        "Updates and returns c, or makes it. Only c's upper triangle is read and written, or\n"
        "with lower its lower one. alpha and beta are real, and so is c's diagonal.\n\n"
        ">>> herk([[1 + 1j], [2]]).tolist()\n"
        "[[(2+0j), (2+2j)], [0j, (4+0j)]]",
};

static clbpy_routine syr2k_routine = {
    {"syr2k", 2, 3, .names = {"a", "b", "c", UPDATE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = UPDATES,
    .check = check_update,
    .run = run_syr2k,
    .tuned_as = "gemm",
    .form = CLB_SYMMETRIC,
    .doc =
        "syr2k(a, b, c=None, *, alpha=1, beta=0, lower=False, trans=False, "
        "math=None, device=None)\n--\n\n"
        "c = alpha (a @ b.T + b @ a.T) + beta c, or with trans, alpha (a.T @ b + b.T @ a) + beta "
        "c.\n\n"
        "Updates and returns c, or makes it. Only c's upper triangle is read and written, or\n"
        "with lower its lower one.\n\n"
        ">>> syr2k([[1], [2]], [[3], [4]], lower=True).tolist()\n"
        "[[6.0, 0.0], [10.0, 16.0]]",
};

static clbpy_routine her2k_routine = {
    {"her2k", 2, 3, .names = {"a", "b", "c", UPDATE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = UPDATES | CLBPY_REAL_BETA,
    .check = check_update,
    .run = run_syr2k,
    .tuned_as = "gemm",
    .form = CLB_HERMITIAN,
    .doc =
        "her2k(a, b, c=None, *, alpha=1, beta=0, lower=False, trans=False, "
        "math=None, device=None)\n--\n\n"
        "c = p + p^H + beta c, where p is alpha a @ b^H, or with trans, alpha a^H @ b.\n\n"
        "Updates and returns c, or makes it. Only c's upper triangle is read and written, or\n"
        "with lower its lower one. beta is real, and so is c's diagonal.\n\n"
        ">>> her2k([[1 + 1j], [2]], [[1], [1]]).tolist()\n"
        "[[(2+0j), (3+1j)], [0j, (4+0j)]]",
};

static clbpy_routine trmm_routine = {
    {"trmm", 2, 2, .names = {"a", "b", "out", TRIANGLE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = CLBPY_IN_PLACE,
    .check = check_product,
    .run = run_trmm,
    .tuned_as = "gemm",
    .form = CLB_TRIANGULAR,
    .doc =
        "trmm(a, b, *, alpha=1, side='left', lower=False, trans=False, unit_diagonal=False, "
        "out=None, math=None, device=None)\n--\n\n"
        "b = alpha op(a) @ b, or with side='right', alpha b @ op(a), for a triangular a.\n\n"
        "Returns b; or writes to out, returns that, and leaves b alone.\n"
        "Only a's upper triangle is read, or with lower its lower one; with unit_diagonal, ones\n"
        "stand for its diagonal. op is as trans says: False, True, 'N', 'T' or 'C'.\n\n"
        ">>> trmm([[1, 2], [9, 3]], asarray([[1.0], [1.0]], 'float32')).numpy().tolist()\n"
        "[[3.0], [3.0]]",
};

static clbpy_routine trsm_routine = {
    {"trsm", 2, 2, .names = {"a", "b", "out", TRIANGLE_OPTIONS}},
    .grain = CLBPY_MATRICES,
    .traits = CLBPY_IN_PLACE,
    .check = check_product,
    .run = run_trsm,
    .tuned_as = "trsm",
    .form = CLB_TRIANGULAR,
    .doc =
        "trsm(a, b, *, alpha=1, side='left', lower=False, trans=False, unit_diagonal=False, "
        "out=None, math=None, device=None)\n--\n\n"
        "Solves op(a) @ x = alpha b, or with side='right', x @ op(a) = alpha b, for a triangular "
        "a.\n\n"
        "x replaces b, or goes to out, and is returned. A zero on the diagonal gives Inf or NaN.\n"
        "Only a's upper triangle is read, or with lower its lower one; with unit_diagonal, ones\n"
        "stand for its diagonal. op is as trans says: False, True, 'N', 'T' or 'C'.\n\n"
        ">>> trsm([[1, 2], [9, 3]], asarray([[3.0], [3.0]], 'float32')).numpy().tolist()\n"
        "[[1.0], [1.0]]",
};

clbpy_routine *const clbpy_level3_routines[] = {
    &clbpy_gemm_routine, &symm_routine,  &hemm_routine, &syrk_routine, &herk_routine,
    &syr2k_routine,      &her2k_routine, &trmm_routine, &trsm_routine, NULL,
};
