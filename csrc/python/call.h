// A routine's call from Python. It reads the arguments, settles the device and the dtypes, lets
// the routine check the shapes, and only then moves data and runs: a refusal changes nothing.
#pragma once

#include "python/array.h"
#include "python/walk.h"

// A routine's signature has its operands first, the output last of them, and then those options
// that it takes, in these places.
enum {
  CLBPY_ALPHA = CLBPY_MAX_OPERANDS,
  CLBPY_BETA,
  CLBPY_TRANS,  // of the first operand
  CLBPY_TRANS_B,
  CLBPY_MATH,
  CLBPY_DEVICE,
};

typedef struct {
  const char *name;
  PyObject *given;      // borrowed; NULL for an output that the call makes
  PyArrayObject *host;  // its data, unless it is an Array
  clbpy_array *staged;  // what the core works on: the Array itself, or one that is planned for it
  clbpy_tensor tensor;  // a view of that, which the routine may transpose or broadcast
  bool is_transposed;
} clbpy_operand;

typedef struct clbpy_call clbpy_call;

typedef struct {
  clbpy_signature signature;
  clbpy_grain grain;
  bool has_mixed_precision;  // takes 16-bit inputs with a float32 output as they are
  // Checks the shapes, calls clbpy_expect_output, and brings the tensors to the grain's form.
  bool (*check)(clbpy_call *call);
  clb_status (*run)(clb_request *request, const clb_view *views, const clbpy_call *call);
} clbpy_routine;

struct clbpy_call {
  const clbpy_routine *routine;
  clb_request *request;
  int count;
  clbpy_operand operands[CLBPY_MAX_OPERANDS];
  clb_dtype input_dtype, output_dtype;
  clb_scalar alpha, beta;  // beta is 1 in a routine that has none
  clb_math math;
};

// Returns the output. The request's queue is set here; a request to plan moves and runs nothing.
PyObject *clbpy_call_routine(clbpy_routine *routine, clbpy_arguments arguments,
                             clb_request *request);

// operands.c

// Takes hold of the given operands and opens the queue of their device.
bool clbpy_read_operands(clbpy_call *call, PyObject *const *objects, PyObject *device);
// Plans a device array for each given operand that needs one.
bool clbpy_plan_operands(clbpy_call *call);
// Plans an output that was left out, or checks the given one's shape.
bool clbpy_expect_output(clbpy_call *call, const clbpy_shape *shape);
bool clbpy_expect_axes(const clbpy_operand *operand, int least, int most, const char *kind);

// promotion.c

bool clbpy_choose_dtypes(clbpy_call *call);

// explain.c

// What a call would do: (kernel, parameters, source, workspace, launches).
PyObject *clbpy_explain(clbpy_routine *routine, clbpy_arguments arguments);
