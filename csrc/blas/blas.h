// The basic routines; the others have headers of their own. Each checks its arguments, changes
// nothing if it refuses them, and returns once its work is enqueued. Outputs may overlap inputs.
#pragma once

#include "database/choice.h"

// How a routine is to be carried out. Zero all but `call.stream.queue` for an ordinary call.
typedef struct {
  clb_call call;              // set the stream's queue, and at will its mode and observer
  const clb_choice *forced;   // a trial: this serves the routine's operation, or the call fails
  clb_choice served;          // on return, what served it; no family if there was nothing to do
  int64_t workspace_ceiling;  // if not zero, products are cut so that the stream holds no more
  bool has_narrow_index;      // a search writes a uint32: see families/reduce.h
  int64_t step_ceiling;       // private
} clb_request;

// Reads "ieee", "accurate" or "fast". NULL means CLBLAST_MATH, else "accurate".
clb_status clb_math_parse(const char *name, clb_math *math);

// c = alpha a b + beta c. All three have one batch size; an input may repeat with a zero stride.
// They have one dtype, except that 16-bit inputs may have a float32 output.
clb_status clb_gemm(clb_request *request, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                    clb_view c, clb_math math);
// y = alpha a x + beta y, with x and y single columns.
clb_status clb_gemv(clb_request *request, clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                    clb_view y);
// y += alpha x, with x and y single columns.
clb_status clb_axpy(clb_request *request, clb_scalar alpha, clb_view x, clb_view y);
// to = from, between views of one shape and any dtypes. Complex values lose their imaginary part
// in a real output.
clb_status clb_copy(clb_request *request, clb_view from, clb_view to);

// The routine that a basic operation names, checks included.
clb_status clb_solve(clb_request *request, const clb_problem *given);
// Rewrites a problem so that c is not conjugated.
void clb_settle_conjugation(clb_problem *problem);

// Compiles what common calls need, in every dtype that the device has.
clb_status clb_fill_cache(clb_device *device);
// Forgets the programs in memory, and returns idle queues and buffers to the drivers.
clb_status clb_release_memory(void);
// The same, and it forgets what is on disk and which kernels have failed.
clb_status clb_clear_cache(void);
