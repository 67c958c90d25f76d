// The routines of level 2.
#include "python/routines/call.h"

#include "routines/blas/blas.h"

#define STRUCTURE(its_form, its_storage) .form = CLB_##its_form, .storage = CLB_##its_storage

enum { OPTION_K = CLBPY_OWN, OPTION_KL = CLBPY_OWN, OPTION_KU, OPTION_M };

static int64_t size_of(const clbpy_operand *operand, int axis) {
  return operand->tensor.shape.sizes[axis];
}

static clb_matrix matrix_of(const clbpy_call *call, clb_view stored) {
  stored.conjugate ^= call->trans == CLBPY_ADJOINT;
  return (clb_matrix){
      .stored = stored,
      .structure = {call->routine->form, call->routine->storage, call->lower, call->unit_diagonal,
                    call->own.matrix.below, call->own.matrix.above},
      .rows = call->own.matrix.rows,
      .is_transposed = call->trans != CLBPY_PLAIN,
  };
}

static bool refuse_band(const clbpy_operand *a, const char *formula, int64_t rows) {
  char kind[80];
  PyOS_snprintf(kind, sizeof kind, "a band of %s = %lld rows", formula, (long long)rows);
  return clbpy_refuse_shape(a, kind);
}

static bool check_half_band(clbpy_call *call, const clbpy_operand *a) {
  int64_t k = clb_max(0, size_of(a, 0) - 1);
  if (!clbpy_read_integer(call->values[OPTION_K], "k", 0, &k)) return false;
  *(call->lower ? &call->own.matrix.below : &call->own.matrix.above) = k;
  return size_of(a, 0) == k + 1 || refuse_band(a, "k + 1", k + 1);
}

// Checks a square matrix, in any storage, against a vector.
static bool check_square(clbpy_call *call, clbpy_operand *a, const clbpy_operand *x) {
  if (!clbpy_expect_vector(x)) return false;
  const int64_t n = call->own.matrix.rows = size_of(x, 0);
  if (call->routine->storage == CLB_PACKED) {
    if (!clbpy_expect_axes(a, 1, 1, "a vector that holds a packed triangle")) return false;
    clbpy_make_column(a);
    return (n <= CLB_MAX_SIDE && size_of(a, 0) == n * (n + 1) / 2) ||
           clbpy_refuse_pair(a, x, "a packed triangle of side n must have n (n + 1) / 2 elements");
  }
  if (!clbpy_expect_matrix(a)) return false;
  if (call->routine->storage == CLB_BAND) {
    if (!check_half_band(call, a)) return false;
  } else if (size_of(a, 0) != size_of(a, 1)) {
    return clbpy_refuse_shape(a, "a square matrix");
  }
  return size_of(a, 1) == n ||
         clbpy_refuse_pair(a, x, "there must be a column for each element of the vector");
}

static bool expect_vector_output(clbpy_call *call, int64_t length) {
  if (!clbpy_expect_output(call, &(clb_extents){1, {length}})) return false;
  clbpy_make_column(&call->operands[1]);
  clbpy_make_column(&call->operands[2]);
  return true;
}

static bool check_product(clbpy_call *call) {
  return check_square(call, &call->operands[0], &call->operands[1]) &&
         expect_vector_output(call, call->own.matrix.rows);
}

static bool check_general_band(clbpy_call *call, const clbpy_operand *a) {
  int64_t *kl = &call->own.matrix.below;
  int64_t *ku = &call->own.matrix.above;
  if (!clbpy_is_given(call->values[OPTION_KL]) || !clbpy_is_given(call->values[OPTION_KU])) {
    return clbpy_fail(PyExc_TypeError, "kl and ku must be integers, not None");
  }
  call->own.matrix.rows = size_of(a, 1);
  return clbpy_read_integer(call->values[OPTION_KL], "kl", 0, kl) &&
         clbpy_read_integer(call->values[OPTION_KU], "ku", 0, ku) &&
         clbpy_read_integer(call->values[OPTION_M], "m", 0, &call->own.matrix.rows) &&
         (size_of(a, 0) == *kl + *ku + 1 || refuse_band(a, "kl + ku + 1", *kl + *ku + 1));
}

