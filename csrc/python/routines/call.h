// A routine's call from Python. It reads the arguments, settles the device and the dtypes, lets
// the routine check the shapes, and only then moves data and runs: a refusal changes nothing.
#pragma once

#include "python/array/array.h"
#include "python/array/walk.h"

#include "ops/reduce/reduce.h"
#include "problem/structure.h"
#include "problem/window.h"

// A routine's signature has its operands first, the output last of them, and then those options
// that it takes, in these places.
enum {
  CLBPY_ALPHA = CLBPY_MAX_OPERANDS,
  CLBPY_BETA,
  CLBPY_TRANS,  // of the first operand
  CLBPY_TRANS_B,
  CLBPY_MATH,
  CLBPY_DEVICE,
  CLBPY_SIDE,
  CLBPY_LOWER,
  CLBPY_UNIT_DIAGONAL,
  CLBPY_DTYPE,
  CLBPY_ACTIVATION,
  CLBPY_SCALE_A,  // these three in the order of clb_epilogue's terms
  CLBPY_SCALE_B,
  CLBPY_BIAS,
  CLBPY_OWN,  // from here on, options that the routine's check reads
};

// How a routine departs from "the last operand is alpha f(the others) + beta times itself".
enum {
  CLBPY_MIXED_PRECISION = 1 << 0,  // takes narrow inputs as they are: see clb_multiplies
  CLBPY_OVERWRITES = 1 << 1,       // has no beta, and does not read its output
  CLBPY_WRITES_PART = 1 << 2,      // leaves some of the output alone; in a new one that is zero
  CLBPY_IN_PLACE = 1 << 3,      // overwrites, and with no output given, does so to its last input
  CLBPY_UPDATES_PAIR = 1 << 4,  // writes and returns the first two; a third holds real factors
  CLBPY_REAL_ALPHA = 1 << 5,
  CLBPY_REAL_BETA = 1 << 6,
  CLBPY_OWN_TRANS = 1 << 7,      // trans is read, but not applied to the first operand
  CLBPY_SCALAR_RESULT = 1 << 8,  // overwrites; an output that the call makes is a NumPy scalar
  CLBPY_REAL_RESULT = 1 << 9,    // the output is real, whatever the inputs are
  CLBPY_INDEX_RESULT = 1 << 10,  // the output is int64
  CLBPY_STREAMS = 1 << 11,       // is c = alpha a b + beta c, and so can go in blocks
  CLBPY_SQUARES = 1 << 12,       // multiplies its input by itself, if it has only one
  CLBPY_ROUNDS = 1 << 13,        // its result is no integer, even if its inputs are
};

typedef struct {
  const char *name;
  PyObject *given;      // borrowed; NULL for an output that the call makes
  PyArrayObject *host;  // its data, unless it is an Array
  clbpy_array *staged;  // what the core works on: the Array itself, or one that is planned for it
  clb_dtype dtype;      // that the core is to get
  bool is_transposed;
  // A view of that, which the routine may transpose or broadcast. Before there is one, it describes
  // what was given.
  clb_tensor tensor;
} clbpy_operand;

// Zeroes all but the room for its axes.
static inline void clbpy_operand_init(clbpy_operand *operand, const char *name, PyObject *given) {
  memset(operand, 0, offsetof(clbpy_operand, tensor.shape.sizes));
  operand->name = name;
  operand->given = given;
}

typedef struct clbpy_call clbpy_call;

// A routine's statement. Its type stub and its row in docs/routines.md are generated from it.
typedef struct {
  clbpy_signature signature;
  clbpy_grain grain;
  unsigned traits;
  // Reads the routine's own options, checks the shapes, calls clbpy_expect_output, and brings the
  // tensors to the grain's form.
  bool (*check)(clbpy_call *call);
  // Runs without the GIL, and not at all for an empty output.
  clb_status (*run)(clb_call *core, const clb_view *views, const clbpy_call *call);
  // For a routine on numbers, not arrays: does the whole call, in the place of those two.
  PyObject *(*call_on_numbers)(clb_call *core, const clbpy_signature *signature,
                               PyObject *const *values);
  const char *returns;  // for such a routine: "number", "real" or "array" for each value
  struct {              // tell apart routines that share a check and a run
    clb_form form;
    clb_storage storage;
    clb_reduction reduction;
    bool conjugates;
  };
  const char *tuned_as;  // the operation or family that does its work; NULL if none has parameters
  const char *doc;       // "name(signature)\n--\n\n", a paragraph with the formula, and an example
  PyMethodDef method;    // private
} clbpy_routine;

struct clbpy_call {
  clb_call *core;
  PyObject *const *values;  // the arguments in their places; NULL where left out
  int losses_before;        // see clb_loss_count
  // `count` operands, with the output last. The epilogue's terms follow, up to `held`.
  clbpy_operand *operands;
  const clb_tensor *factor;  // an alpha that is on the device, or NULL

  // A routine's run may be replayed, so it reads only the tensors above and what follows.
  const clbpy_routine *routine;
  int count, held;
  int term_places[CLB_TERM_COUNT];  // among those; 0 if there is none
  clb_activation activation;
  bool is_in_place;                     // the output is the last input
  clb_dtype input_dtype, output_dtype;  // inputs of 8 bits count as of the output's dtype
  clb_scalar alpha, beta;               // a routine with no beta has 0 if it overwrites, else 1
  int64_t terms;  // at most so many are summed for one result; the routine's check may correct it
  clb_math math;
  clbpy_trans trans;
  bool is_right, lower, unit_diagonal;  // as given, whatever trans is
  union {
    struct {
      int64_t below, above, rows;
    } matrix;
    struct {
      clb_scalar c, s;
    } rotation;
    clb_window window;
  } own;  // what the routine's check leaves for its run
};

