// The dtypes of element-wise results. They are NumPy 2's, with two exceptions. Lists and integers
// on the host take the precision of floats, as in the routines; and where NumPy would choose
// float64 by itself, a device without it has float32.
#include "python/routines/elementwise.h"

typedef enum { BOOLEAN, UNSIGNED, SIGNED, REAL, COMPLEX } kind;

static kind kind_of(clb_dtype dtype) {
  if (!clb_dtype_is_integer(dtype)) return clb_dtype_is_complex(dtype) ? COMPLEX : REAL;
  return dtype == CLB_BOOL ? BOOLEAN : clb_dtype_is_unsigned(dtype) ? UNSIGNED : SIGNED;
}

bool clbpy_casts_in_kind(clb_dtype from, clb_dtype to) {
  return kind_of(from) <= kind_of(to);
}

bool clbpy_holds_integer(clb_dtype dtype, PyObject *number) {
  const int bits = 8 * (int)clb_dtype_size(dtype) - !clb_dtype_is_unsigned(dtype);
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow) return overflow > 0 && bits == 64;  // what uint64 cannot hold was never read
  if (value < 0 && clb_dtype_is_unsigned(dtype)) return false;
  return bits >= 63 || (value < 0 ? ~value : value) >> bits == 0;
}

// The operands, by how much say they have.
typedef struct {
  clb_dtype typed;
  clb_dtype host_integers;  // these count only beside other integers
  kind untyped;             // of Python's numbers, and lists of floats
  bool has_double;          // whether an array has that precision by its own dtype
} promotion;

static const promotion nothing = {CLB_BOOL, CLB_BOOL, BOOLEAN, false};

// A comparison's result has no precision to keep, so there all but Python's numbers are typed.
static bool take(promotion *so_far, const clbpy_operand *input, bool compares) {
  clb_dtype own = input->tensor.dtype;
  if (input->host && !clbpy_dtype_of(PyArray_DESCR(input->host), &own)) {
    return clbpy_fail(PyExc_TypeError, "%s has dtype %S, but devices compute in float64 at most",
                      input->name, PyArray_DESCR(input->host));
  }
  const bool is_integer = clb_dtype_is_integer(own);
  if (input->host &&
      (PyLong_CheckExact(input->given) || (!is_integer && clbpy_is_untyped(input->given)))) {
    if (kind_of(own) > so_far->untyped) so_far->untyped = kind_of(own);
  } else if (input->host && is_integer && !compares) {
    so_far->host_integers = clb_dtype_promote(so_far->host_integers, own);
  } else {
    so_far->typed = clb_dtype_promote(so_far->typed, own);
    // A number such as np.sqrt(2) is no reason to refuse.
    const bool is_number = input->host && PyArray_NDIM(input->host) == 0;
    so_far->has_double |= clb_dtype_real(own) == CLB_FLOAT64 && !is_number;
  }
  return true;
}

static clb_dtype settle(promotion all) {
  clb_dtype dtype = all.typed;
  if (clb_dtype_is_integer(dtype)) dtype = clb_dtype_promote(dtype, all.host_integers);
  if (all.untyped >= REAL && clb_dtype_is_integer(dtype)) dtype = CLB_FLOAT64;
  if (all.untyped == COMPLEX) return clb_dtype_promote(dtype, CLB_COMPLEX64);
  return all.untyped != BOOLEAN && dtype == CLB_BOOL ? CLB_INT64 : dtype;
}

// Double precision that an operand has is left for the device to refuse.
static clb_dtype within_device(clb_dtype dtype, promotion all, const clb_device *device) {
  if (clb_dtype_real(dtype) != CLB_FLOAT64 || all.has_double || !device || device->has_float64) {
    return dtype;
  }
  return dtype == CLB_FLOAT64 ? CLB_FLOAT32 : CLB_COMPLEX64;
}

// Integers are compared exactly. Where no dtype holds them all, the kernel minds their signs.
static clb_dtype compare_integers_in(clb_dtype dtype, const clbpy_operand *inputs, int count) {
  for (const clbpy_operand *each = inputs; each < inputs + count; each++) {
    if (!clbpy_holds_integers(each)) return dtype;
  }
  for (const clbpy_operand *each = inputs; each < inputs + count; each++) {
    if (!PyLong_CheckExact(each->given) || clbpy_holds_integer(dtype, each->given)) continue;
    dtype = clb_dtype_promote(dtype, PyArray_ISSIGNED(each->host) ? CLB_INT64 : CLB_UINT64);
  }
  return clb_dtype_is_integer(dtype) ? dtype : CLB_UINT64;
}

bool clbpy_computed_dtype(const clb_function_row *row, const clbpy_operand *inputs,
                          const clb_device *device, clb_dtype *dtype) {
  const bool compares = row->traits & CLB_PREDICATE;
  promotion all = nothing;
  for (int i = 0; i < row->arity; i++) {
    if (!take(&all, &inputs[i], compares)) return false;
  }
  *dtype = settle(all);
  if (compares) *dtype = compare_integers_in(*dtype, inputs, row->arity);
  if (*dtype == CLB_BOOL && !(row->traits & CLB_LOGICAL)) *dtype = CLB_INT8;
  if (clb_dtype_is_integer(*dtype) && !row->z.integer) {
    *dtype = clb_dtype_promote(*dtype, row->traits & CLB_ARITHMETIC ? CLB_FLOAT64 : CLB_FLOAT16);
  }
  if (clb_dtype_is_float8(*dtype)) *dtype = CLB_FLOAT32;
  *dtype = within_device(*dtype, all, device);
  return true;
}

static bool read_item(clbpy_operand *item, PyObject *given) {
  clbpy_operand_init(item, "an argument", given);
  if (clbpy_is_array(given)) {
    item->tensor.dtype = ((clbpy_array *)given)->tensor.dtype;
    return true;
  }
  if (PyArray_DescrCheck(given)) return clbpy_read_dtype(given, &item->tensor.dtype);
  item->host = clbpy_read_host(given, item->name, false);
  return item->host != NULL;
}

PyObject *clbpy_result_type(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *place = NULL;
  PyObject *items = NULL;
  clb_device *device = NULL;
  if (!PyArg_ParseTuple(arguments, "OO!", &place, &PyTuple_Type, &items) ||
      (place != Py_None && !clbpy_read_device(place, &device))) {
    return NULL;
  }
  promotion all = nothing;
  for (Py_ssize_t i = 0; i < PyTuple_Size(items); i++) {
    clbpy_operand item;
    const bool ok = read_item(&item, PyTuple_GetItem(items, i)) && take(&all, &item, false);
    Py_XDECREF((PyObject *)item.host);
    if (!ok) return NULL;
  }
  return (PyObject *)clbpy_dtype_object(within_device(settle(all), all, device));
}
