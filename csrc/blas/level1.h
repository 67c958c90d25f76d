// Level 1, but for axpy. Vectors are single columns of one length and dtype. As in blas.h, a
// refused call changes nothing, and outputs may overlap inputs.
#pragma once

#include "blas/blas.h"
#include "families/reduce.h"

// x *= alpha, even if alpha is zero.
clb_status clb_scal(clb_request *request, clb_scalar alpha, clb_view x);
// As clb_axpy and clb_scal, with an alpha that the device reads: one element of any dtype, which is
// complex only if x is.
clb_status clb_axpy_by(clb_request *request, clb_view alpha, clb_view x, clb_view y);
clb_status clb_scal_by(clb_request *request, clb_view alpha, clb_view x);
// y = x.
clb_status clb_copy_vector(clb_request *request, clb_view x, clb_view y);
// z = alpha x y + beta z, element by element.
clb_status clb_had(clb_request *request, clb_scalar alpha, clb_view x, clb_view y, clb_scalar beta,
                   clb_view z);

// These three write both vectors. An element that is in both gets y's new value.
clb_status clb_swap(clb_request *request, clb_view x, clb_view y);
// (x, y) = (c x + s y, c y - conj(s) x).
clb_status clb_rot(clb_request *request, clb_view x, clb_view y, double c, clb_scalar s);
// (x, y) = H (x, y), with param = (flag, h11, h21, h12, h22) in the real type that x is computed
// in.
clb_status clb_rotm(clb_request *request, clb_view x, clb_view y, clb_view param);

// The result is one element, of the dtype that clb_reduction states. Only a dot has a y.
clb_status clb_reduce(clb_request *request, clb_reduction reduction, clb_view x, clb_view y,
                      clb_view result);

// givens.c: as in BLAS, on single elements of one dtype that are not conjugated.

// a becomes r, and a real b becomes z. c is real.
clb_status clb_rotg(clb_request *request, clb_view a, clb_view b, clb_view c, clb_view s);
// Real only. Writes those of param's five elements that its flag does not imply.
clb_status clb_rotmg(clb_request *request, clb_view d1, clb_view d2, clb_view x1, clb_view y1,
                     clb_view param);
