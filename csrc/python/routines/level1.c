// The routines of level 1. rotg and rotmg are in givens.c.
#include "python/routines/factor.h"

#include "routines/blas/blas.h"

static const clb_tensor *tensor_of(const clbpy_call *call, int operand) {
  return &call->operands[operand].tensor;
}

// An operand of one axis or none, as a column.
static clb_view column_of(const clbpy_call *call, int operand) {
  const clb_tensor *tensor = tensor_of(call, operand);
  const int64_t size = clb_extents_size(&tensor->shape);
  return clb_tensor_column(tensor, size, size > 1 ? tensor->strides[0] : 1);
}

static bool check_pair(clbpy_call *call) {
  const clbpy_operand *x = &call->operands[0];
  const clbpy_operand *y = &call->operands[1];
  return clbpy_expect_vector(x) && clbpy_expect_vector(y) &&
         (clb_extents_equal(&x->tensor.shape, &y->tensor.shape) ||
          clbpy_refuse_pair(x, y, "the lengths must be equal"));
}

static bool check_axpy(clbpy_call *call) {
  const clbpy_operand *x = &call->operands[0];
  const clbpy_operand *y = &call->operands[1];
  return clbpy_read_factor(call) && clbpy_expect_vectors(x) && clbpy_expect_same_shape(x, y);
}

static clb_status run_axpy(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  if (call->factor) return clb_axpy_by(core, call->factor, tensor_of(call, 0), tensor_of(call, 1));
  return clb_axpy(core, call->alpha, tensor_of(call, 0), tensor_of(call, 1));
}

