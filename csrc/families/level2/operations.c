// The traits of rank updates and of triangular solves with a vector.

#include "families/level2/lines.h"
#include "families/operation.h"

static clb_shape rank_update_shape(const clb_problem *problem) {
  const clb_lines lines = clb_lines_of(&problem->c, &problem->structure);
  return (clb_shape){problem->c.rows, problem->c.cols, 1, 1, lines.are_columns, false};
}

static void make_rank_update(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_view_dense(dtype, 1, shape.m, 1);
  problem->b = clb_view_dense(dtype, 1, shape.n, 1);
  problem->c = clb_dense_matrix(dtype, 1, shape.m, shape.n, shape.trans_a);
  problem->variant = 1;
}

static double rank_update_work(const clb_problem *problem) {
  return clb_bytes_of(&problem->a) + clb_bytes_of(&problem->b) + 2 * clb_bytes_of(&problem->c);
}

const clb_operation_traits clb_rank_update_traits = {
    .name = "ger",
    .sizes = "mn",
    .layout_count = 1,
    .class_edges = {48, 384, 3072},
    .tuning_shape = {.m = 1024, .n = 1024, .k = 1, .batch = 1},
    .shape = rank_update_shape,
    .make = make_rank_update,
    .work = rank_update_work,
};

static clb_shape trsv_shape(const clb_problem *problem) {
  const clb_lines lines = clb_lines_of(&problem->a, &problem->structure);
  return (clb_shape){1, problem->a.rows, 1, 1, lines.are_columns, false};
}

static void make_trsv(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  problem->a = clb_dense_matrix(dtype, 1, shape.n, shape.n, shape.trans_a);
  problem->b = problem->c = clb_view_dense(dtype, 1, shape.n, 1);
  problem->structure = (clb_structure){CLB_TRIANGULAR, .lower = true, .unit_diagonal = true};
}

static double trsv_work(const clb_problem *problem) {
  return clb_bytes_of(&problem->a) / 2 + 2 * clb_bytes_of(&problem->c);
}

const clb_operation_traits clb_trsv_traits = {
    .name = "trsv",
    .sizes = "n",
    .layout_count = 1,
    .class_edges = {384, 3072},
    .tuning_shape = {.m = 1, .n = 2048, .k = 1, .batch = 1},
    .shape = trsv_shape,
    .make = make_trsv,
    .work = trsv_work,
};
