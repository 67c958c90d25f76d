// The traits of axpy, copy, gemv and gemm.

#include "families/operation.h"

static clb_shape axpy_shape(const clb_problem *problem) {
  return (clb_shape){1, problem->c.rows, 1, 1, false, false};
}

static void make_axpy(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = problem->c = clb_view_dense(dtype, 1, shape.n, 1);
}

static double axpy_work(const clb_problem *problem) {
  return 3 * clb_bytes_of(&problem->c);
}

const clb_operation_traits clb_axpy_traits = {
    .name = "axpy",
    .sizes = "n",
    .class_edges = {3 << 13, 3 << 19},
    .tuning_shape = {.m = 1, .n = 1 << 22, .k = 1, .batch = 1},
    .shape = axpy_shape,
    .make = make_axpy,
    .work = axpy_work,
};

static clb_shape copy_shape(const clb_problem *problem) {
  const clb_view *c = &problem->c;
  return (clb_shape){c->rows, c->cols, 1, c->batch, clb_view_is_column_major(&problem->a), false};
}

static void make_copy(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_dense_matrix(dtype, shape.batch, shape.m, shape.n, shape.trans_a);
  problem->c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
}

const clb_operation_traits clb_copy_traits = {
    .name = "copy",
    .sizes = "mn",
    .has_batch = true,
    .layout_count = 1,
    .class_edges = {384, 3072},
    .shape = copy_shape,
    .make = make_copy,
    .work = clb_operand_bytes,
};

static clb_shape gemv_shape(const clb_problem *problem) {
  const clb_view *a = &problem->a;
  return (clb_shape){a->rows, a->cols, 1, 1, clb_view_is_column_major(a), false};
}

static void make_gemv(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_dense_matrix(dtype, 1, shape.m, shape.n, shape.trans_a);
  problem->b = clb_view_dense(dtype, 1, shape.n, 1);
  problem->c = clb_view_dense(dtype, 1, shape.m, 1);
}

static double gemv_work(const clb_problem *problem) {
  const bool is_triangle = problem->structure.form != CLB_GENERAL;
  return clb_operand_bytes(problem) - (is_triangle ? clb_bytes_of(&problem->a) / 2 : 0);
}

const clb_operation_traits clb_gemv_traits = {
    .name = "gemv",
    .sizes = "mn",
    .layout_count = 1,
    .class_edges = {384, 3072},
    .tuning_shape = {.m = 2048, .n = 2048, .k = 1, .batch = 1},
    .shape = gemv_shape,
    .make = make_gemv,
    .work = gemv_work,
};

static clb_shape gemm_shape(const clb_problem *problem) {
  return (clb_shape){
      .m = problem->c.rows,
      .n = problem->c.cols,
      .k = problem->a.cols,
      .batch = problem->c.batch,
      .trans_a = clb_view_is_column_major(&problem->a),
      .trans_b = clb_view_is_column_major(&problem->b),
  };
}

static void make_gemm(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_dense_matrix(dtype, shape.batch, shape.m, shape.k, shape.trans_a);
  problem->b = clb_dense_matrix(dtype, shape.batch, shape.k, shape.n, shape.trans_b);
  problem->c = clb_view_dense(dtype, shape.batch, shape.m, shape.n);
}

static double gemm_work(const clb_problem *problem) {
  return clb_product_flops(problem->a.dtype, &problem->c, problem->a.cols);
}

const clb_operation_traits clb_gemm_traits = {
    .name = "gemm",
    .sizes = "mnk",
    .has_batch = true,
    .layout_count = 2,
    .class_edges = {48, 384, 1536},
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1024, .batch = 1},
    .counts_flops = true,
    .shape = gemm_shape,
    .make = make_gemm,
    .work = gemm_work,
};
