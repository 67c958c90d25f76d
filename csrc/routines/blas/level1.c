#include "routines/blas/level1.h"

#include "ops/map/map.h"

#define MAPPING(function, ...) (&(clb_mapping){function, x->dtype, .operands = __VA_ARGS__})

clb_status clb_axpy(clb_call *call, clb_scalar alpha, const clb_tensor *x, const clb_tensor *y) {
  const clb_mapping *axpy = MAPPING(CLB_MAP_AXPY, {x, [CLB_Z] = y}, alpha);
  return clb_scalar_is(alpha, 0) ? clb_check_mapping(call->queue->device, axpy)
                                 : clb_map(call, axpy);
}

clb_status clb_scal(clb_call *call, clb_scalar alpha, const clb_tensor *x) {
  return clb_map(call, MAPPING(CLB_MAP_SCAL, {x, [CLB_Z] = x}, alpha));
}

clb_status clb_axpy_by(clb_call *call, const clb_tensor *alpha, const clb_tensor *x,
                       const clb_tensor *y) {
  return clb_map(call, MAPPING(CLB_MAP_AXPY_BY, {x, NULL, alpha, y}));
}

clb_status clb_scal_by(clb_call *call, const clb_tensor *alpha, const clb_tensor *x) {
  return clb_map(call, MAPPING(CLB_MAP_SCAL_BY, {x, NULL, alpha, x}));
}

clb_status clb_copy_vector(clb_call *call, const clb_tensor *x, const clb_tensor *y) {
  return clb_map(call, MAPPING(CLB_MAP_COPY, {x, [CLB_Z] = y}));
}

clb_status clb_had(clb_call *call, clb_scalar alpha, const clb_tensor *x, const clb_tensor *y,
                   clb_scalar beta, const clb_tensor *z) {
  const clb_mapping *had = MAPPING(CLB_MAP_HAD, {x, y, NULL, z}, alpha, beta);
  if (!clb_scalar_is(alpha, 0)) return clb_map(call, had);
  CLB_TRY(clb_check_mapping(call->queue->device, had));
  if (clb_scalar_is(beta, 1)) return CLB_OK;
  // With no inputs and zero scalars, it writes zeros and reads nothing.
  return clb_scalar_is(beta, 0) ? clb_map(call, MAPPING(CLB_MAP_HAD, {[CLB_Z] = z}))
                                : clb_scal(call, beta, z);
}

clb_status clb_swap(clb_call *call, const clb_tensor *x, const clb_tensor *y) {
  return clb_map(call, MAPPING(CLB_MAP_SWAP, {x, [CLB_Z] = y}));
}

clb_status clb_rot(clb_call *call, const clb_tensor *x, const clb_tensor *y, double c,
                   clb_scalar s) {
  return clb_map(call, MAPPING(CLB_MAP_ROT, {x, [CLB_Z] = y}, {c, 0}, s));
}

clb_status clb_rotm(clb_call *call, const clb_tensor *x, const clb_tensor *y,
                    const clb_tensor *param) {
  return clb_map(call, MAPPING(CLB_MAP_ROTM, {x, NULL, param, y}));
}