static bool check_gbmv(clbpy_call *call) {
  const clbpy_operand *a = &call->operands[0];
  const clbpy_operand *x = &call->operands[1];
  if (!clbpy_expect_matrix(a) || !clbpy_expect_vector(x) || !check_general_band(call, a)) {
    return false;
  }
  const long long m = call->own.matrix.rows;
  const long long n = size_of(a, 1);
  const bool is_plain = call->trans == CLBPY_PLAIN;
  call->terms = size_of(a, 0);
  if (size_of(x, 0) == (is_plain ? n : m)) return expect_vector_output(call, is_plain ? m : n);
  return clbpy_fail(
      PyExc_ValueError,
      "x has shape (%lld,), but must have shape (%lld,), for the matrix is %lld x %lld%s",
      (long long)size_of(x, 0), is_plain ? n : m, m, n, is_plain ? "" : ", transposed");
}

static clb_status run_product(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_structured_gemv(core, call->alpha, matrix_of(call, v[0]), v[1], call->beta, v[2]);
}

static clb_status run_solve(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_trsv(core, matrix_of(call, v[0]), v[1], v[2]);
}

static bool check_ger(clbpy_call *call) {
  clbpy_operand *x = &call->operands[0];
  clbpy_operand *y = &call->operands[1];
  if (!clbpy_expect_vector(x) || !clbpy_expect_vector(y) ||
      !clbpy_expect_output(call, &(clb_extents){2, {size_of(x, 0), size_of(y, 0)}})) {
    return false;
  }
  clbpy_make_column(x);
  clbpy_make_column(y);
  return true;
}

static clb_status run_ger(clb_call *core, const clb_view *v, const clbpy_call *call) {
  return clb_ger(core, call->alpha, v[0], v[1], v[2]);
}

static clb_status run_gerc(clb_call *core, const clb_view *v, const clbpy_call *call) {
  clb_view y = v[1];
  y.conjugate = !y.conjugate;
  return clb_ger(core, call->alpha, v[0], y, v[2]);
}

static bool check_update(clbpy_call *call) {
  clbpy_operand *x = &call->operands[0];
  clbpy_operand *y = &call->operands[call->count - 2];  // x again, for rank one
  if (!check_square(call, &call->operands[call->count - 1], x)) return false;
  if (!clbpy_expect_same_shape(x, y)) return false;
  for (int i = 0; i < call->count - 1; i++) clbpy_make_column(&call->operands[i]);
  return true;
}

static clb_status run_update(clb_call *core, const clb_view *v, const clbpy_call *call) {
  if (call->count == 2) return clb_syr(core, call->alpha, v[0], matrix_of(call, v[1]));
  return clb_syr2(core, call->alpha, v[0], v[1], matrix_of(call, v[2]));
}

// By storage: a product's kernel, the matrix's name, the band's option, and the docstring's words.
#define KERNEL_FULL "SymvTiled"
#define KERNEL_BAND "Xgemv"
#define KERNEL_PACKED "SymvTiled"
#define NAME_FULL "a"
#define NAME_BAND "a"
#define NAME_PACKED "ap"
#define OPTION_FULL NULL
#define OPTION_BAND "k"
#define OPTION_PACKED NULL
#define KEYWORD_FULL ""
#define KEYWORD_BAND "k=None, "
#define KEYWORD_PACKED ""
#define ABOUT_FULL "Only the upper triangle of a is used, or the lower.\n"
#define ABOUT_BAND                                                                             \
  "a holds the main diagonal of A and the k above it, or below: A[i, j] is a[k + i - j, j],\n" \
  "or a[i - j, j] if lower. k defaults to len(a) - 1.\n"
#define ABOUT_PACKED "ap holds the upper triangle of A, or the lower, column after column.\n"

