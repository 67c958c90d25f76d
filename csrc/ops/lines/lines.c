#include "ops/lines/lines.h"

// For teams.
enum {
  TERMS_PER_LANE = 4,
  MOST_LANES = 32,
  LEAST_NEIGHBOURS = 16,  // results that share the reads of a line or a diagonal
};

static bool lies_by_columns(const clb_view *matrix, clb_storage storage) {
  if (storage == CLB_PACKED) return matrix->col_stride == 0;
  if (matrix->rows == 1 || matrix->cols == 1) return matrix->cols == 1;
  if (matrix->row_stride == 1 || matrix->col_stride == 1) return matrix->row_stride == 1;
  return clb_abs(matrix->row_stride) < clb_abs(matrix->col_stride);
}

static clb_diagonal diagonal_of(const clb_structure *structure) {
  if (structure->form == CLB_GENERAL) return CLB_NO_DIAGONAL;
  if (structure->form == CLB_HERMITIAN) return CLB_REAL_DIAGONAL;
  return structure->unit_diagonal ? CLB_UNIT_DIAGONAL : CLB_STORED_DIAGONAL;
}

clb_lines clb_lines_of(const clb_view *matrix, const clb_structure *structure) {
  const bool are_columns = lies_by_columns(matrix, structure->storage);
  const clb_view view = are_columns ? clb_view_transpose(*matrix) : *matrix;
  const clb_structure rows = are_columns ? clb_structure_transpose(*structure) : *structure;
  clb_lines lines = {
      .view = view,
      .before = rows.storage == CLB_BAND ? clb_min(rows.below, view.rows - 1) : view.rows - 1,
      .after = rows.storage == CLB_BAND ? clb_min(rows.above, view.cols - 1) : view.cols - 1,
      .diagonal = diagonal_of(structure),
      .are_columns = are_columns,
      .is_mirrored = rows.form == CLB_SYMMETRIC || rows.form == CLB_HERMITIAN,
  };
  if (rows.form != CLB_GENERAL) *(rows.lower ? &lines.after : &lines.before) = 0;
  if (rows.storage == CLB_PACKED) {  // each line is one longer than the last, or one shorter
    lines.curve = rows.lower ? view.col_stride : -view.col_stride;
    lines.view.row_stride = rows.lower ? 0 : view.cols * view.col_stride;
  }
  return lines;
}

int64_t clb_lines_width(const clb_lines *lines) {
  return clb_min(lines->view.cols, lines->before + 1 + lines->after);
}

double clb_lines_bytes(const clb_lines *lines) {
  const double width = (double)clb_lines_width(lines);
  const double missing = lines->diagonal == CLB_NO_DIAGONAL ? 0 : width * (width - 1) / 2;
  return ((double)lines->view.rows * width - missing) * (double)clb_dtype_size(lines->view.dtype);
}

bool clb_lines_run_diagonally(const clb_lines *lines) {
  const clb_view *view = &lines->view;
  return lines->curve == 0 &&
         clb_abs(view->row_stride + view->col_stride) < clb_abs(view->col_stride);
}

int clb_team_size(const clb_lines *lines, int64_t terms, int group_size) {
  const bool reads_across = clb_lines_are_added(lines) || clb_lines_run_diagonally(lines);
  const int64_t most = reads_across ? group_size / LEAST_NEIGHBOURS : MOST_LANES;
  int lanes =
      (int)clb_floor_power_of_two(clb_min(terms / TERMS_PER_LANE, clb_min(most, MOST_LANES)));
  while (group_size % lanes != 0) lanes /= 2;
  return lanes;
}

void clb_pass_lines(clb_kernel *kernel, const clb_lines *lines) {
  // The mirror image of a Hermitian matrix's element is its conjugate.
  const bool flips = lines->diagonal == CLB_REAL_DIAGONAL;
  const bool conjugate = lines->view.conjugate;
  clb_pass_view(kernel, &lines->view);
  clb_pass_long(kernel, lines->curve);
  clb_pass_int_pair(kernel, (int)lines->view.rows, (int)lines->view.cols);
  clb_pass_int_pair(kernel, (int)lines->before, (int)lines->after);
  clb_pass_int(kernel, lines->diagonal);
  clb_pass_int_pair(kernel, clb_lines_are_dotted(lines), clb_lines_are_added(lines));
  clb_pass_int_pair(kernel, conjugate != (flips && lines->are_columns),
                    conjugate != (flips && !lines->are_columns));
}

void clb_pass_column(clb_kernel *kernel, const clb_view *column) {
  clb_pass_view(kernel, column);
  clb_pass_int(kernel, column->conjugate);
}