static clbpy_routine axpy = {
    {"axpy", 2, 2, .names = {"x", "y", [CLBPY_FACTOR] = "alpha", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_ELEMENTS,
    .check = check_axpy,
    .run = run_axpy,
    .tuned_as = "axpy",
    .doc =
        "axpy(x, y, *, alpha=1, device=None)\n--\n\n"
        "y += alpha x, for x and y of one shape. Returns y.\n\n"
        "alpha may be an Array of one element, which the device reads: the call does not wait.\n\n"
        ">>> axpy([1, 2], zeros(2), alpha=3).numpy().tolist()\n"
        "[3.0, 6.0]",
};

static bool check_scal(clbpy_call *call) {
  return clbpy_read_factor(call) && clbpy_expect_vectors(&call->operands[0]);
}

// An alpha below float32's range still leaves something of large elements, so it takes steps.
static clb_status scale(clb_call *core, clb_scalar alpha, const clb_tensor *x) {
  const double step = 0x1p-100;
  if (clbpy_scalar_is_in_range(alpha, x->dtype)) return clb_scal(core, alpha, x);
  CLB_TRY(scale(core, (clb_scalar){alpha.re / step, alpha.im / step}, x));
  return clb_scal(core, (clb_scalar){step, 0}, x);
}

static clb_status run_scal(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  if (call->factor) return clb_scal_by(core, call->factor, tensor_of(call, 0));
  return scale(core, call->alpha, tensor_of(call, 0));
}

static clbpy_routine scal = {
    {"scal", 1, 1, .names = {"x", [CLBPY_FACTOR] = "alpha", [CLBPY_DEVICE] = "device"},
     .required_keywords = 1 << CLBPY_FACTOR},
    .grain = CLBPY_ELEMENTS,
    .check = check_scal,
    .run = run_scal,
    .tuned_as = "axpy",
    .doc =
        "scal(x, *, alpha, device=None)\n--\n\n"
        "x *= alpha. Returns x.\n\n"
        "It always multiplies, so a zero alpha leaves a NaN as it is. A real alpha scales the\n"
        "parts of a complex number separately. alpha may be an Array of one element, which the\n"
        "device reads: the call does not wait.\n\n"
        ">>> scal(asarray([1.0, 2.0]), alpha=3).numpy().tolist()\n"
        "[3.0, 6.0]",
};

static bool check_copy(clbpy_call *call) {
  return clbpy_expect_vectors(&call->operands[0]) &&
         clbpy_expect_output(call, &call->operands[0].tensor.shape);
}

static clb_status run_copy(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)call;
  if (v[1].batch > 1 || v[1].rows > 1) return clb_copy(core, v[0], v[1]);
  const clb_view columns[] = {clb_view_transpose(v[0]), clb_view_transpose(v[1])};
  return clb_copy_vector(core, CLB_COLUMN(&columns[0]), CLB_COLUMN(&columns[1]));
}

static clbpy_routine copy = {
    {"copy", 1, 2, .names = {"x", "y", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_BLOCKS,
    .traits = CLBPY_OVERWRITES,
    .check = check_copy,
    .run = run_copy,
    .tuned_as = "Copy",
    .doc =
        "copy(x, y=None, *, device=None)\n--\n\n"
        "y = x, for x and y of one shape. Returns y, or makes it.\n\n"
        ">>> copy([1, 2], zeros(4)[::2]).numpy().tolist()\n"
        "[1.0, 2.0]",
};

static clb_status run_swap(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  return clb_swap(core, tensor_of(call, 0), tensor_of(call, 1));
}

static clbpy_routine swap = {
    {"swap", 2, 2, .names = {"x", "y", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_WHOLE,
    .traits = CLBPY_UPDATES_PAIR,
    .check = check_pair,
    .run = run_swap,
    .tuned_as = "axpy",
    .doc =
        "swap(x, y, *, device=None)\n--\n\n"
        "x, y = y, x, element by element. Returns (x, y).\n\n"
        ">>> a = asarray([[1.0, 2.0], [3.0, 4.0]])\n"
        ">>> x, y = swap(a[0], a[1])\n"
        ">>> a.numpy().tolist()\n"
        "[[3.0, 4.0], [1.0, 2.0]]",
};

enum { COSINE = CLBPY_OWN, SINE };

static bool check_rot(clbpy_call *call) {
  clb_scalar *c = &call->own.rotation.c;
  clb_scalar *s = &call->own.rotation.s;
  return clbpy_read_scalar(call->values[COSINE], "c", c) &&
         clbpy_read_scalar(call->values[SINE], "s", s) &&
         (c->im == 0 || clbpy_fail(PyExc_TypeError, "c is complex, but must be real")) &&
         clbpy_check_scalar(call, "c", *c, 0) && clbpy_check_scalar(call, "s", *s, 0) &&
         check_pair(call);
}

static clb_status run_rot(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  return clb_rot(core, tensor_of(call, 0), tensor_of(call, 1), call->own.rotation.c.re,
                 call->own.rotation.s);
}

static clbpy_routine rot = {
    {"rot", 2, 2, .names = {"x", "y", [CLBPY_DEVICE] = "device", [COSINE] = "c", [SINE] = "s"},
     .required_keywords = 1 << COSINE | 1 << SINE},
    .grain = CLBPY_WHOLE,
    .traits = CLBPY_UPDATES_PAIR,
    .check = check_rot,
    .run = run_rot,
    .tuned_as = "axpy",
    .doc =
        "rot(x, y, *, c, s, device=None)\n--\n\n"
        "x, y = c x + s y, c y - conj(s) x: a plane rotation, with a real c. Returns (x, y).\n\n"
        ">>> x, y = rot(asarray([1.0, 2.0]), asarray([3.0, 4.0]), c=0, s=1)\n"
        ">>> x.numpy().tolist(), y.numpy().tolist()\n"
        "([3.0, 4.0], [-1.0, -2.0])",
};

static bool check_rotm(clbpy_call *call) {
  const clbpy_operand *param = &call->operands[2];
  return check_pair(call) &&
         (clb_extents_equal(&param->tensor.shape, &(clb_extents){1, {5}}) ||
          clbpy_refuse_shape(param, "five numbers: flag, h11, h21, h12 and h22"));
}

static clb_status run_rotm(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  return clb_rotm(core, tensor_of(call, 0), tensor_of(call, 1), tensor_of(call, 2));
}

static clbpy_routine rotm = {
    {"rotm", 3, 3, .names = {"x", "y", "param", [CLBPY_DEVICE] = "device"}},
    .grain = CLBPY_WHOLE,
    .traits = CLBPY_UPDATES_PAIR,
    .check = check_rotm,
    .run = run_rotm,
    .tuned_as = "axpy",
    .doc =
        "rotm(x, y, param, *, device=None)\n--\n\n"
        "x, y = h11 x + h12 y, h21 x + h22 y: a modified rotation. Returns (x, y).\n\n"
        "param is (flag, h11, h21, h12, h22), as rotmg makes it. A flag of -1 uses all four,\n"
        "0 implies h11 = h22 = 1, 1 implies h21 = -1 and h12 = 1, and -2 changes nothing.\n\n"
        ">>> x, y = rotm(asarray([1.0]), asarray([10.0]), [-1, 1, 3, 2, 4])\n"
        ">>> x.item(), y.item()\n"
        "(21.0, 43.0)",
};

// One element of a vector, out[i:i + 1], serves as well as out[i].
static bool expect_result(clbpy_call *call) {
  const clbpy_operand *out = &call->operands[call->count - 1];
  if (!out->given) return clbpy_expect_output(call, &(clb_extents){0});
  return clb_extents_size(&out->tensor.shape) == 1 || clbpy_refuse_shape(out, "a single element");
}

static bool check_dot(clbpy_call *call) {
  return check_pair(call) && expect_result(call);
}

static clb_status run_dot(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  const bool conjugates = call->routine->conjugates;
  clb_view x = column_of(call, 0);
  x.conjugate = x.conjugate != conjugates;
  return clb_reduce(core, CLB_DOT, x, column_of(call, 1), column_of(call, 2));
}

#define RESULT_DOC                                                                          \
  "\n\nReturns a NumPy scalar; or writes and returns out, and does not wait if that is an " \
  "Array.\n\n"

#define DOT(name, conjugated, formula, example)                                           \
  static clbpy_routine name = {                                                           \
      {#name, 2, 2, .names = {"x", "y", "out", [CLBPY_DEVICE] = "device"}},               \
      .grain = CLBPY_WHOLE,                                                               \
      .traits = CLBPY_SCALAR_RESULT,                                                      \
      .check = check_dot,                                                                 \
      .run = run_dot,                                                                     \
      .tuned_as = "dot",                                                                  \
      .conjugates = (conjugated),                                                         \
      .doc = #name "(x, y, *, out=None, device=None)\n--\n\n" formula RESULT_DOC example, \
  }

DOT(dot, false, "The sum of x[i] y[i]. As np.dot, it conjugates nothing.",
    ">>> float(dot([1, 2], [3, 4]))\n11.0");
DOT(dotu, false, "The sum of x[i] y[i]: BLAS's name for a dot of complex vectors.",
    ">>> complex(dotu([1j, 2], [1j, 4]))\n(7+0j)");
DOT(dotc, true, "The sum of conj(x[i]) y[i].", ">>> complex(dotc([1j, 2], [1j, 4]))\n(9+0j)");

static bool check_reduction(clbpy_call *call) {
  return clbpy_expect_vector(&call->operands[0]) && expect_result(call);
}

static clb_status run_reduction(clb_call *core, const clb_view *v, const clbpy_call *call) {
  (void)v;
  return clb_reduce(core, call->routine->reduction, column_of(call, 0), (clb_view){0},
                    column_of(call, 1));
}

#define REDUCTION(name, row, result, formula, example)                                 \
  static clbpy_routine name = {                                                        \
      {#name, 1, 1, .names = {"x", "out", [CLBPY_DEVICE] = "device"}},                 \
      .grain = CLBPY_WHOLE,                                                            \
      .traits = CLBPY_SCALAR_RESULT | (result),                                        \
      .check = check_reduction,                                                        \
      .run = run_reduction,                                                            \
      .tuned_as = "dot",                                                               \
      .reduction = (row),                                                              \
      .doc = #name "(x, *, out=None, device=None)\n--\n\n" formula RESULT_DOC example, \
  }

#define SEARCH_DOC "\n\nThe first of equals wins, a NaN beats all numbers, and an empty x gives 0."

REDUCTION(sum, CLB_SUM, 0, "The sum of x[i].", ">>> float(sum([1, -2, 4]))\n3.0");
REDUCTION(asum, CLB_ASUM, CLBPY_REAL_RESULT, "The sum of |Re x[i]| + |Im x[i]|.",
          ">>> float(asum([-1, 3 - 4j]))\n8.0");
REDUCTION(nrm2, CLB_NRM2, CLBPY_REAL_RESULT | CLBPY_ROUNDS,
          "The root of the sum of |x[i]|^2, with no needless overflow or underflow.",
          ">>> float(nrm2([3, 4]))\n5.0");
REDUCTION(iamax, CLB_IAMAX, CLBPY_INDEX_RESULT,
          "The index, from 0, of the greatest |Re x[i]| + |Im x[i]|." SEARCH_DOC,
          ">>> int(iamax([1, -5, 5]))\n1");
REDUCTION(iamin, CLB_IAMIN, CLBPY_INDEX_RESULT,
          "The index, from 0, of the least |Re x[i]| + |Im x[i]|." SEARCH_DOC,
          ">>> int(iamin([-5, 2, -2]))\n1");
REDUCTION(imax, CLB_IMAX, CLBPY_INDEX_RESULT,
          "The index, from 0, of the greatest Re x[i]." SEARCH_DOC, ">>> int(imax([1, -5, 3]))\n2");
REDUCTION(imin, CLB_IMIN, CLBPY_INDEX_RESULT, "The index, from 0, of the least Re x[i]." SEARCH_DOC,
          ">>> int(imin([1, -5, 3]))\n1");

clbpy_routine *const clbpy_level1_routines[] = {
    &axpy, &swap,  &scal,  &copy, &dot,  &dotu, &dotc, &nrm2, &asum,
    &sum,  &iamax, &iamin, &imax, &imin, &rot,  &rotm, NULL,
};