#define ABOUT_SYMMETRIC ""
#define ABOUT_HERMITIAN "The diagonal's imaginary parts are taken to be zero.\n"

#define PRODUCT(name, form, storage, adjective, example)                                       \
  static clbpy_routine name##_routine = {                                                      \
      {#name, 2, 3,                                                                            \
       .names = {NAME_##storage, "x",                                                          \
                 "y", [CLBPY_ALPHA] = "alpha", [CLBPY_BETA] = "beta", [CLBPY_LOWER] = "lower", \
                 [CLBPY_DEVICE] = "device", [OPTION_K] = OPTION_##storage}},                   \
      .grain = CLBPY_MATRICES,                                                                 \
      .check = check_product,                                                                  \
      .run = run_product,                                                                      \
      STRUCTURE(form, storage),                                                                \
      .tuned_as = KERNEL_##storage,                                                            \
      .doc = #name "(" NAME_##storage ", x, y=None, *, " KEYWORD_##storage                     \
      "alpha=1, beta=0, lower=False, device=None)\n--\n\n"                                     \
      "y = alpha A @ x + beta y, with A " adjective                                            \
      ". Updates and returns y, or makes it.\n\n" ABOUT_##storage ABOUT_##form                 \
      "\n>>> " #name example}

#define TRIANGULAR(name, storage, runner, tuned, formula, example)                             \
  static clbpy_routine name##_routine = {                                                      \
      {#name, 2, 2,                                                                            \
       .names = {NAME_##storage, "x", "out", [CLBPY_TRANS] = "trans", [CLBPY_LOWER] = "lower", \
                 [CLBPY_UNIT_DIAGONAL] = "unit_diagonal", [CLBPY_DEVICE] = "device",           \
                 [OPTION_K] = OPTION_##storage}},                                              \
      .grain = CLBPY_MATRICES,                                                                 \
      .traits = CLBPY_IN_PLACE | CLBPY_OWN_TRANS,                                              \
      .check = check_product,                                                                  \
      .run = (runner),                                                                         \
      .tuned_as = (tuned),                                                                     \
      STRUCTURE(TRIANGULAR, storage),                                                          \
      .doc = #name "(" NAME_##storage ", x, *, " KEYWORD_##storage                             \
      "lower=False, trans=False, unit_diagonal=False, out=None, device=None)\n--\n\n" formula  \
      ", with A triangular. Returns x; with out, x is left alone.\n\n" ABOUT_##storage         \
      "trans is False, True, 'N', 'T' or 'C' (the conjugate transpose).\n"                     \
      "A unit diagonal is taken to be ones, and is not read.\n\n>>> " #name example}

#define OUTER(name, runner, formula, example)                                                      \
  static clbpy_routine name##_routine = {                                                          \
      {#name, 3, 3, .names = {"x", "y", "a", [CLBPY_ALPHA] = "alpha", [CLBPY_DEVICE] = "device"}}, \
      .grain = CLBPY_MATRICES,                                                                     \
      .check = check_ger,                                                                          \
      .run = (runner),                                                                             \
      .tuned_as = "ger",                                                                           \
      .doc = #name "(x, y, a, *, alpha=1, device=None)\n--\n\n" formula                            \
                   ". Returns a.\n\n>>> " #name example}

// By rank: the vectors' names, in a list and in a signature.
#define NAMES_1 "x"
#define NAMES_2 "x", "y"
#define VECTORS_1 "x, "
#define VECTORS_2 "x, y, "

#define UPDATE(name, rank, form, storage, formula, example)                                      \
  static clbpy_routine name##_routine = {                                                        \
      {#name, (rank) + 1, (rank) + 1,                                                            \
       .names = {NAMES_##rank, NAME_##storage, [CLBPY_ALPHA] = "alpha", [CLBPY_LOWER] = "lower", \
                 [CLBPY_DEVICE] = "device"}},                                                    \
      .grain = CLBPY_MATRICES,                                                                   \
      .traits = (rank) == 1 && CLB_##form == CLB_HERMITIAN ? CLBPY_REAL_ALPHA : 0,               \
      .check = check_update,                                                                     \
      .run = run_update,                                                                         \
      .tuned_as = "ger",                                                                         \
      STRUCTURE(form, storage),                                                                  \
      .doc = #name "(" VECTORS_##rank NAME_##storage                                             \
      ", *, alpha=1, lower=False, device=None)\n--\n\n" formula ". Returns " NAME_##storage      \
      ".\n\n" ABOUT_##storage ABOUT_##form "\n>>> " #name example}

static clbpy_routine gbmv_routine = {
    {"gbmv", 2, 3,
     .names = {"a", "x",
               "y", [CLBPY_ALPHA] = "alpha", [CLBPY_BETA] = "beta", [CLBPY_TRANS] = "trans",
               [CLBPY_DEVICE] = "device", [OPTION_KL] = "kl", [OPTION_KU] = "ku", [OPTION_M] = "m"},
     .required_keywords = 1 << OPTION_KL | 1 << OPTION_KU},
    .grain = CLBPY_MATRICES,
    .traits = CLBPY_OWN_TRANS,
    .check = check_gbmv,
    .run = run_product,
    STRUCTURE(GENERAL, BAND),
    .tuned_as = KERNEL_BAND,
    .doc =
        "gbmv(a, x, y=None, *, kl, ku, m=None, alpha=1, beta=0, trans=False, device=None)\n--\n\n"
        "y = alpha op(A) @ x + beta y, with A an m x n band. Updates and returns y, or makes "
        "it.\n\n"
        "a has shape (kl + ku + 1, n). It holds the main diagonal of A, the kl below it and the\n"
        "ku above: A[i, j] is a[ku + i - j, j]. m defaults to n. trans is False, True, 'N', 'T'\n"
        "or 'C' (the conjugate transpose).\n\n"
        ">>> gbmv([[1, 2, 3], [4, 5, 0]], [1, 1, 1], kl=1, ku=0).tolist()\n"
        "[1.0, 6.0, 8.0]",
};

PRODUCT(symv, SYMMETRIC, FULL, "symmetric", "([[1, 2], [0, 3]], [1, 1]).tolist()\n[3.0, 5.0]");
PRODUCT(sbmv, SYMMETRIC, BAND, "symmetric", "([[0, 2], [1, 3]], [1, 1]).tolist()\n[3.0, 5.0]");
PRODUCT(spmv, SYMMETRIC, PACKED, "symmetric", "([1, 2, 3], [1, 1]).tolist()\n[3.0, 5.0]");
PRODUCT(hemv, HERMITIAN, FULL, "Hermitian",
        "([[1, 2j], [0, 3]], [1, 1]).tolist()\n[(1+2j), (3-2j)]");
PRODUCT(hbmv, HERMITIAN, BAND, "Hermitian",
        "([[0, 2j], [1, 3]], [1, 1]).tolist()\n[(1+2j), (3-2j)]");
PRODUCT(hpmv, HERMITIAN, PACKED, "Hermitian", "([1, 2j, 3], [1, 1]).tolist()\n[(1+2j), (3-2j)]");

#define MULTIPLY "x = op(A) @ x"
#define SOLVE "x = inv(op(A)) @ x, by substitution"
#define GIVES ".numpy().tolist()\n"
TRIANGULAR(trmv, FULL, run_product, KERNEL_FULL, MULTIPLY,
           "([[1, 2], [0, 3]], asarray([1., 2.]))" GIVES "[5.0, 6.0]");
TRIANGULAR(tbmv, BAND, run_product, KERNEL_BAND, MULTIPLY,
           "([[0, 2], [1, 3]], asarray([1., 2.]))" GIVES "[5.0, 6.0]");
TRIANGULAR(tpmv, PACKED, run_product, KERNEL_PACKED, MULTIPLY,
           "([1, 2, 3], asarray([1., 2.]))" GIVES "[5.0, 6.0]");
TRIANGULAR(trsv, FULL, run_solve, "trsv", SOLVE,
           "([[1, 2], [0, 3]], asarray([5., 6.]))" GIVES "[1.0, 2.0]");
TRIANGULAR(tbsv, BAND, run_solve, "trsv", SOLVE,
           "([[0, 2], [1, 3]], asarray([5., 6.]))" GIVES "[1.0, 2.0]");
TRIANGULAR(tpsv, PACKED, run_solve, "trsv", SOLVE,
           "([1, 2, 3], asarray([5., 6.]))" GIVES "[1.0, 2.0]");

OUTER(ger, run_ger, "a += alpha outer(x, y)",
      "([1, 2], [3, 4], zeros((2, 2)))" GIVES "[[3.0, 4.0], [6.0, 8.0]]");
OUTER(geru, run_ger, "a += alpha outer(x, y)",
      "([2], [1 + 1j], zeros((1, 1), 'complex64'))" GIVES "[[(2+2j)]]");
OUTER(gerc, run_gerc, "a += alpha outer(x, conj(y))",
      "([2], [1 + 1j], zeros((1, 1), 'complex64'))" GIVES "[[(2-2j)]]");

#define SYR "A += alpha outer(x, x), with A symmetric"
#define HER "A += alpha outer(x, conj(x)), with A Hermitian and alpha real"
#define SYR2 "A += alpha outer(x, y) + alpha outer(y, x), with A symmetric"
#define HER2 "A += alpha outer(x, conj(y)) + conj(alpha) outer(y, conj(x)), with A Hermitian"
UPDATE(syr, 1, SYMMETRIC, FULL, SYR, "([1, 2], zeros((2, 2)))" GIVES "[[1.0, 2.0], [0.0, 4.0]]");
UPDATE(spr, 1, SYMMETRIC, PACKED, SYR, "([1, 2], zeros(3))" GIVES "[1.0, 2.0, 4.0]");
UPDATE(her, 1, HERMITIAN, FULL, HER,
       "([1 + 1j, 2], zeros((2, 2), 'complex64'))" GIVES "[[(2+0j), (2+2j)], [0j, (4+0j)]]");
UPDATE(hpr, 1, HERMITIAN, PACKED, HER,
       "([1 + 1j, 2], zeros(3, 'complex64'))" GIVES "[(2+0j), (2+2j), (4+0j)]");
UPDATE(syr2, 2, SYMMETRIC, FULL, SYR2,
       "([1, 2], [1, 1], zeros((2, 2)))" GIVES "[[2.0, 3.0], [0.0, 4.0]]");
UPDATE(spr2, 2, SYMMETRIC, PACKED, SYR2, "([1, 2], [1, 1], zeros(3))" GIVES "[2.0, 3.0, 4.0]");
UPDATE(her2, 2, HERMITIAN, FULL, HER2,
       "([1 + 1j, 2], [1, 1], zeros((2, 2), 'complex64'))" GIVES
       "[[(2+0j), (3+1j)], [0j, (4+0j)]]");
UPDATE(hpr2, 2, HERMITIAN, PACKED, HER2,
       "([1 + 1j, 2], [1, 1], zeros(3, 'complex64'))" GIVES "[(2+0j), (3+1j), (4+0j)]");

clbpy_routine *const clbpy_level2_routines[] = {
    &clbpy_gemv_routine, &gbmv_routine, &symv_routine, &sbmv_routine, &spmv_routine, &hemv_routine,
    &hbmv_routine,       &hpmv_routine, &trmv_routine, &tbmv_routine, &tpmv_routine, &trsv_routine,
    &tbsv_routine,       &tpsv_routine, &ger_routine,  &geru_routine, &gerc_routine, &syr_routine,
    &spr_routine,        &her_routine,  &hpr_routine,  &syr2_routine, &spr2_routine, &her2_routine,
    &hpr2_routine,       NULL,
};
