// Array's element-wise operators.
#include "python/routines/elementwise.h"

// A masked array or an np.matrix gives the operators a meaning of its own, and so has a priority.
static bool has_priority(PyObject *object) {
  return PyArray_Check(object) && PyArray_GetPriority(object, 0) > 0;
}

static bool is_numpys(PyObject *object) {
  return PyArray_Check(object) || PyArray_IsScalar(object, Generic);
}

static PyObject *operate(clb_function function, PyObject *a, PyObject *b) {
  if (!clbpy_is_operand(a) || !clbpy_is_operand(b) || has_priority(a) || has_priority(b)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  PyObject *result = clbpy_apply(function, (PyObject *[]){a, b}, NULL);
  if (result || !PyErr_ExceptionMatches(PyExc_TypeError) || !(is_numpys(a) || is_numpys(b))) {
    return result;
  }
  PyErr_Clear();  // NumPy has dtypes that the device lacks
  return clbpy_call_python("clblast._numpy", "operate_on_host", "(sOO)",
                           clb_functions[function].name, a, b);
}

// Where `a += b` is declined, Python goes on to `a = a + b`.
static PyObject *operate_in_place(clb_function function, PyObject *a, PyObject *b) {
  if (!clbpy_is_operand(b) || ((clbpy_array *)a)->is_scalar) Py_RETURN_NOTIMPLEMENTED;
  return clbpy_apply(function, (PyObject *[]){a, b}, (clbpy_array *)a);
}

// clang-format off
#define OPERATORS(X) \
  X(add, CLB_MAP_ADD) X(subtract, CLB_MAP_SUBTRACT) X(multiply, CLB_MAP_MULTIPLY) \
  X(true_divide, CLB_MAP_DIVIDE) X(floor_divide, CLB_MAP_FLOOR_DIVIDE) X(remainder, CLB_MAP_REMAINDER) \
  X(and, CLB_MAP_BITWISE_AND) X(or, CLB_MAP_BITWISE_OR) X(xor, CLB_MAP_BITWISE_XOR) \
  X(lshift, CLB_MAP_LEFT_SHIFT) X(rshift, CLB_MAP_RIGHT_SHIFT)
// clang-format on

typedef PyObject *object;

#define DEFINE(slot, function)                        \
  static object slot##_slot(object a, object b) {     \
    return operate(function, a, b);                   \
  }                                                   \
  static object slot##_in_place(object a, object b) { \
    return operate_in_place(function, a, b);          \
  }

OPERATORS(DEFINE)

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus) {
  return modulus == Py_None ? operate(CLB_MAP_POWER, a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *power_in_place(PyObject *a, PyObject *b, PyObject *Py_UNUSED(always_none)) {
  return operate_in_place(CLB_MAP_POWER, a, b);
}

static PyObject *divmod(PyObject *a, PyObject *b) {
  PyObject *quotient = floor_divide_slot(a, b);
  if (!quotient || quotient == Py_NotImplemented) return quotient;
  return Py_BuildValue("NN", quotient, remainder_slot(a, b));
}

static PyObject *negative(PyObject *a) {
  return clbpy_apply(CLB_MAP_NEGATIVE, &a, NULL);
}

static PyObject *absolute(PyObject *a) {
  return clbpy_apply(CLB_MAP_ABSOLUTE, &a, NULL);
}

static PyObject *invert(PyObject *a) {
  return clbpy_apply(CLB_MAP_INVERT, &a, NULL);
}

static PyObject *compare(PyObject *a, PyObject *b, int comparison) {
  static const clb_function functions[] = {
      [Py_LT] = CLB_MAP_LESS,      [Py_LE] = CLB_MAP_LESS_EQUAL, [Py_EQ] = CLB_MAP_EQUAL,
      [Py_NE] = CLB_MAP_NOT_EQUAL, [Py_GT] = CLB_MAP_GREATER,    [Py_GE] = CLB_MAP_GREATER_EQUAL};
  return operate(functions[comparison], a, b);
}

#define LIST(slot, function) {Py_nb_##slot, slot##_slot}, {Py_nb_inplace_##slot, slot##_in_place},

void clbpy_list_operators(PyType_Slot slots[CLBPY_OPERATOR_COUNT]) {
  static const PyType_Slot operators[] = {
      OPERATORS(LIST)  // each with its comma
      {Py_nb_power, power},
      {Py_nb_inplace_power, power_in_place},
      {Py_nb_divmod, divmod},
      {Py_nb_negative, negative},
      {Py_nb_absolute, absolute},
      {Py_nb_invert, invert},
      {Py_tp_richcompare, compare},
  };
  _Static_assert(CLB_COUNT(operators) == CLBPY_OPERATOR_COUNT, "type.c makes room for so many");
  memcpy(slots, operators, sizeof operators);
}
