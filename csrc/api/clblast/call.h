// What the functions of clblast_c.h share. Until a function returns, CLBlast's statuses travel as
// a clb_status, in which they are negative like the driver's.
#pragma once

#include "api/classic/classic.h"
#include "clblast_c.h"

// had's z, which only the statuses tell from the result.
#define CLB_ARG_Z ((clb_argument)(CLB_ARG_RESULT + 1))

typedef struct {
  clb_classic blas;  // of its buffers, only the handles are set
  cl_command_queue *queue;
  cl_event *event;
  // Where CLBlast's statuses call an operand by another's name.
  clb_argument reported_as[CLB_CLASSIC_OPERANDS];

  clb_call core;
  bool has_begun;
} clb_api_call;

// As clb_classic_describe, with the options that CLBlast takes.
void clb_api_describe_blas(clb_classic *blas);
clb_status clb_api_check_count(size_t count);  // of a batch

// Borrows the queue of a described call, reports its first wrong argument, and gives the views
// their buffers.
clb_status clb_api_open(clb_api_call *call);
// Nothing is enqueued before this.
clb_status clb_api_begin(clb_api_call *call);
// Both of those.
clb_status clb_api_start(clb_api_call *call);
// Ends every call, however far it got.
CLBlastStatusCode clb_api_end(clb_api_call *call, clb_status outcome);

clb_status clb_api_math(clb_math *math);
CLBlastStatusCode clb_api_status(clb_status status);

// Reads an element of an array of scalars.
clb_scalar clb_api_scalar(clb_dtype dtype, const void *values, size_t index);
