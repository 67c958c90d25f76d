#include "families/problem.h"

#include "families/operation.h"

const clb_operation_traits *const clb_operations[CLB_OPERATION_COUNT] = {
    [CLB_AXPY] = &clb_axpy_traits,
    [CLB_COPY] = &clb_copy_traits,
    [CLB_GEMV] = &clb_gemv_traits,
    [CLB_GEMM] = &clb_gemm_traits,
    [CLB_RANK_UPDATE] = &clb_rank_update_traits,
    [CLB_TRSV] = &clb_trsv_traits,
    [CLB_REDUCE] = &clb_reduce_traits,
    [CLB_INVERT] = &clb_invert_traits,
    [CLB_CONVOLUTION] = &clb_convolution_traits,
};

const char *clb_operation_name(clb_operation operation) {
  return clb_operations[operation]->name;
}

const char *clb_math_name(clb_math math) {
  static const char *const names[CLB_MATH_COUNT] = {"ieee", "accurate", "fast"};
  return names[math];
}

clb_shape clb_problem_shape(const clb_problem *problem) {
  return clb_operations[problem->operation]->shape(problem);
}

clb_problem clb_problem_make(clb_operation operation, clb_dtype dtype, clb_math math,
                             clb_shape shape) {
  clb_problem problem = {.operation = operation, .alpha = {1, 0}, .math = math};
  clb_operations[operation]->make(&problem, dtype, shape);
  return problem;
}

clb_view clb_dense_matrix(clb_dtype dtype, int64_t batch, int64_t m, int64_t n, bool trans) {
  return trans ? clb_view_transpose(clb_view_dense(dtype, batch, n, m))
               : clb_view_dense(dtype, batch, m, n);
}

double clb_bytes_of(const clb_view *view) {
  return (double)clb_view_size(view) * (double)clb_dtype_size(view->dtype);
}

double clb_operand_bytes(const clb_problem *problem) {
  return clb_bytes_of(&problem->a) + clb_bytes_of(&problem->b) + clb_bytes_of(&problem->c);
}

double clb_product_flops(clb_dtype dtype, const clb_view *c, int64_t k) {
  return (clb_dtype_is_complex(dtype) ? 8 : 2) * (double)clb_view_size(c) * (double)k;
}
