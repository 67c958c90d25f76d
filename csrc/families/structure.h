// Which of a matrix's elements are stored, where, and what stands for the others.
#pragma once

#include "runtime/view.h"

typedef enum { CLB_GENERAL, CLB_TRIANGULAR, CLB_SYMMETRIC, CLB_HERMITIAN } clb_form;

// A routine takes the array that holds the matrix, which for
// - a band has a column for each of the matrix's, with (i, j) in row `above + i - j`;
// - a packed triangle is a single column, with one of the matrix's columns after another.
typedef enum { CLB_FULL, CLB_BAND, CLB_PACKED } clb_storage;

// All zeros is a general matrix in full storage.
typedef struct {
  clb_form form;
  clb_storage storage;
  bool lower;            // which triangle is stored, unless the form is general
  bool unit_diagonal;    // a triangular matrix has ones there, which are not read
  int64_t below, above;  // a band's count of diagonals on each side of the main one
} clb_structure;

static inline bool clb_structure_is_plain(const clb_structure *structure) {
  return structure->form == CLB_GENERAL && structure->storage == CLB_FULL;
}

// Goes with clb_view_transpose.
static inline clb_structure clb_structure_transpose(clb_structure structure) {
  const int64_t below = structure.below;
  structure.below = structure.above;
  structure.above = below;
  structure.lower = structure.form != CLB_GENERAL && !structure.lower;
  return structure;
}
