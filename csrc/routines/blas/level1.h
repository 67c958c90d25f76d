// The element-wise routines of level 1, on tensors of one shape and dtype. As with every routine, a
// refused call changes nothing, and outputs may overlap inputs.
#pragma once

#include "runtime/call/call.h"
#include "runtime/device/tensor.h"

// y += alpha x.
clb_status clb_axpy(clb_call *call, clb_scalar alpha, const clb_tensor *x, const clb_tensor *y);
// x *= alpha, even if alpha is zero.
clb_status clb_scal(clb_call *call, clb_scalar alpha, const clb_tensor *x);
// As clb_axpy and clb_scal, with an alpha that the device reads: one element of any dtype, which is
// complex only if x is.
clb_status clb_axpy_by(clb_call *call, const clb_tensor *alpha, const clb_tensor *x,
                       const clb_tensor *y);
clb_status clb_scal_by(clb_call *call, const clb_tensor *alpha, const clb_tensor *x);
// y = x.
clb_status clb_copy_vector(clb_call *call, const clb_tensor *x, const clb_tensor *y);
// z = alpha x y + beta z, element by element.
clb_status clb_had(clb_call *call, clb_scalar alpha, const clb_tensor *x, const clb_tensor *y,
                   clb_scalar beta, const clb_tensor *z);

// These three write both vectors. An element that is in both gets y's new value.
clb_status clb_swap(clb_call *call, const clb_tensor *x, const clb_tensor *y);
// (x, y) = (c x + s y, c y - conj(s) x).
clb_status clb_rot(clb_call *call, const clb_tensor *x, const clb_tensor *y, double c,
                   clb_scalar s);
// (x, y) = H (x, y), where param is five reals: (flag, h11, h21, h12, h22).
clb_status clb_rotm(clb_call *call, const clb_tensor *x, const clb_tensor *y,
                    const clb_tensor *param);
