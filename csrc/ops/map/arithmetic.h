// The four operators of arithmetic, element by element.
#pragma once

#include "runtime/call/call.h"

// kernels/map/arithmetic.cl numbers them alike.
typedef enum { CLB_PLUS, CLB_MINUS, CLB_TIMES, CLB_OVER } clb_operator;

// c = a `sign` b, for views of one shape and dtype; inputs may repeat along any axis. One of a and
// b may be NULL, which stands for the constant.
clb_status clb_arithmetic(clb_call *call, clb_operator sign, const clb_view *a, const clb_view *b,
                          clb_scalar constant, clb_view c);
