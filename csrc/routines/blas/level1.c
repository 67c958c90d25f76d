#include "routines/blas/level1.h"

#include "dispatch/dispatch.h"
#include "ops/map/map.h"
#include "problem/checks.h"

static const clb_scalar one = {1, 0};

static clb_status map(clb_call *call, clb_formula formula, clb_scalar alpha, clb_view x,
                      clb_view z) {
  clb_map_problem problem = clb_map_problem_of(formula, alpha, x, z);
  return clb_solve(call, &problem.base);
}

static clb_status map_by(clb_call *call, clb_formula formula, clb_view factors, clb_view x,
                         clb_view z) {
  clb_map_problem problem = clb_map_problem_of(formula, one, x, z);
  problem.factors = factors;
  return clb_solve(call, &problem.base);
}

clb_status clb_axpy(clb_call *call, clb_scalar alpha, clb_view x, clb_view y) {
  return map(call, CLB_MAP_ADD, alpha, x, y);
}

clb_status clb_scal(clb_call *call, clb_scalar alpha, clb_view x) {
  return map(call, CLB_MAP_SCALE, alpha, x, x);
}

clb_status clb_axpy_by(clb_call *call, clb_view alpha, clb_view x, clb_view y) {
  return map_by(call, CLB_MAP_ADD, alpha, x, y);
}

clb_status clb_scal_by(clb_call *call, clb_view alpha, clb_view x) {
  return map_by(call, CLB_MAP_SCALE, alpha, x, x);
}

clb_status clb_copy_vector(clb_call *call, clb_view x, clb_view y) {
  return map(call, CLB_MAP_COPY, one, x, y);
}

clb_status clb_had(clb_call *call, clb_scalar alpha, clb_view x, clb_view y, clb_scalar beta,
                   clb_view z) {
  clb_map_problem problem = clb_map_problem_of(CLB_MAP_MULTIPLY, alpha, x, z);
  problem.y = y;
  problem.beta = beta;
  return clb_solve(call, &problem.base);
}

clb_status clb_swap(clb_call *call, clb_view x, clb_view y) {
  return map(call, CLB_MAP_SWAP, one, x, y);
}

clb_status clb_rot(clb_call *call, clb_view x, clb_view y, double c, clb_scalar s) {
  clb_map_problem problem = clb_map_problem_of(CLB_MAP_ROTATE, (clb_scalar){c, 0}, x, y);
  problem.beta = s;
  return clb_solve(call, &problem.base);
}

clb_status clb_rotm(clb_call *call, clb_view x, clb_view y, clb_view param) {
  CLB_TRY(clb_check_vector("rotm", "param", &param, 5, clb_dtype_real(clb_dtype_widened(x.dtype))));
  return map_by(call, CLB_MAP_ROTATE, param, x, y);
}
