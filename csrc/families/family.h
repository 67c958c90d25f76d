// A kernel family: one way to do one operation, shaped by integer parameters.
#pragma once

#include "families/problem.h"
#include "runtime/integers.h"
#include "runtime/launch.h"
#include "runtime/text.h"

enum { CLB_MAX_PARAMETERS = 16 };

typedef struct {
  const char *name;
  int least, most;    // what an override may hold
  const int *values;  // what the tuner tries, in rising order
  int value_count;
  bool optional;  // if left out, it is `least`
} clb_parameter;

#define CLB_VALUES(...) \
  .values = (const int[]){__VA_ARGS__}, .value_count = CLB_COUNT(((const int[]){__VA_ARGS__}))

// In the order of the family's table; the rest are zero.
typedef struct {
  int values[CLB_MAX_PARAMETERS];
} clb_parameters;

// How well a family suits a problem where nothing was measured. The best fit serves it.
typedef enum {
  CLB_DECLINES,  // cannot do it at all
  CLB_POOR_FIT,
  CLB_FAIR_FIT,
  CLB_GOOD_FIT,
  CLB_BEST_FIT,
} clb_fit;

typedef struct clb_call clb_call;

// No hook but `run` may look at a problem's buffers, offsets or facts, or at more of its scalars
// than whether alpha is 1: choices are remembered without them.
typedef struct clb_family {
  const char *name;
  const char *alias;  // another name, or NULL
  clb_operation operation;
  const clb_parameter *parameters;
  int parameter_count;
  int tightening_count;  // of last parameters whose first listed values draw the fewest objections
  clb_shape tuning_shape;  // one that it serves; the tuner's default
  clb_form tuning_form;    // of that gemv's matrix, if it serves no plain one
  bool takes_structure;    // is offered a gemv whose matrix has one
  bool is_vendor;          // a gemm family that must prove itself, and can be switched off
  bool follows_shape;      // its defaults beat a row that was measured on another class of shapes
  bool is_staged;          // its parameters are independent, and are tuned one after another

  clb_fit (*fit)(const clb_device *device, const clb_problem *problem);
  // Valid on the device for every problem that the family does not decline.
  clb_parameters (*defaults)(const clb_device *device, const clb_problem *problem);
  // Names the first constraint or device limit that values within their ranges break, or is NULL.
  const char *(*objection)(const clb_device *device, const clb_problem *problem, const int *values);
  // Optional: whether a search should pass over a valid set, as the twin of another or as hopeless.
  bool (*is_pointless)(const clb_problem *problem, const int *values);
  // Optional: a guess at a valid set's time. A shipped row gives way to defaults that beat it here.
  double (*estimate)(const clb_device *device, const clb_problem *problem, const int *values);
  // Optional: whether it takes an offer; see clb_is_offer.
  bool (*accepts)(const clb_problem *problem);

  // One of these two is set. A family that picks has no kernel, and names the one that serves.
  clb_status (*run)(clb_call *call, const clb_problem *problem, const int *values);
  const struct clb_family *(*pick)(const clb_problem *problem, const int *values);
} clb_family;

// One call of a routine, as a family sees it.
struct clb_call {
  clb_stream stream;
  // Does a step, such as packing an operand, with whichever family suits it.
  clb_status (*delegate)(clb_call *call, const clb_problem *problem);
};

// Every family, up to a NULL. Of two that fit a problem equally well, the earlier serves it.
extern const clb_family *const clb_families[];

// Ignores letter case and underscores; the error lists the known names.
clb_status clb_family_find(const char *name, const clb_family **family);
bool clb_vendor_kernels_are_off(void);  // by CLBLAST_VENDOR_KERNELS
// As the family's hook, but also checks the operation, the dtypes and CLBLAST_VENDOR_KERNELS.
clb_fit clb_family_fit(const clb_family *family, const clb_device *device,
                       const clb_problem *problem);
// As the family's hook, but checks the ranges first. The error quotes the values and the limits.
clb_status clb_family_check(const clb_family *family, const clb_device *device,
                            const clb_problem *problem, const clb_parameters *parameters);
// The strictest math that allows the same families, so that equal problems share their rows.
clb_math clb_effective_math(const clb_device *device, const clb_problem *problem);

// Hooks for a family that serves every problem alike, and for one whose ranges are its only limits.
clb_fit clb_fair_fit(const clb_device *device, const clb_problem *problem);
const char *clb_no_objection(const clb_device *device, const clb_problem *problem,
                             const int *values);

// Adds " NAME=value" for each parameter.
void clb_parameters_print(clb_text *text, const clb_family *family,
                          const clb_parameters *parameters);
bool clb_parameters_equal(const clb_parameters *a, const clb_parameters *b);

// Defines every parameter for the kernel, under its own name.
void clb_define_parameters(clb_kernel *kernel, const clb_family *family, const int *values);
// Passes the sizes that a basic operation has, then its operands. See kernels/prelude.cl.
void clb_pass_problem(clb_kernel *kernel, const clb_problem *problem);

// A power of two, as near to `wanted` as the device allows.
int clb_group_size(const clb_device *device, int wanted);
// The elements that one of a GPU's loads can move.
int clb_vector_width(clb_dtype dtype);
// The bytes of the type that a problem is computed in.
int64_t clb_number_size(const clb_problem *problem);