static inline bool clbpy_has_trait(const clbpy_call *call, unsigned traits) {
  return (call->routine->traits & traits) != 0;
}

static inline bool clbpy_is_written(const clbpy_call *call, int operand) {
  return clbpy_has_trait(call, CLBPY_UPDATES_PAIR) ? operand < 2 : operand == call->count - 1;
}

// The routines that the module offers. Each list is a file's, and ends in NULL.
extern clbpy_routine clbpy_gemm_routine, clbpy_gemv_routine;  // in their levels' lists
extern clbpy_routine *const clbpy_level1_routines[];
extern clbpy_routine *const clbpy_givens_routines[];
extern clbpy_routine *const clbpy_level2_routines[];
extern clbpy_routine *const clbpy_level3_routines[];
extern clbpy_routine *const clbpy_extra_routines[];
extern clbpy_routine *const clbpy_image_routines[];

// Returns the output. The context's queue is set here; a plan moves and runs nothing.
PyObject *clbpy_call_routine(clbpy_routine *routine, clbpy_arguments arguments, clb_call *core);
bool clbpy_has_array_input(const clbpy_call *call);
// For the operands from `first` on: gives each planned array its buffer, and uploads the host data
// that will be read. The second follows without the GIL, and converts Arrays of other dtypes.
bool clbpy_stage(clbpy_call *call, int first);
clb_status clbpy_convert(const clbpy_call *call, int first);
void clbpy_apply_trans(clbpy_operand *operand, clbpy_trans trans);

// operands.c

// Takes hold of the given operands and opens the queue of their device.
bool clbpy_read_operands(clbpy_call *call);
// The same for inputs whose `name` and `given` are set.
bool clbpy_read_inputs(clbpy_operand *inputs, int count, PyObject *device, clb_queue **queue);
// Plans a device array for each given operand that needs one.
bool clbpy_plan_operands(clbpy_call *call);
// Plans an output that was left out, or checks the given one's shape.
bool clbpy_expect_output(clbpy_call *call, const clb_extents *shape);
// The same, where a new output may take the order of the strides that its tensor has been given.
bool clbpy_expect_output_in(clbpy_call *call, const clb_extents *shape, clbpy_order order);
bool clbpy_expect_axes(const clbpy_operand *operand, int least, int most, const char *kind);
// Those in the plural take a batch too.
bool clbpy_expect_vector(const clbpy_operand *operand);
bool clbpy_expect_vectors(const clbpy_operand *operand);
bool clbpy_expect_matrix(const clbpy_operand *operand);
bool clbpy_expect_matrices(const clbpy_operand *operand);
bool clbpy_expect_same_shape(const clbpy_operand *a, const clbpy_operand *b);
// Both yield false. They quote shapes as given: "a has shape (2, 3), but must be <kind>", and
// "a has shape (2, 3) and b has shape (4,): <complaint>".
bool clbpy_refuse_shape(const clbpy_operand *operand, const char *kind);
bool clbpy_refuse_pair(const clbpy_operand *a, const clbpy_operand *b, const char *complaint);
// Gives a vector a last axis of size 1.
void clbpy_make_column(clbpy_operand *vector);

// epilogue.c

// Reads the activation, and names the terms that are given. One number on the host joins alpha.
bool clbpy_read_epilogue(clbpy_call *call);
// Once the operands have their dtypes.
bool clbpy_choose_term_dtypes(clbpy_call *call);
// Broadcasts gemm's terms to the output's shape.
bool clbpy_expect_terms(clbpy_call *call, const clb_extents *shape);
// With the terms among a walk's views.
void clbpy_set_epilogue(clb_epilogue *epilogue, const clbpy_call *call, const clb_view *views);

// promotion.c

bool clbpy_choose_dtypes(clbpy_call *call);
// Refuses a scalar that would overflow, and a complex one where the operands are real or the
// routine has `real_trait`.
bool clbpy_check_scalar(const clbpy_call *call, const char *name, clb_scalar value,
                        unsigned real_trait);
bool clbpy_common_dtype(const clbpy_operand *inputs, int count, const clb_device *device,
                        clb_dtype *dtype);

// ranges.c

bool clbpy_holds_integers(const clbpy_operand *operand);
// Whether the dtype can hold a scalar, or an operand's largest element. The second can raise, and
// waits for an Array of integers that is to become float16.
bool clbpy_scalar_is_in_range(clb_scalar value, clb_dtype dtype);
bool clbpy_operand_is_in_range(const clbpy_operand *operand, clb_dtype dtype, bool *is_so);
bool clbpy_refuse_range(const char *name, clb_dtype dtype);
bool clbpy_check_range(const clbpy_operand *operand, clb_dtype dtype);
// Refuses a checked call whose inputs are out of range, or are integers that would lose digits.
bool clbpy_check_values(const clbpy_call *call);

// streamed.c: for a call that has been checked, in the place of staging, running and delivering.

bool clbpy_should_stream(const clbpy_call *call);
PyObject *clbpy_stream(clbpy_call *call);

// explain.c

// What a call would do: (kernel, parameters, source, workspace, launches).
PyObject *clbpy_explain(clbpy_routine *routine, clbpy_arguments arguments);

// pyopencl_call.c

bool clbpy_has_pyopencl_argument(clbpy_arguments arguments);
// As clbpy_call_routine. An output that the call makes is pyopencl's too.
PyObject *clbpy_call_on_pyopencl(clbpy_routine *routine, clbpy_arguments arguments, clb_call *core);
