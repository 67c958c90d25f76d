// A structured matrix as kernels walk it: as lines, which are its rows or its columns, whichever
// lie along memory. This hides the storage and the layout. See kernels/lines/lines.cl.
#pragma once

#include "problem/family.h"
#include "problem/structure.h"

typedef enum {
  CLB_NO_DIAGONAL,  // of any special kind: the matrix is general
  CLB_STORED_DIAGONAL,
  CLB_REAL_DIAGONAL,
  CLB_UNIT_DIAGONAL,
} clb_diagonal;

// Line r holds those places from r - before to r + after that are in the matrix. Place p of it is
// the view's element (r, p), and `curve` r (r + 1) / 2 further on.
typedef struct {
  clb_view view;
  int64_t curve;
  int64_t before, after;
  clb_diagonal diagonal;
  bool are_columns;
  bool is_mirrored;  // each element also stands for its mirror image
} clb_lines;

// The view is a descriptor's: see clb_structure.
clb_lines clb_lines_of(const clb_view *matrix, const clb_structure *structure);
// The length of the longest line.
int64_t clb_lines_width(const clb_lines *lines);
// About how many bytes are stored.
double clb_lines_bytes(const clb_lines *lines);
// Whether it is a band whose diagonals lie along memory, more so than its lines.
bool clb_lines_run_diagonally(const clb_lines *lines);

// A product with a vector takes each row's dot product with it, or adds up multiples of columns.
static inline bool clb_lines_are_dotted(const clb_lines *lines) {
  return !lines->are_columns || lines->is_mirrored;
}

static inline bool clb_lines_are_added(const clb_lines *lines) {
  return lines->are_columns || lines->is_mirrored;
}

// The work-items of a team that sums about so many terms of one result. It divides the group's
// size. See kernels/lines/teams.cl.
int clb_team_size(const clb_lines *lines, int64_t terms, int group_size);

// Passes LINES_ARGUMENTS.
void clb_pass_lines(clb_kernel *kernel, const clb_lines *lines);
// Passes COLUMN_ARGUMENTS.
void clb_pass_column(clb_kernel *kernel, const clb_view *column);
